//go:build js

package webgpu

import (
	"fmt"
	"math"
	"slices"
	"syscall/js"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/bridge"
)

const (
	// stepsAtOnce bounds the multiply-adds of one submission, so that a slow GPU is not
	// taken for a hung one.
	stepsAtOnce = 1 << 36
	// roundsAhead is how many rounds are queued while an earlier one is read.
	roundsAhead = 3
)

// Scanner keeps signatures on a GPU and compares queries with them. It is a
// [collection.Device]. Calls of the scanners of one GPU must not overlap.
type Scanner struct {
	// Busy adds up the time from sending queries to having their results.
	Busy time.Duration

	gpu    *GPU
	kernel sqfd.Kernel
	form   form
	shards []shard
	held   int

	queries, products, lists buffer
	readable                 [roundsAhead]buffer
	packed                   []float32
}

// shard is a run of signatures that fits one binding and one dispatch.
type shard struct {
	first, count   int
	full           bool
	stored, selves buffer
}

// padded is the length of one query's row of products.
func (s shard) padded() int { return tilesFor(s.count) * lanes }

// NewScanner returns an empty scanner for a valid kernel.
func (g *GPU) NewScanner(k sqfd.Kernel) *Scanner { return &Scanner{gpu: g, kernel: k} }

// Close frees the scanner's memory on the GPU.
func (s *Scanner) Close() {
	s.keep(func(shard) bool { return false })
	for _, b := range append(s.readable[:], s.queries, s.products, s.lists) {
		b.free()
	}
	*s = Scanner{gpu: s.gpu, kernel: s.kernel}
}

// keep frees shards from the end, up to one that is worth keeping.
func (s *Scanner) keep(worth func(shard) bool) {
	for _, last := range slices.Backward(s.shards) {
		if worth(last) {
			return
		}
		last.stored.free()
		last.selves.free()
		s.shards, s.held = s.shards[:len(s.shards)-1], last.first
	}
}

