// Package archive keeps a whole collection in one file, which can be searched exactly
// while only a little of it is read. docs/static.md gives the layout.
//
// The front of the file holds each signature's projection at a byte a coordinate, as in
// Weber, Schek and Blott's vector-approximation file (1998). A search fetches the items
// that those cannot rule out into a [collection.Collection], which gives the answer.
package archive

import (
	"context"
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/index"
)

// Range is some bytes of a file.
type Range struct{ Offset, Length int64 }

// Fetch returns the bytes of each range, or fewer where the file ends. It may fetch
// them all at once.
type Fetch func(ctx context.Context, ranges []Range) ([][]byte, error)

// InMemory fetches from a file that is at hand.
func InMemory(file []byte) Fetch {
	return func(_ context.Context, ranges []Range) (parts [][]byte, err error) {
		for _, r := range ranges {
			rest := file[min(r.Offset, int64(len(file))):]
			parts = append(parts, rest[:min(r.Length, int64(len(rest)))])
		}
		return parts, nil
	}
}

// Archive is an open file. It keeps what it fetches, and is not safe for concurrent use.
type Archive struct {
	fetch Fetch
	header
	// sections holds those that have been fetched, apart from the front.
	sections [sectionCount][]byte

	basis *index.Basis
	grid  grid
	// Item i's record runs from starts[i] to starts[i+1], and likewise its rows by firstRows.
	starts    []int64
	firstRows []int
	// rows holds, for each window, its flags and then its cells.
	rows []byte
	dims int

	loop    *refine.Loop
	fetched *collection.Collection
	has     []bool
}

// Open reads the front of a file.
func Open(ctx context.Context, fetch Fetch) (*Archive, error) {
	a := &Archive{fetch: fetch}
	parts, err := fetch(ctx, []Range{{0, headerSize}})
	if err != nil {
		return nil, err
	}
	if a.header, err = readHeader(parts[0]); err != nil {
		return nil, err
	}
	data, err := a.fetchSection(ctx, front)
	if err != nil {
		return nil, err
	}
	if err := a.readFront(&reader{data: data}); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Archive) readFront(r *reader) error {
	p, err := r.profile()
	if err != nil {
		return err
	}
	if a.fetched, err = collection.New(p, nil); err != nil {
		return err
	}
	a.loop, _ = refine.NewLoop(p) // New has checked the profile
	if stored := r.bytes(); len(stored) > 0 {
		if a.basis, err = index.ReadBasis(stored, p.Kernel); err != nil {
			return damaged("its basis cannot be read")
		}
		a.grid = r.grid(2 * a.basis.Words())
	}
	a.starts, a.firstRows = []int64{a.start(sectionCount)}, []int{0}
	for i := range r.count() {
		a.starts, a.firstRows = append(a.starts, a.starts[i]+int64(r.number())), append(a.firstRows, a.firstRows[i]+r.count())
		if a.firstRows[i+1] > len(r.data) {
			return damaged("it lists more windows than it holds")
		}
	}
	a.has = make([]bool, a.Len())
	if a.rows = r.take(a.firstRows[a.Len()] * a.rowSize()); r.failed {
		return damaged("its front is cut short")
	} else if a.Len() == 0 {
		return nil
	}
	// With one item in it, the collection refuses the queries that the whole would.
	first, err := r.item(p.SignatureName())
	if err == nil {
		err = a.fetched.Put(first)
	}
	if err != nil {
		return damaged("its first item: %v", err)
	}
	if a.has[0], a.dims = true, first.Windows[0].Signature.Dims(); a.basis != nil && !projects(a.basis, a.dims) {
		return damaged("its basis is not that of its items")
	}
	return nil
}

// Profile is the profile of the items.
func (a *Archive) Profile() profile.Profile { return a.fetched.Profile() }

// Len is the number of items.
func (a *Archive) Len() int { return len(a.starts) - 1 }

func (a *Archive) rowSize() int { return 1 + len(a.grid) }

func (a *Archive) row(i int) (flags byte, cells []byte) {
	row := a.rows[i*a.rowSize():][:a.rowSize()]
	return row[0], row[1:]
}

func (a *Archive) fetchSection(ctx context.Context, s section) ([]byte, error) {
	if a.lengths[s] == 0 {
		return nil, nil
	}
	parts, err := a.fetchWhole(ctx, []Range{{a.start(s), a.lengths[s]}})
	if err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(parts[0]) != a.sums[s] {
		return nil, errChecksum
	}
	return parts[0], nil
}

// need fetches a section, which must have a given size, unless it is here already.
func (a *Archive) need(ctx context.Context, s section, size int) (data []byte, err error) {
	if a.lengths[s] != int64(size) {
		return nil, damaged("section %d has the wrong size", s)
	}
	if a.sections[s] == nil {
		a.sections[s], err = a.fetchSection(ctx, s)
	}
	return a.sections[s], err
}

func (a *Archive) fetchWhole(ctx context.Context, ranges []Range) ([][]byte, error) {
	parts, err := a.fetch(ctx, ranges)
	for i := 0; i < len(ranges) && err == nil; i++ {
		if int64(len(parts[i])) != ranges[i].Length {
			err = damaged("it is cut short")
		}
	}
	return parts, err
}

// run is the items from first up to end.
type run struct{ first, end int }

// records fetches runs of items, and passes on each with its number.
func (a *Archive) records(ctx context.Context, runs []run, use func(int, signature.Item)) error {
	ranges := make([]Range, len(runs))
	for i, r := range runs {
		ranges[i] = Range{a.starts[r.first], a.starts[r.end] - a.starts[r.first]}
	}
	parts, err := a.fetchWhole(ctx, ranges)
	if err != nil {
		return err
	}
	for i, r := range runs {
		for number := r.first; number < r.end; number++ {
			record := parts[i][a.starts[number]-ranges[i].Offset:][:a.starts[number+1]-a.starts[number]]
			if len(record) < sumSize || le.Uint32(record) != a.recordSum(number, record[sumSize:]) {
				return errChecksum
			}
			it, err := (&reader{data: record[sumSize:]}).item(a.Profile().SignatureName())
			if err != nil {
				return damaged("item %d: %v", number, err)
			}
			use(number, it)
		}
	}
	return nil
}

// Page returns the items at n places from first, in the file's order, or fewer where it ends.
func (a *Archive) Page(ctx context.Context, first, n int) (items []signature.Item, err error) {
	if first < 0 || first >= a.Len() || n <= 0 {
		return nil, nil
	}
	page := run{first, first + min(n, a.Len()-first)}
	if err := a.records(ctx, []run{page}, func(_ int, it signature.Item) { items = append(items, it) }); err != nil {
		return nil, err
	}
	return items, nil
}

// All yields every item, in the file's order. It cannot go on after an error.
func (a *Archive) All(ctx context.Context) iter.Seq2[signature.Item, error] {
	const step = 256
	return func(yield func(signature.Item, error) bool) {
		for first := 0; first < a.Len(); first += step {
			items, err := a.Page(ctx, first, step)
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			for _, it := range items {
				if !yield(it, nil) {
					return
				}
			}
		}
	}
}

func damaged(reason string, args ...any) error {
	return fmt.Errorf("%w: %s", collection.ErrDamaged, fmt.Sprintf(reason, args...))
}

var errChecksum = damaged("a checksum is wrong; if the file has been replaced, open it again")
