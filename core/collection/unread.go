package collection

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/index"
)

// Unread is a collection as it lies in its store. One search of it reads the projections and
// few items, which is much quicker than [Collection.Restore].
type Unread struct {
	Profile profile.Profile
	// Basis is the last that was committed, and Items the number of records.
	Basis []byte
	Items int
	// Projections yields each key that has a [Record.Projection], and that.
	Projections iter.Seq2[uint64, []byte]
	// Item returns the [Record.Item] of a key.
	Item func(key uint64) ([]byte, error)
}

// ErrRestore means that a search needs the collection in memory.
var ErrRestore = errors.New("the collection must be restored for this search")

// unreadWindows is the length of a query at which bounding every row costs as much as restoring it.
const unreadWindows = 100

// Search gives the answer of [Collection.Search], or [ErrRestore].
func (u Unread) Search(ctx context.Context, q Query) (Answer, error) {
	basis, _ := readBasis(u.Basis, u.Profile)
	if n := len(q.Item.Windows); basis == nil || q.Scan || q.Metric == refine.EMD || n == 0 || n > unreadWindows || q.Item.Windows[0].Signature.Dims() != basis.Dims() {
		return Answer{}, ErrRestore
	}
	c, err := New(u.Profile, nil)
	if err != nil {
		return Answer{}, err
	}
	c.state.Store(&state{items: u.Items})
	p, err := c.begin(ctx, q)
	if err != nil {
		return Answer{}, err
	}
	s := sweep{pass: p, unread: u, basis: basis}
	for _, w := range p.query {
		bounds := p.on(basis).Query(w.Prepared)
		if s.bounds = append(s.bounds, bounds); bounds == nil {
			return Answer{}, ErrRestore
		}
	}
	seen := 0
	for key, projections := range u.Projections {
		if seen++; seen%256 == 0 && ctx.Err() != nil {
			return Answer{}, ctx.Err()
		} else if err := s.visit(key, projections); err != nil {
			return Answer{}, err
		}
	}
	if seen != u.Items {
		return Answer{}, ErrRestore
	}
	return p.answer()
}

// sweep is a pass over records in the order of the store. The limit soon falls all the same.
type sweep struct {
	*pass
	unread Unread
	basis  *index.Basis
	bounds []*index.Query // of each window of the query
	words  index.Projection
}

func (s *sweep) visit(key uint64, projections cursor) error {
	if le.Uint64(projections.take(8)) != s.basis.ID() {
		return ErrRestore
	}
	var item staged
	for number := 0; len(projections) > 0; number++ {
		if s.words = readWords(&projections, s.words); projections == nil || len(s.words) != s.basis.Words() {
			return ErrRestore
		}
		for i, bounds := range s.bounds {
			if bounds.Excludes(s.words, s.Limit()) {
				continue
			}
			if item.entry == nil {
				if err := s.read(&item, key); err != nil || !s.filter.Admits(item.meta()) {
					return err
				}
			}
			if number >= len(item.windows) {
				return ErrRestore
			}
			if len(s.bounds) > 1 {
				s.Turn(i)
			}
			s.Offer(item.windows[number].candidate())
		}
	}
	return nil
}

func (s *sweep) read(item *staged, key uint64) error {
	data, err := s.unread.Item(key)
	if err != nil {
		return err
	} else if err := item.read(Record{Key: key, Item: data}, nil); err != nil {
		return fmt.Errorf("%w: record %d: %s", ErrDamaged, key, err.Error())
	}
	form := Form{item.windows[0].Dims(), item.windows[0].Total()}
	for _, w := range s.query {
		if form.fits(s.unread.Profile, w.Packed) != nil {
			return ErrRestore // which explains it
		}
	}
	return nil
}