// Hold makes the scanner's list equal to signatures, of which it has the first kept.
func (s *Scanner) Hold(signatures []sqfd.Prepared, kept int) error {
	if len(signatures) > kept {
		f, err := formOf(signatures[kept:])
		if err != nil {
			return err
		}
		if kept == 0 || s.form.bytes && !f.bytes {
			s.form, kept = f, 0
		}
	}
	// Small shards merge as the digits of a counter carry, so that adding one signature at
	// a time neither sends everything again nor leaves many shards.
	s.keep(func(last shard) bool {
		end := last.first + last.count
		return end <= kept && (last.full || last.count > len(signatures)-end)
	})
	return s.gpu.checked(func() error {
		for s.held < len(signatures) {
			if err := s.addShard(signatures[s.held:]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Scanner) addShard(signatures []sqfd.Prepared) error {
	next, size := shard{first: s.held}, 0
	for tile := range slices.Chunk(signatures, lanes) {
		words := s.form.tileWords(tile)
		if next.full = size+words > s.gpu.maxWords || next.count == s.gpu.maxGroups*lanes; next.full {
			break
		}
		next.count, size = next.count+len(tile), size+words
	}
	if next.count == 0 {
		return errTooLarge
	}
	selves := make([]float32, next.count)
	for i := range selves {
		selves[i] = float32(signatures[i].Self)
	}
	upload(s.gpu, &next.stored, s.form.packStored(signatures[:next.count], size))
	upload(s.gpu, &next.selves, selves)
	s.shards, s.held = append(s.shards, next), s.held+next.count
	return nil
}

var errTooLarge = fmt.Errorf("%w: they do not fit one of its buffers", ErrUnsuitable)

// Products returns, for each query, ⟨query, s⟩ for each signature held.
func (s *Scanner) Products(queries []sqfd.Prepared) ([][]float32, error) {
	rows := make([][]float32, len(queries))
	return rows, s.scan(queries, job{
		width: shard.padded,
		read: func(query int, from shard, words []uint32) {
			rows[query] = slices.Grow(rows[query], s.held-from.first)
			for _, word := range words[:from.count] {
				rows[query] = append(rows[query], math.Float32frombits(word))
			}
		},
	})
}

// Shortlists returns, for each query, a few more than its n nearest in each shard, for
// n up to about 100.
func (s *Scanner) Shortlists(queries []sqfd.Prepared, n int) ([]collection.Shortlist, error) {
	want := 32
	if n > 16 {
		want = 128
	}
	room := 2 * want
	lists := make([]collection.Shortlist, len(queries))
	return lists, s.scan(queries, job{
		shortlist: s.form.shortlistShader(want, room),
		width:     func(shard) int { return 2 + 2*room },
		read: func(query int, from shard, words []uint32) {
			list, q := &lists[query], queries[query]
			total := q.Total()
			underflow := 1e-30 + 1e-17*total*total
			floor := float64(math.Float32frombits(words[1])) + q.Self - s.form.slack()*math.Abs(q.Self) - underflow
			if from.first == 0 || floor < list.Floor {
				list.Floor = floor
			}
			for entry := range slices.Chunk(words[2:][:2*words[0]], 2) {
				list.Places, list.Products = append(list.Places, from.first+int(entry[0])), append(list.Products, math.Float32frombits(entry[1]))
			}
		},
	})
}

// job says what comes back from each pair of a query and a shard.
type job struct {
	// shortlist is the shader that reduces the products, if any.
	shortlist string
	width     func(shard) int
	read      func(query int, from shard, words []uint32)
}

// round is some queries against every shard, on its way.
type round struct {
	first, count int
	results      buffer
	words        int
	mapped       js.Value
}

func (s *Scanner) scan(queries []sqfd.Prepared, j job) error {
	if len(queries) == 0 || s.held == 0 {
		return nil
	}
	queryForm, err := formOf(queries)
	if err != nil {
		return err
	}
	atOnce := s.queriesAtOnce(queries, j)
	if atOnce == 0 {
		return errTooLarge
	}
	return s.gpu.checked(func() error {
		products, err := s.gpu.pipeline(s.form.productsShader(s.kernel, queryForm.bytes))
		var shortlist js.Value
		if err == nil && j.shortlist != "" {
			shortlist, err = s.gpu.pipeline(j.shortlist)
		}
		defer func(start time.Time) { s.Busy += time.Since(start) }(time.Now())
		var queued []round
		for first := 0; err == nil && first < len(queries) || len(queued) > 0; {
			if err == nil && first < len(queries) && len(queued) < roundsAhead {
				some := queries[first:min(first+atOnce, len(queries))]
				r := s.submit(some, j, products, shortlist, &s.readable[first/atOnce%roundsAhead])
				r.first, first = first, first+atOnce
				queued = append(queued, r)
				continue
			}
			if failure := s.collect(queued[0], j); failure != nil {
				err = failure
			}
			queued = queued[1:]
		}
		return err
	})
}

// queriesAtOnce is the size of a round that fits the adapter's limits.
func (s *Scanner) queriesAtOnce(queries []sqfd.Prepared, j job) int {
	var longest, results, products, storedPoints int
	for _, q := range queries {
		longest = max(longest, q.Len())
	}
	for _, shard := range s.shards {
		results, products = results+j.width(shard), max(products, shard.padded())
		storedPoints = max(storedPoints, shard.stored.words/s.form.rows())
	}
	steps := storedPoints * longest * (s.form.dims + 4)
	return min(s.gpu.maxGroups, s.gpu.maxWords/max(results, products, s.form.queryWords(longest)), max(1, stepsAtOnce/steps))
}

func (s *Scanner) submit(queries []sqfd.Prepared, j job, products, shortlist js.Value, results *buffer) round {
	g, r := s.gpu, round{count: len(queries)}
	s.packed = s.form.packQueries(s.packed, queries)
	upload(g, &s.queries, s.packed)
	for _, shard := range s.shards {
		r.words += r.count * j.width(shard)
	}
	g.reserve(results, r.words, mapRead|copyDst)
	offset := 0
	for _, shard := range s.shards {
		encoder, words := g.device.Call("createCommandEncoder"), r.count*j.width(shard)
		g.reserve(&s.products, r.count*shard.padded(), storage|copySrc)
		g.dispatch(encoder, products, r.count, tilesFor(shard.count), shard.stored, s.queries, s.products)
		output := s.products
		if j.shortlist != "" {
			g.reserve(&s.lists, words, storage|copySrc)
			g.dispatch(encoder, shortlist, r.count, 1, shard.selves, s.products, s.lists)
			output = s.lists
		}
		encoder.Call("copyBufferToBuffer", output.Value, 0, results.Value, 4*offset, 4*words)
		g.queue.Call("submit", []any{encoder.Call("finish")})
		offset += words
	}
	r.results, r.mapped = *results, results.Call("mapAsync", mapRead, 0, 4*r.words)
	return r
}

func (s *Scanner) collect(r round, j job) error {
	if _, err := bridge.Await(r.mapped); err != nil {
		return err
	}
	words := bridge.FromJS[uint32](js.Global().Get("Uint8Array").New(r.results.Call("getMappedRange", 0, 4*r.words)))
	r.results.Call("unmap")
	for _, shard := range s.shards {
		for query := range r.count {
			j.read(r.first+query, shard, words[:j.width(shard)])
			words = words[j.width(shard):]
		}
	}
	return nil
}
