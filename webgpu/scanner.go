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
	layout layout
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
		s.shards = s.shards[:len(s.shards)-1]
		s.held = last.first
	}
}

// Hold makes the scanner's list equal to signatures, of which it has the first kept.
func (s *Scanner) Hold(signatures []sqfd.Prepared, kept int) error {
	if len(signatures) > kept {
		l, err := layoutOf(signatures[kept:])
		if err != nil {
			return err
		}
		if kept == 0 || s.layout.bytes && !l.bytes {
			s.layout = l
			kept = 0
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
	next := shard{first: s.held}
	size := 0
	for tile := range slices.Chunk(signatures, lanes) {
		words := s.layout.tileWords(tile)
		if size+words > s.gpu.maxWords || next.count == s.gpu.maxGroups*lanes {
			next.full = true
			break
		}
		next.count += len(tile)
		size += words
	}
	if next.count == 0 {
		return errTooLarge
	}
	selves := make([]float32, next.count)
	for i := range selves {
		selves[i] = float32(signatures[i].Self)
	}
	upload(s.gpu, &next.stored, s.layout.packStored(signatures[:next.count], size))
	upload(s.gpu, &next.selves, selves)
	s.shards = append(s.shards, next)
	s.held += next.count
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
	capacity := 2 * want
	lists := make([]collection.Shortlist, len(queries))
	return lists, s.scan(queries, job{
		shortlist: s.layout.shortlistShader(want, capacity),
		width:     func(shard) int { return 2 + 2*capacity },
		read: func(query int, from shard, words []uint32) {
			list := &lists[query]
			q := queries[query]
			total := q.Total()
			underflow := 1e-30 + 1e-17*total*total
			floor := float64(math.Float32frombits(words[1])) + q.Self - s.layout.slack()*math.Abs(q.Self) - underflow
			if from.first == 0 || floor < list.Floor {
				list.Floor = floor
			}
			for entry := range slices.Chunk(words[2:][:2*words[0]], 2) {
				list.Places = append(list.Places, from.first+int(entry[0]))
				list.Products = append(list.Products, math.Float32frombits(entry[1]))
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
	queryLayout, err := layoutOf(queries)
	if err != nil {
		return err
	}
	atOnce := s.queriesAtOnce(queries, j)
	if atOnce == 0 {
		return errTooLarge
	}
	return s.gpu.checked(func() error {
		products, err := s.gpu.pipeline(s.layout.productsShader(s.kernel, queryLayout.bytes))
		if err != nil {
			return err
		}
		var shortlist js.Value
		if j.shortlist != "" {
			shortlist, err = s.gpu.pipeline(j.shortlist)
			if err != nil {
				return err
			}
		}
		return s.runRounds(queries, atOnce, j, products, shortlist)
	})
}

// runRounds keeps up to roundsAhead rounds on their way, so that the GPU works while results are read.
func (s *Scanner) runRounds(queries []sqfd.Prepared, atOnce int, j job, products, shortlist js.Value) (err error) {
	defer func(start time.Time) { s.Busy += time.Since(start) }(time.Now())
	var queued []round
	for first := 0; first < len(queries) && err == nil; first += atOnce {
		some := queries[first:min(first+atOnce, len(queries))]
		r := s.submit(some, j, products, shortlist, &s.readable[first/atOnce%roundsAhead])
		r.first = first
		queued = append(queued, r)
		if len(queued) == roundsAhead {
			err = s.collect(queued[0], j)
			queued = queued[1:]
		}
	}
	// Even after a failure, each round's buffer must be unmapped.
	for _, r := range queued {
		if failure := s.collect(r, j); failure != nil {
			err = failure
		}
	}
	return err
}

// queriesAtOnce is the size of a round that fits the adapter's limits.
func (s *Scanner) queriesAtOnce(queries []sqfd.Prepared, j job) int {
	var longest, results, products, storedPoints int
	for _, q := range queries {
		longest = max(longest, q.Len())
	}
	for _, shard := range s.shards {
		results += j.width(shard)
		products = max(products, shard.padded())
		storedPoints = max(storedPoints, shard.stored.words/s.layout.rows())
	}
	steps := storedPoints * longest * (s.layout.dims + 4)
	wordsEach := max(results, products, s.layout.queryWords(longest))
	return min(s.gpu.maxGroups, s.gpu.maxWords/wordsEach, max(1, stepsAtOnce/steps))
}

func (s *Scanner) submit(queries []sqfd.Prepared, j job, products, shortlist js.Value, results *buffer) round {
	g := s.gpu
	r := round{count: len(queries)}
	s.packed = s.layout.packQueries(s.packed, queries)
	upload(g, &s.queries, s.packed)
	for _, shard := range s.shards {
		r.words += r.count * j.width(shard)
	}
	g.reserve(results, r.words, mapRead|copyDst)
	offset := 0
	for _, shard := range s.shards {
		encoder := g.device.Call("createCommandEncoder")
		words := r.count * j.width(shard)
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
	r.results = *results
	r.mapped = results.Call("mapAsync", mapRead, 0, 4*r.words)
	return r
}

func (s *Scanner) collect(r round, j job) error {
	if _, err := bridge.Await(r.mapped); err != nil {
		return err
	}
	mapped := r.results.Call("getMappedRange", 0, 4*r.words)
	words := bridge.FromJS[uint32](js.Global().Get("Uint8Array").New(mapped))
	r.results.Call("unmap")
	for _, shard := range s.shards {
		for query := range r.count {
			j.read(r.first+query, shard, words[:j.width(shard)])
			words = words[j.width(shard):]
		}
	}
	return nil
}
