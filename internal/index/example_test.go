package index_test

import (
	"fmt"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

// within is a Sink for the signatures within a radius of a query.
type within struct {
	*sqfd.Workspace
	radius         float64
	found, refined int
}

func (w *within) Limit() float64          { return w.radius }
func (w *within) Admits(int, uint64) bool { return true }
func (w *within) AdmitsAll() bool         { return true }

func (w *within) Refine(s sqfd.Prepared, _ index.Projection) {
	w.refined++
	if w.Exact(s) <= w.radius {
		w.found++
	}
}

func Example() {
	workspace, _ := sqfd.NewWorkspace(sqfd.Default())
	var all []sqfd.Prepared
	for i := range 400 {
		point := []float32{float32(i%20) / 4, float32(i/20) / 4}
		p, _ := signature.Pack(signature.Signature{Dims: 2, Points: point, Weights: []float32{1}})
		all = append(all, workspace.Prepare(p))
	}
	basis, _ := index.Train(sqfd.Default(), all, index.Size{Landmarks: 64})
	projector := basis.NewProjector()
	var rows []index.Row[sqfd.Prepared]
	for _, s := range all {
		rows = append(rows, index.Row[sqfd.Prepared]{Ref: s, Projection: projector.Project(s)})
	}
	x := index.Index[sqfd.Prepared]{}.Append(slices.Values(rows))

	query, sink := all[210], &within{Workspace: workspace, radius: 0.3}
	workspace.SetQuery(query)
	x.Search(projector.Query(query), 10, sink, new(index.Scratch))
	fmt.Println(sink.found, "found; most were never measured:", sink.refined < len(all)/10)
	// Output: 5 found; most were never measured: true
}
