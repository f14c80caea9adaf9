package collection

import (
	"cmp"
	"context"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Device computes SQFD's products away from the CPU, as on a GPU.
type Device interface {
	// Hold makes the device's list equal to signatures. The first kept of them are
	// those of the last call.
	Hold(signatures []signature.Packed, kept int) error
	// Products returns ⟨query, s⟩ in float32 for each signature held.
	Products(query signature.Packed) ([]float32, error)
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

// Search gives the answer of [Collection.Search]. The device only selects: finalists
// are computed again in float64. EMD stays on the CPU.
func (o *Offload) Search(ctx context.Context, q Query) (Answer, error) {
	if q.Metric == refine.EMD {
		return o.collection.Search(ctx, q)
	}
	p, err := o.collection.begin(ctx, q)
	if err != nil {
		return Answer{}, err
	}
	defer o.collection.workers.Put(p.worker)
	if err := o.hold(p.state); err != nil {
		return Answer{}, err
	}
	for i, w := range p.query {
		products, err := o.device.Products(w.Packed)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Answer{}, err
		}
		p.Turn(i)
		for j, stored := range o.windows {
			if p.wants(stored) {
				p.OfferProduct(stored.candidate(), products[j])
			}
		}
	}
	return p.answer()
}

// hold sends the device the windows that it lacks. Removed ones stay there, unwanted,
// until maintenance puts the rows in a new order.
func (o *Offload) hold(s *state) error {
	if o.state == s {
		return nil
	}
	var windows []*window
	var signatures []signature.Packed
	for _, rows := range s.rows {
		for w := range rows.Refs() {
			windows, signatures = append(windows, w), append(signatures, w.Packed)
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
