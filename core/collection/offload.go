package collection

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/sqfd"
)

// Device computes SQFD's products away from the CPU, as on a GPU.
type Device interface {
	// Hold makes the device's list equal to signatures. The first kept of them are
	// those of the last call.
	Hold(signatures []sqfd.Prepared, kept int) error
	// Products returns, for each query, ⟨query, s⟩ in float32 for each signature held.
	Products(queries []sqfd.Prepared) ([][]float32, error)
	// Shortlists returns, for each query, a list that is likely to hold its n nearest.
	Shortlists(queries []sqfd.Prepared, n int) ([]Shortlist, error)
}

// Shortlist is some of the signatures that a device holds.
type Shortlist struct {
	Places   []int
	Products []float32
	// Floor is at most the SQFD² of any signature that is left out.
	Floor float64
}

// Offload scans a collection on a device. It is not safe for concurrent use.
type Offload struct {
	collection *Collection
	device     Device
	state      *state
	windows    []*window
}

// Offload returns a way to search c on a device with c's kernel.
func (c *Collection) Offload(d Device) *Offload { return &Offload{collection: c, device: d} }

// Indexed reports whether c has grown enough for SQFD searches to use an index.
func (c *Collection) Indexed() bool { return c.state.Load().basis != nil }

// Search gives the answers of [Collection.Search]. The device only selects: finalists
// are computed again in float64. EMD stays on the CPU.
func (o *Offload) Search(ctx context.Context, queries ...Query) ([]Answer, error) {
	answers, passes := make([]Answer, len(queries)), make([]*pass, len(queries))
	var windows []sqfd.Prepared
	var n int
	for i, q := range queries {
		var err error
		if q.Metric == refine.EMD {
			answers[i], err = o.collection.Search(ctx, q)
		} else {
			passes[i], err = o.collection.begin(ctx, q)
		}
		if err != nil {
			return nil, err
		}
		if p := passes[i]; p != nil {
			o.collection.workers.Put(p.worker) // one worker serves them all in turn
			if len(windows) == 0 {
				if err := o.hold(p.state); err != nil {
					return nil, err
				}
			}
			// A search by radius alone seldom finds many.
			windows, n = append(windows, prepared(p.query)...), max(n, cmp.Or(q.N, DefaultN))
		}
	}
	lists, err := o.device.Shortlists(windows, n)
	if err != nil {
		return nil, err
	}
	for i, p := range passes {
		if p != nil {
			if answers[i], err = o.finish(p, lists[:len(p.query)]); err != nil {
				return nil, err
			}
			lists = lists[len(p.query):]
		}
	}
	return answers, nil
}

func prepared(windows []refine.Window) []sqfd.Prepared {
	all := make([]sqfd.Prepared, len(windows))
	for i, w := range windows {
		all[i] = w.Prepared
	}
	return all
}

// productsAtOnce bounds the memory of the products that one call asks a device for.
const productsAtOnce = 1 << 22

// finish offers a pass its shortlists, and then every product of each window whose
// shortlist may have left out part of the answer.
func (o *Offload) finish(p *pass, lists []Shortlist) (Answer, error) {
	p.worker, p.state = o.collection.borrow(), o.state
	defer o.collection.workers.Put(p.worker)
	p.Start(p.query, p.timed, p.metric, p.n, p.radius)
	offer := func(place int, product float32) {
		if stored := o.windows[place]; p.wants(stored) {
			p.OfferProduct(stored.candidate(), product)
		}
	}
	for i, list := range lists {
		p.Turn(i)
		for j, place := range list.Places {
			offer(place, list.Products[j])
		}
	}
	var turns []int
	var unsure []sqfd.Prepared
	for i, list := range lists {
		if len(list.Places) < len(o.windows) && list.Floor <= p.Limit()*p.Limit() {
			turns, unsure = append(turns, i), append(unsure, p.query[i].Prepared)
		}
	}
	err := o.eachProducts(p.ctx, unsure, func(i int, products []float32) {
		p.Turn(turns[i])
		for place, product := range products {
			offer(place, product)
		}
	})
	p.Distances, p.err = len(p.query)*len(o.windows), cmp.Or(err, p.ctx.Err())
	return p.answer()
}

func (o *Offload) eachProducts(ctx context.Context, queries []sqfd.Prepared, use func(query int, products []float32)) error {
	done := 0
	for some := range slices.Chunk(queries, 1+productsAtOnce/(1+len(o.windows))) {
		rows, err := o.device.Products(some)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, products := range rows {
			use(done+i, products)
		}
		done += len(some)
	}
	return nil
}

// Matrix returns the SQFD from each item of rows to each of columns, by their IDs.
// Nothing is computed again in float64, so each is within [sqfd.Margin].
func (o *Offload) Matrix(ctx context.Context, rows, columns []string) ([]float32, error) {
	var from []*window
	var rowOf []int
	var queries []sqfd.Prepared
	columnOf := make(map[*entry]int, len(columns))
	for i, id := range slices.Concat(rows, columns) {
		e, err := o.collection.find(id)
		if err != nil {
			return nil, err
		}
		if i >= len(rows) {
			columnOf[e] = i - len(rows) + 1
			continue
		}
		for j := range e.windows {
			from, rowOf, queries = append(from, &e.windows[j]), append(rowOf, i), append(queries, e.windows[j].Prepared)
		}
	}
	if err := o.hold(o.collection.state.Load()); err != nil {
		return nil, err
	}
	places := make([]int, len(o.windows))
	for i, w := range o.windows {
		places[i] = columnOf[w.item] - 1
	}
	matrix := slices.Repeat([]float32{float32(math.Inf(1))}, len(rows)*len(columns))
	return matrix, o.eachProducts(ctx, queries, func(i int, products []float32) {
		q, row := from[i], matrix[rowOf[i]*len(columns):]
		for j, w := range o.windows {
			if places[j] < 0 || q.Part && w.Part {
				continue
			}
			var distance float32
			if q.Self != w.Self || !q.Equal(w.Packed) {
				distance = float32(math.Sqrt(max(0, q.Self+w.Self-2*float64(products[j]))))
			}
			row[places[j]] = min(row[places[j]], distance)
		}
	})
}

// hold sends the device the windows that it lacks. Removed ones stay there, unwanted,
// until maintenance puts the rows in a new order.
func (o *Offload) hold(s *state) error {
	if o.state == s {
		return nil
	}
	var windows []*window
	var signatures []sqfd.Prepared
	for _, rows := range s.rows {
		for w := range rows.Refs() {
			windows, signatures = append(windows, w), append(signatures, w.Prepared)
		}
	}
	kept := 0
	for kept < min(len(windows), len(o.windows)) && windows[kept] == o.windows[kept] {
		kept++
	}
	o.state, o.windows = nil, nil
	if err := o.device.Hold(signatures, kept); err != nil {
		return err
	}
	o.state, o.windows = s, windows
	return nil
}
