// Package archive keeps a whole collection in one file, which can be searched exactly
// while only a little of it is read. docs/stored-forms.md gives the layout.
//
// The front of the file holds each signature's projection at a byte a coordinate, as in
// Weber, Schek and Blott's vector-approximation file (1998). A search fetches the items
// that those cannot rule out into a [collection.Collection], which gives the answer.
package archive

import (
	"context"
	"fmt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/index"
)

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
	// has says which items have been fetched, and ids names them.
	has []bool
	ids map[int]string
	// unread holds the records that came between wanted ones, until they are wanted too.
	unread map[int][]byte
}

// Open reads the front of a file.
func Open(ctx context.Context, fetch Fetch) (*Archive, error) {
	a := &Archive{fetch: fetch, unread: map[int][]byte{}}
	parts, err := fetch(ctx, []Range{{0, headerSize}})
	if err != nil {
		return nil, err
	}
	a.header, err = readHeader(parts[0])
	if err != nil {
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
	a.fetched, err = collection.New(p, nil)
	if err != nil {
		return err
	}
	a.loop, _ = refine.NewLoop(p) // New has checked the profile
	if stored := r.bytes(); len(stored) > 0 {
		a.basis, err = index.ReadBasis(stored, p.Kernel)
		if err != nil {
			return damaged("its basis cannot be read")
		}
		a.grid = r.grid(2 * a.basis.Words())
	}
	if err := a.readRows(r); err != nil || a.Len() == 0 {
		return err
	}
	return a.readFirstItem(r)
}

func (a *Archive) readRows(r *reader) error {
	a.starts = []int64{a.start(sectionCount)}
	a.firstRows = []int{0}
	for i := range r.count() {
		a.starts = append(a.starts, a.starts[i]+int64(r.number()))
		a.firstRows = append(a.firstRows, a.firstRows[i]+r.count())
		if a.firstRows[i+1] > len(r.data) {
			return damaged("it lists more windows than it holds")
		}
	}
	a.has = make([]bool, a.Len())
	a.rows = r.take(a.firstRows[a.Len()] * a.rowSize())
	if r.failed {
		return damaged("its front is cut short")
	}
	return nil
}

// readFirstItem reads the copy of it that ends the front. With one item in it, the collection
// refuses the queries that the whole would.
func (a *Archive) readFirstItem(r *reader) error {
	first, err := r.item(a.Profile())
	if err == nil {
		err = a.fetched.Put(first)
	}
	if err != nil {
		return damaged("its first item: %v", err)
	}
	a.has[0] = true
	a.ids = map[int]string{0: first.ID}
	if a.Profile().Fingerprints() {
		return nil
	}
	a.dims = first.Windows[0].Signature.Dims()
	if a.basis != nil && !projects(a.basis, a.dims) {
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

func damaged(reason string, args ...any) error {
	return fmt.Errorf("%w: %s", collection.ErrDamaged, fmt.Sprintf(reason, args...))
}

var errChecksum = damaged("a checksum is wrong; if the file has been replaced, open it again")
