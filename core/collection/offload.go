package collection

import (
	"context"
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
// are computed again in float64. EMD and fingerprints stay on the CPU.
func (o *Offload) Search(ctx context.Context, queries ...Query) ([]Answer, error) {
	answers := make([]Answer, len(queries))
	var jobs []job
	for i, q := range queries {
		if q.Metric == refine.EMD || o.collection.profile.Fingerprints() {
			answer, err := o.collection.Search(ctx, q)
			if err != nil {
				return nil, err
			}
			answers[i] = answer
			continue
		}
		p, err := newPlan(ctx, inMemory{o.collection}, q)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{plan: p, answer: &answers[i]})
	}
	if len(jobs) == 0 {
		return answers, nil
	}
	if err := o.run(ctx, jobs); err != nil {
		return nil, err
	}
	return answers, nil
}

// job is a query that the device works on.
type job struct {
	plan   *plan
	pass   *pass
	answer *Answer
}

// run asks the device for the shortlists of all the jobs at once.
func (o *Offload) run(ctx context.Context, jobs []job) error {
	c := o.collection
	c.sorting.RLock()
	defer c.sorting.RUnlock()
	w := c.borrow() // it serves the jobs in turn
	defer c.workers.Put(w)
	if err := o.hold(c.state.Load()); err != nil {
		return err
	}
	var signatures []sqfd.Prepared
	longestList := 0
	for i := range jobs {
		step := jobs[i].plan.firstStep()
		p, err := c.newPass(ctx, w, step)
		if err != nil {
			return err
		}
		p.state = o.state
		jobs[i].pass = p
		for _, window := range p.query {
			signatures = append(signatures, window.Prepared)
		}
		if step.N == Unlimited {
			step.N = DefaultN // a search by radius alone seldom finds many
		}
		longestList = max(longestList, step.N)
	}
	lists, err := o.device.Shortlists(signatures, longestList)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		answer, err := o.finish(j.pass, lists[:len(j.pass.query)])
		if err != nil {
			return err
		}
		lists = lists[len(j.pass.query):]
		*j.answer, err = j.plan.finish(ctx, answer)
		if err != nil {
			return err
		}
	}
	return nil
}

func signaturesOf(windows []*window) []sqfd.Prepared {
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
	p.start()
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
			turns = append(turns, i)
			unsure = append(unsure, p.query[i].Prepared)
		}
	}
	err := o.eachProducts(p.ctx, unsure, func(i int, products []float32) {
		p.Turn(turns[i])
		for place, product := range products {
			offer(place, product)
		}
	})
	if err != nil {
		return Answer{}, err
	}
	p.Distances = len(p.query) * len(o.windows)
	p.err = p.ctx.Err()
	return p.answer()
}

func (o *Offload) eachProducts(ctx context.Context, queries []sqfd.Prepared, use func(int, []float32)) error {
	done := 0
	for some := range slices.Chunk(queries, 1+productsAtOnce/(1+len(o.windows))) {
		rows, err := o.device.Products(some)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, products := range rows {
			use(done+i, products)
		}
		done += len(some)
	}
	return nil
}

// hold sends the device the windows that it lacks. Removed ones stay there, unwanted,
// until maintenance puts the rows in a new order.
func (o *Offload) hold(s *state) error {
	if o.state == s {
		return nil
	}
	var windows []*window
	for _, rows := range s.rows {
		for w := range rows.Refs() {
			windows = append(windows, w)
		}
	}
	kept := 0
	for kept < min(len(windows), len(o.windows)) && windows[kept] == o.windows[kept] {
		kept++
	}
	o.state, o.windows = nil, nil
	if err := o.device.Hold(signaturesOf(windows), kept); err != nil {
		return err
	}
	o.state, o.windows = s, windows
	return nil
}
