package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

var points = profile.Default(profile.Custom)

// someItems has pictures with parts, recordings, repeats, and a few signatures off the grid.
func someItems(r *rand.Rand, n int) (items []signature.Item) {
	for i := range n {
		it := signature.Item{ID: fmt.Sprint("item ", i), Meta: fmt.Appendf(nil, `{"group":%d}`, i%7)}
		for w := range 1 + i%3 {
			s := sigtest.Grid(r, 6, 3)
			if i%50 == 49 {
				s.Points[0] += 0.5 + float32(i%100/50*1e5)
			}
			window := signature.Window{Signature: sigtest.Pack(s), Part: w > 0 && i%2 == 0}
			if i%2 == 1 {
				window.Start, window.End = float64(w), float64(w+1)
			}
			it.Windows = append(it.Windows, window)
		}
		if i%20 == 10 {
			it.Windows = items[i-1].Windows
		}
		items = append(items, it)
	}
	return items
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(p profile.Profile, items []signature.Item) []byte {
	var file bytes.Buffer
	return must(&file, Write(&file, p, items)).Bytes()
}

// traffic counts what is fetched.
type traffic struct{ bytes, requests, rounds int }

func (t *traffic) open(file []byte) *Archive {
	return must(Open(context.Background(), func(ctx context.Context, ranges []Range) ([][]byte, error) {
		for _, r := range ranges {
			t.bytes += int(r.Length)
		}
		t.requests, t.rounds = t.requests+len(ranges), t.rounds+1
		return InMemory(file)(ctx, ranges)
	}))
}

func TestAnswersAreThoseOfTheCollection(t *testing.T) {
	for seed, kernel := range sigtest.Kernels(40) {
		r, p := sigtest.Rand(uint64(seed)), points
		p.Kernel, p.EMDGround = kernel, kernel.Ground
		p = must(profile.Define(p))
		items := someItems(r, []int{600, 600, 600, 20}[seed%4])
		whole := must(collection.New(p, nil))
		must(0, whole.Put(items...))
		file := written(p, items)
		used := new(traffic).open(file)
		for i, query := range someItems(r, 60) {
			q := collection.Query{Item: query, N: r.IntN(3) * 7,
				Metric: []refine.Metric{refine.SQFD, refine.EMD}[r.IntN(2)]}
			switch r.IntN(8) {
			case 0:
				q.Item = signature.Item{ID: items[r.IntN(len(items))].ID}
			case 1:
				q.Filter = collection.Filter{"group": {2, 5}}
			case 2:
				q.Radius = &must(whole.Search(t.Context(), q)).Results[3].Distance
			case 3:
				q.Item, q.Radius = items[9], new(0.0)
			case 4:
				q.Metric, q.Candidates = refine.EMD, 15
			}
			q.Scan = true
			want := must(whole.Search(t.Context(), q))
			q.Scan = i == 59
			for _, a := range []*Archive{new(traffic).open(file), used} {
				got := must(a.Search(t.Context(), q))
				if !reflect.DeepEqual(got.Results, want.Results) || got.Items != len(items) {
					t.Fatalf("%v, query %d:\n got %v\nwant %v", kernel, i, got, want)
				}
			}
		}
	}
}

func TestASearchFetchesLittle(t *testing.T) {
	r, p := sigtest.Rand(1), points
	p.Kernel.Sigma = 40
	items := someItems(r, 4000)
	file := written(must(profile.Define(p)), items)
	for _, metric := range []refine.Metric{refine.SQFD, refine.EMD} {
		var used traffic
		a, q := used.open(file), collection.Query{Item: items[7], Metric: metric}
		if must(a.Search(t.Context(), q)); a.fetched.Len() > len(items)*3/4 {
			t.Errorf("%s: %d items, %+v", metric, a.fetched.Len(), used)
		}
	}
}

func TestCandidatesFindMostInOneRound(t *testing.T) {
	r, p := sigtest.Rand(2), points
	p.Kernel.Sigma = 40
	file := written(must(profile.Define(p)), someItems(r, 2000))
	exact, found := new(traffic).open(file), 0
	for _, query := range someItems(r, 20) {
		var used traffic
		a := used.open(file)
		opening := used.rounds
		got := must(a.Search(t.Context(), collection.Query{Item: query, Candidates: 100})).Results
		if used.rounds != opening+1 || a.fetched.Len() > 101 || len(got) != 10 {
			t.Fatalf("%d results from %d items, %+v", len(got), a.fetched.Len(), used)
		}
		for _, want := range must(exact.Search(t.Context(), collection.Query{Item: query})).Results {
			if slices.ContainsFunc(got, func(r refine.Result) bool { return reflect.DeepEqual(r, want) }) {
				found++
			}
		}
	}
	if found < 180 {
		t.Errorf("%d of the 200 nearest were found", found)
	}
}

func TestEveryKindOfSearchGivesResultsBeforeItEnds(t *testing.T) {
	items := someItems(sigtest.Rand(6), 600)
	file := written(points, items)
	for _, q := range []collection.Query{{}, {Metric: refine.EMD}, {Metric: refine.EMD, Candidates: 50}} {
		var latest []refine.Result
		q.Item = items[7]
		q.SoFar = func(results []refine.Result) { latest = results }
		answer := must(new(traffic).open(file).Search(t.Context(), q))
		if !reflect.DeepEqual(latest, answer.Results) {
			t.Errorf("%s, %d candidates: the last round gave %v", q.Metric, q.Candidates, latest)
		}
	}
}

func readAll(file []byte) (items []signature.Item, err error) {
	ctx := context.Background()
	a, err := Open(ctx, InMemory(file))
	if err != nil {
		return nil, err
	}
	for it, err := range a.All(ctx) {
		if items = append(items, it); err != nil {
			return nil, err
		}
	}
	for _, it := range items[max(0, len(items)-2):] {
		for _, metric := range []refine.Metric{refine.SQFD, refine.EMD} {
			_, err := a.Search(ctx, collection.Query{Item: signature.Item{ID: it.ID}, Metric: metric,
				Filter: collection.Filter{"group": {1}}})
			if err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

func TestEveryItemAndProfileComesBack(t *testing.T) {
	items := someItems(sigtest.Rand(2), 300)
	got := must(readAll(written(points, items)))
	for _, it := range items {
		if len(got) != len(items) || !slices.ContainsFunc(got,
			func(x signature.Item) bool { return reflect.DeepEqual(x, it) }) {
			t.Fatalf("%s is lost or changed", it.ID)
		}
	}
	for _, name := range profile.Names() {
		p := must(profile.Named(name))
		if a := new(traffic).open(written(p, nil)); !reflect.DeepEqual(a.Profile(), p) || a.Len() != 0 {
			t.Errorf("%s: %+v", name, a.Profile())
		}
	}
}

func TestEveryChangedOrMissingByteIsNoticed(t *testing.T) {
	file := written(points, someItems(sigtest.Rand(3), 5))
	for i := range file {
		changed := bytes.Clone(file)
		changed[i] ^= 2
		want := []error{signature.ErrInvalid, signature.ErrInvalid, signature.ErrInvalid, signature.ErrVersion,
			collection.ErrDamaged}[min(i, 4)]
		if _, err := readAll(changed); !errors.Is(err, want) {
			t.Fatalf("byte %d changed: %v", i, err)
		}
		if _, err := readAll(file[:i]); err == nil {
			t.Fatalf("cut at %d: no error", i)
		}
	}
}

func TestBadQueriesAndItemsAreRefused(t *testing.T) {
	items := someItems(sigtest.Rand(4), 200)
	a, other := new(traffic).open(written(points, items)),
		must(signature.NewItem("x", sigtest.Grid(sigtest.Rand(1), 4, 9)))
	if _, err := a.Search(t.Context(), collection.Query{Item: other}); !errors.Is(err, signature.ErrInvalid) {
		t.Error(err)
	}
	_, err := a.Search(t.Context(), collection.Query{Item: signature.Item{ID: "none"}})
	if !errors.Is(err, collection.ErrNotFound) {
		t.Error(err)
	}
	for _, bad := range []signature.Item{items[0], other, {}} {
		for _, all := range [][]signature.Item{{items[0], bad}, {bad, items[0]}} {
			if err := Write(new(bytes.Buffer), points, all); !errors.Is(err, signature.ErrInvalid) {
				t.Errorf("%q: %v", bad.ID, err)
			}
		}
	}
}

// FuzzOpen makes the checksums right, so that changes reach what lies behind them.
func FuzzOpen(f *testing.F) {
	for _, n := range []int{0, 4, 70} {
		file := written(points, someItems(sigtest.Rand(5), n))
		h := must(readHeader(file[:headerSize]))
		f.Add(file[headerSize:h.start(idHashes)], file[h.start(idHashes):], uint16(h.lengths[idHashes]),
			uint16(h.lengths[sketches]))
	}
	f.Fuzz(func(_ *testing.T, first, rest []byte, ids, sketched uint16) {
		h := header{lengths: [...]int64{int64(len(first)), int64(ids), 2 * int64(ids), int64(sketched)}}
		file := slices.Concat(h.bytes(), first, rest)
		cut := func(from, to int64) []byte { return file[min(from, int64(len(file))):min(to, int64(len(file)))] }
		for s := range sectionCount {
			h.sums[s] = crc32.ChecksumIEEE(cut(h.start(s), h.start(s+1)))
		}
		copy(file, h.bytes())
		if a, err := Open(context.Background(), InMemory(file)); err == nil {
			for i := range a.Len() {
				if record := cut(a.starts[i], a.starts[i+1]); len(record) >= sumSize {
					le.PutUint32(record, h.recordSum(i, record[sumSize:]))
				}
			}
		}
		_, _ = readAll(file) // it must only not panic or hang
	})
}

func Example() {
	var items []signature.Item
	for i, id := range []string{"near", "far"} {
		it, _ := signature.NewItem(id, signature.Signature{Dims: 1, Points: []float32{float32(i)},
			Weights: []float32{1}})
		items = append(items, it)
	}
	var file bytes.Buffer
	_ = Write(&file, profile.Default(profile.Custom), items)

	a, _ := Open(context.Background(), InMemory(file.Bytes()))
	answer, _ := a.Search(context.Background(), collection.Query{Item: items[0], N: 1})
	fmt.Println(answer.Results[0].ID, "of", answer.Items)
	// Output: near of 2
}
