package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/searches"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

// graphCandidates is how many rows FAISS gives for each query.
const graphCandidates = 100

// byCandidates times searches by SQFD that are not exact: ours, and those through FAISS's graph.
func (g growing) byCandidates(items []signature.Item) *report.Table {
	exact := g.run(crops.Queries, collection.Query{})
	table := report.NewTable("Search", "Median", "p99", "Distances", "Recall", "Against the exact one")
	row := func(name string, run searches.Run) {
		scores := []any{fmt.Sprintf("%.3f", run.Recall(exact)), report.Ratio(exact.Median(), run.Median())}
		table.Row(slices.Concat([]any{name}, run.Cells(), scores)...)
	}
	for _, candidates := range []int{50, 100, 200} {
		row(fmt.Sprint("`candidates` ", candidates), g.run(crops.Queries, collection.Query{Candidates: candidates}))
	}

	peer := newGraphPeer(g, items)
	var graph struct {
		Building, Bytes float64
		Runs            []graphRun
	}
	breadths := []int{100, 200, 400, 800}
	path := filepath.Join(g.Cache, "projections")
	defer os.Remove(path)
	peer.writeProjections(path)
	arguments := map[string]any{"path": path, "queries": peer.guesses, "count": graphCandidates, "breadths": breadths}
	must.Do(g.peer("hnsw", arguments, &graph))
	for i, breadth := range breadths {
		row(fmt.Sprint("FAISS HNSW, `efSearch` ", breadth), peer.finish(graph.Runs[i]))
	}
	fmt.Fprintf(table, "\nFAISS took %s of processor time to build its graph, and holds %s bytes an item.\n",
		report.Duration(graph.Building), report.Digits(graph.Bytes/float64(len(items))))
	return table
}

// graphRun has FAISS's time for each query, and the places of the items that it found.
type graphRun struct {
	Seconds []float64
	Found   [][]int
}

// graphPeer does the parts of a search that FAISS leaves to its caller, with our code.
type graphPeer struct {
	items, queries []signature.Item
	loop           *refine.Loop
	windows        []refine.Window
	projector      *index.Projector
	// guesses has each query's vector, and projecting the seconds that it took to make.
	guesses    [][]float32
	projecting []float64
}

func newGraphPeer(g growing, items []signature.Item) *graphPeer {
	p := &graphPeer{items: items, queries: g.queries, loop: must.Get(refine.NewLoop(g.Profile()))}
	var signatures []sqfd.Prepared
	for _, it := range items {
		p.windows = append(p.windows, p.loop.Prepare(it)[0])
		signatures = append(signatures, p.windows[len(p.windows)-1].Prepared)
	}
	size := collection.BasisSize(len(items), signatures)
	p.projector = must.Get(index.TrainVectors(g.Profile().Kernel, signatures, size)).NewProjector()
	for _, query := range g.queries {
		prepared := p.loop.Prepare(query)[0].Prepared
		project := func() { p.guesses = append(p.guesses, p.projector.VectorQuery(prepared).Guess()) }
		p.projecting = append(p.projecting, report.Seconds(project))
	}
	return p
}

func (p *graphPeer) writeProjections(path string) {
	file := must.Get(os.Create(path))
	out := bufio.NewWriter(file)
	for _, w := range p.windows {
		must.Do(binary.Write(out, binary.NativeEndian, p.projector.Vectors(w.Prepared).Whole))
	}
	must.Do(out.Flush())
	must.Do(file.Close())
}

// finish measures what the graph found, and adds up the times.
func (p *graphPeer) finish(graph graphRun) (run searches.Run) {
	for i, query := range p.queries {
		measuring := report.Seconds(func() {
			p.loop.Start(p.loop.Prepare(query), false, refine.SQFD, collection.DefaultN, math.Inf(1))
			for _, place := range graph.Found[i] {
				p.loop.Offer(refine.Candidate{ID: p.items[place].ID, Window: &p.windows[place]})
			}
			run.Results = append(run.Results, p.loop.Results())
		})
		run.Seconds = append(run.Seconds, p.projecting[i]+graph.Seconds[i]+measuring)
		run.Distances = append(run.Distances, float64(p.loop.Distances))
	}
	return run
}
