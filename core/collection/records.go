package collection

import (
	"context"
	"errors"
	"iter"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// Records is a [Backend] for a collection as it lies in its store. One search of it reads the
// projections and few items, or each fingerprint once, which is much quicker than [Collection.Restore].
// For a search that it cannot make so, it gives [ErrRestore].
type Records struct {
	Of profile.Profile
	// Basis is the last that was committed, and Items the number of records.
	Basis []byte
	Items int
	// Projections yields each key that has a [Record.Projection], and that.
	Projections iter.Seq2[uint64, []byte]
	// Keys yields every record's key, and Item returns the [Record.Item] of a key.
	Keys iter.Seq[uint64]
	Item func(key uint64) ([]byte, error)
}

// ErrRestore means that a search needs the collection in memory.
var ErrRestore = errors.New("the collection must be restored for this search")

// longQuery is the number of windows at which bounding every row costs as much as restoring it.
const longQuery = 100

// Profile implements [Backend].
func (r Records) Profile() profile.Profile { return r.Of }

// Get implements [Backend]. Records are not in order of ID, so it always gives [ErrRestore].
func (Records) Get(context.Context, string) (signature.Item, error) {
	return signature.Item{}, ErrRestore
}

// Nearest implements [Backend].
func (r Records) Nearest(ctx context.Context, step Step) (Answer, error) {
	if r.Of.Fingerprints() {
		return step.ByEvidence(ctx, recordWords{r}, r.Items)
	}
	s, err := r.newSweep(step)
	if err != nil {
		return Answer{}, err
	}
	seen := 0
	for key, projections := range r.Projections {
		seen++
		if seen%256 == 0 && ctx.Err() != nil {
			return Answer{}, ctx.Err()
		}
		if err := s.visit(key, projections); err != nil {
			return Answer{}, err
		}
	}
	if seen != r.Items {
		return Answer{}, ErrRestore
	}
	return Answer{Results: s.loop.Results(), Items: r.Items, Distances: s.loop.Distances}, nil
}

// sweep is a search of records in the order of the store. The limit soon falls all the same.
type sweep struct {
	records Records
	query   signature.Item
	filter  fields.Matcher
	loop    *refine.Loop
	basis   *index.Basis
	// bounds has one for each window of the query.
	bounds     []*index.Query
	projection index.Projection
}

func (r Records) newSweep(step Step) (*sweep, error) {
	basis, _ := readBasis(r.Basis, r.Of)
	windows := step.Item.Windows
	if basis == nil || step.Scan || step.Metric != refine.SQFD || step.Among != nil {
		return nil, ErrRestore
	}
	if len(windows) > longQuery || windows[0].Signature.Dims() != basis.Dims() {
		return nil, ErrRestore
	}
	filter, err := fields.NewMatcher(step.Filter)
	if err != nil {
		return nil, err
	}
	loop, err := refine.NewLoop(r.Of)
	if err != nil {
		return nil, err
	}
	s := &sweep{records: r, query: step.Item, filter: filter, loop: loop, basis: basis}
	prepared := loop.Prepare(step.Item)
	projector := basis.NewProjector()
	for _, w := range prepared {
		bounds := projector.Query(w.Prepared)
		if bounds == nil {
			return nil, ErrRestore
		}
		s.bounds = append(s.bounds, bounds)
	}
	loop.Start(prepared, step.Item.Timed(), step.Metric, max(1, min(step.N, r.Items)), step.Radius)
	return s, nil
}

// visit offers the loop those windows of a record that their projections do not rule out.
func (s *sweep) visit(key uint64, projections cursor) error {
	if projections.uint64() != s.basis.ID() {
		return ErrRestore
	}
	var item *entry
	for number := 0; len(projections) > 0; number++ {
		s.projection = s.basis.Stored(readWords(&projections, s.projection))
		if projections == nil || s.projection == nil {
			return ErrRestore
		}
		for i, bounds := range s.bounds {
			if bounds.Excludes(s.projection, s.loop.Limit()) {
				continue
			}
			if item == nil {
				var err error
				item, err = s.read(key)
				if err != nil || !s.filter.Admits(item.meta()) {
					return err
				}
			}
			if number >= len(item.windows) {
				return ErrRestore
			}
			stored := &item.windows[number]
			if product, near := bounds.Product(stored.Prepared, s.projection, s.loop.LimitFor(item.id())); near {
				s.loop.Turn(i)
				s.loop.OfferProduct(stored.candidate(), product)
			}
		}
	}
	return nil
}

func (s *sweep) read(key uint64) (*entry, error) {
	data, err := s.records.Item(key)
	if err != nil {
		return nil, err
	}
	var item staged
	var shape Shape
	if err := item.read(Record{Key: key, Item: data}, nil); err != nil {
		return nil, damagedRecord(key, err)
	}
	if err := item.fit(s.records.Of, &shape); err != nil {
		return nil, damagedRecord(key, err)
	}
	return item.entry, shape.CheckQuery(s.records.Of, s.query)
}
