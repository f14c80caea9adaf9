//go:build js

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// An isolate has 128 MB, and a WebAssembly memory never shrinks. The program's own data
// takes some, the items their capacity, and the rest is for one large request at a time.
const (
	shardMegabytes = 84
	// itemsAndRequest is the most for the items and the cost of a request together.
	itemsAndRequest = 100e6
	// programBytes is what the heap holds besides the items and garbage.
	programBytes = 2_000_000
	// The garbage that is allowed falls from mostGarbage towards leastGarbage as the items approach tightBytes.
	leastGarbage = 1_000_000
	mostGarbage  = 8_000_000
	tightBytes   = 72_000_000

	mostBody     = 16 << 20
	mostRequests = 256
	mostValues   = 25_000
	// A request that costs more than smallCost takes the turn, and has uploadTime to arrive.
	smallCost  = 256 << 10
	uploadTime = time.Minute
)

// memoryBudget keeps requests within the memory that the items leave.
type memoryBudget struct {
	itemBytes func() int
	// turn is held by the one large request that is being served, and reserved is its cost.
	turn     chan struct{}
	reserved int
	// limit is the one that the garbage collector was last given.
	limit int
}

func newMemoryBudget(itemBytes func() int) *memoryBudget {
	debug.SetGCPercent(-1)
	return &memoryBudget{itemBytes: itemBytes, turn: make(chan struct{}, 1)}
}

var readings = []metrics.Sample{
	{Name: "/gc/heap/live:bytes"},
	{Name: "/memory/classes/total:bytes"},
	{Name: "/memory/classes/heap/objects:bytes"},
	{Name: "/memory/classes/heap/free:bytes"},
	{Name: "/memory/classes/heap/released:bytes"},
}

// memoryInUse returns the bytes of the live heap, and those that the runtime holds outside the heap.
func memoryInUse() (live, overhead int) {
	metrics.Read(readings)
	live = int(readings[0].Value.Uint64())
	overhead = int(readings[1].Value.Uint64())
	for _, heap := range readings[2:] {
		overhead -= int(heap.Value.Uint64())
	}
	return live, overhead
}

// setLimit tells the collector how much garbage to allow, which Go would make as large as the items.
func (b *memoryBudget) setLimit() {
	live, overhead := memoryInUse()
	items := b.itemBytes()
	// A limit below what a request keeps alive has the collector run all the time. Go then holds it back,
	// and the heap grows far past the limit. So a request gets most of its cost, where there is room.
	request := max(b.reserved/3, min(b.reserved*3/4, tightBytes-items))
	garbage := max(request, min(mostGarbage, (tightBytes-items)/4), leastGarbage*3/2)
	heap := max(live+leastGarbage, items+programBytes+garbage)
	// The runtime keeps 3% of the limit back, and counts its own memory against it.
	limit := heap*100/97 + max(overhead, items/25)
	// Setting a limit stops the world, so small changes are passed over.
	const step = 256 << 10
	limit -= limit % step
	if limit != b.limit {
		b.limit = limit
		debug.SetMemoryLimit(int64(limit))
	}
}

func (b *memoryBudget) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		b.setLimit()
		body := &meteredBody{ReadCloser: request.Body, budget: b, request: request}
		defer body.endTurn()
		request.Body = body
		next.ServeHTTP(w, request)
	})
}

// meteredBody estimates, as it arrives, the most memory that serving it can take.
type meteredBody struct {
	io.ReadCloser
	budget       *memoryBudget
	request      *http.Request
	length, cost int
	binary       bool
	deadline     *time.Timer // not nil while it has the turn
}

// costPerByte counts a byte as text, as an item, and on its way to the store.
const costPerByte = 4

// structureCost is what JSON's arrays, objects and strings take beyond their text.
func structureCost(json []byte) int {
	return 64*bytes.Count(json, []byte("[")) + 320*bytes.Count(json, []byte("{")) + 16*bytes.Count(json, []byte(`"`))
}

func (m *meteredBody) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.length == 0 {
		m.binary = signature.IsBinary(p[:n])
	}
	m.length += n
	m.cost += costPerByte * n
	if !m.binary {
		m.cost += structureCost(p[:n])
	}
	if err := m.reserve(max(m.cost, costPerByte*int(m.request.ContentLength))); err != nil {
		return 0, err
	}
	return n, err
}

func tooLarge(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf(format, args...))
}

func (m *meteredBody) reserve(cost int) error {
	const advice = "send less at once, or the binary form"
	switch {
	case cost <= smallCost:
		return nil
	case max(m.length, int(m.request.ContentLength)) > mostBody:
		return tooLarge("the body is past a Worker's limit of %d bytes", mostBody)
	case cost > itemsAndRequest*3/4:
		return tooLarge("the body needs more memory than a Worker has; %s", advice)
	}
	if err := m.takeTurn(); err != nil {
		return err
	}
	if cost+m.budget.itemBytes() > itemsAndRequest {
		const problem = "the body needs more memory than the shard's items leave"
		if path := m.request.URL.Path; path == shardPath || strings.Contains(path, "/items") {
			return fmt.Errorf("%w: %s", store.ErrFull, problem)
		}
		return tooLarge("%s; %s", problem, advice)
	}
	if cost > m.budget.reserved {
		m.budget.reserved = cost
		m.budget.setLimit()
	}
	return nil
}

// takeTurn waits until no other large request is being served.
func (m *meteredBody) takeTurn() error {
	if m.deadline != nil {
		return nil
	}
	select {
	case m.budget.turn <- struct{}{}:
	case <-m.request.Context().Done():
		return m.request.Context().Err()
	}
	m.deadline = time.AfterFunc(uploadTime, func() { _ = m.Close() })
	if m.budget.itemBytes() > tightBytes {
		runtime.GC() // so that the body can lie where the last one did
	}
	return nil
}

func (m *meteredBody) endTurn() {
	if m.deadline == nil {
		return
	}
	m.deadline.Stop()
	m.budget.reserved = 0
	m.budget.setLimit()
	<-m.budget.turn
}
