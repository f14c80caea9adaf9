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
	// The heap holds programBytes besides the items, and garbage, which is least when they pass tightBytes.
	programBytes, tightBytes  = 2_000_000, 72_000_000
	leastGarbage, mostGarbage = 1_000_000, 8_000_000

	mostBody     = 16 << 20
	mostRequests = 256
	mostValues   = 25_000
	// A request that costs more than smallCost takes the turn, and has uploadTime to arrive.
	smallCost  = 256 << 10
	uploadTime = time.Minute
)

// room keeps requests within the memory that the items leave.
type room struct {
	footprint func() int
	turn      chan struct{}
	// reserved is the cost of the request that has the turn.
	reserved, limit int
}

func newRoom(footprint func() int) *room {
	debug.SetGCPercent(-1)
	return &room{footprint: footprint, turn: make(chan struct{}, 1)}
}

var readings = []metrics.Sample{
	{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
	{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
}

// setLimit gives the collector its room for garbage, which Go would make as large as the items. The
// runtime counts its own memory against the limit, and keeps 3% of it back.
func (r *room) setLimit() {
	metrics.Read(readings)
	read := func(i int) int { return int(readings[i].Value.Uint64()) }
	items, own := r.footprint(), read(1)-read(2)-read(3)-read(4)
	garbage := max(r.reserved/3, min(mostGarbage, (tightBytes-items)/4), leastGarbage*3/2)
	limit := max(read(0)+leastGarbage, items+programBytes+garbage)*100/97 + max(own, items/25)
	if limit = limit &^ (1<<18 - 1); limit != r.limit {
		r.limit = limit
		debug.SetMemoryLimit(int64(limit))
	}
}

func (r *room) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.setLimit()
		m := &meter{ReadCloser: request.Body, room: r, request: request}
		defer m.leave()
		request.Body = m
		next.ServeHTTP(w, request)
	})
}

// meter is a body that estimates, as it arrives, the most memory that serving it can take.
type meter struct {
	io.ReadCloser
	room         *room
	request      *http.Request
	length, cost int
	binary       bool
	deadline     *time.Timer // not nil while it has the turn
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.length == 0 {
		m.binary = signature.IsBinary(p[:n])
	}
	// Each byte is held as text, as an item, and on its way to the store. An array or object of JSON takes far more than its text.
	if m.length, m.cost = m.length+n, m.cost+4*n; !m.binary {
		m.cost += 64*bytes.Count(p[:n], []byte("[")) + 320*bytes.Count(p[:n], []byte("{")) + 16*bytes.Count(p[:n], []byte(`"`))
	}
	if refusal := m.reserve(max(m.cost, 4*int(m.request.ContentLength))); refusal != nil {
		return 0, refusal
	}
	return n, err
}

func (m *meter) reserve(cost int) error {
	if cost <= smallCost {
		return nil
	} else if max(m.length, int(m.request.ContentLength)) > mostBody {
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is past a Worker's limit of %d bytes", mostBody))
	} else if cost > itemsAndRequest*3/4 {
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, "the body needs more memory than a Worker has; send less at once, or the binary form")
	}
	if m.deadline == nil {
		select {
		case m.room.turn <- struct{}{}:
		case <-m.request.Context().Done():
			return m.request.Context().Err()
		}
		m.deadline = time.AfterFunc(uploadTime, func() { _ = m.Close() })
		if m.room.footprint() > tightBytes {
			runtime.GC() // so that the body can lie where the last one did
		}
	}
	if cost+m.room.footprint() > itemsAndRequest {
		if path := m.request.URL.Path; path == "/internal" || strings.Contains(path, "/items") {
			return fmt.Errorf("%w: the body needs more memory than the shard's items leave", store.ErrFull)
		}
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, "the body needs more memory than the shard's items leave; send less at once, or the binary form")
	}
	if cost > m.room.reserved {
		m.room.reserved = cost
		m.room.setLimit()
	}
	return nil
}

func (m *meter) leave() {
	if m.deadline != nil {
		m.deadline.Stop()
		m.room.reserved = 0
		m.room.setLimit()
		<-m.room.turn
	}
}
