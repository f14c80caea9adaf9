//go:build js

package main

import (
	"context"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
	"github.com/semblance/semblance/internal/evidence"
)

// extendMatrix adds binary items, and returns their distances to all that it has added. Each
// pair is so computed once, and no item that the matrix leaves out costs anything.
func (c *openCollection) extendMatrix(request js.Value) (any, error) {
	items, err := readItems(bridge.FromJS[byte](request.Get("items")))
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		if err := c.Put(it); err != nil {
			return nil, err
		}
		c.matrixIDs = append(c.matrixIDs, it.ID)
	}
	var distances []float32
	on := func(o *collection.Offload) (err error) {
		distances, err = o.Matrix(context.Background(), c.matrixIDs[len(c.matrixIDs)-len(items):], c.matrixIDs)
		return err
	}
	pairs := job{
		class: jobClass{kind: "matrix"},
		units: len(items) * c.Len(),
		cpu:   simd,
		onCPU: func() error { return on(c.onCPU) },
		onGPU: on,
	}
	if evidence.Linked && c.Profile().Fingerprints() {
		pairs.cpu = index
		pairs.onGPU = nil
		pairs.onCPU = func() (err error) {
			distances, err = c.evidenceRows(items)
			return err
		}
	}
	stats, err := c.run(readEngine(request), pairs)
	return object{"stats": stats, "distances": bridge.ToJS(distances)}, err
}

// evidenceRows gives the distances that a search for each item gives, in the order of matrixIDs.
func (c *openCollection) evidenceRows(items []signature.Item) (rows []float32, err error) {
	for _, it := range items {
		related := collection.Query{Item: signature.Item{ID: it.ID}, Radius: new(fingerprint.UnrelatedDistance)}
		answer, err := c.Search(context.Background(), related)
		if err != nil {
			return nil, err
		}
		distances := map[string]float64{it.ID: 0}
		for _, r := range answer.Results {
			distances[r.ID] = r.Distance
		}
		for _, id := range c.matrixIDs {
			distance, found := distances[id]
			if !found {
				distance = fingerprint.UnrelatedDistance
			}
			rows = append(rows, float32(distance))
		}
	}
	return rows, nil
}
