//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

type qualityCommand struct {
	// The copy that is named as its folder, or else the last, is the source.
	Clips string   `required:"" type:"existingdir" help:"A folder of folders, each with copies of one clip."`
	Sets  []string `required:"" type:"existingdir" help:"Folders of folders of like JPEG photos, to measure likeness."`

	Seed      uint64 `default:"2" help:"Chooses the photos, places and strengths. The profiles were tuned with 1."`
	Filmed    int    `default:"10" help:"How many more sources to make from photos."`
	Excerpts  int    `default:"4" help:"Excerpts of each source."`
	Strangers int    `default:"500" help:"Unrelated clips to rank among."`
	Crowd     int    `default:"4000" help:"Unrelated clips in which to look for false matches."`
}

// material is everything that the profiles are measured on.
type material struct {
	given, sources, strangers []clip
	copies                    []edited
	long                      clip
	hidden                    []clip // the sources that are in long
	starts                    []float64
	unused                    []string // photos
}

func (q *qualityCommand) gather(w videoFolder, folder string) (m material) {
	random := rand.New(rand.NewPCG(q.Seed, 0))
	folders := must.Get(filepath.Glob(filepath.Join(q.Clips, "*")))
	photos := shuffledPhotos(folder, q.Filmed+len(folders)+1+max(q.Strangers, q.Crowd), random)
	for _, folder := range folders {
		var source clip
		for _, path := range must.Get(filepath.Glob(filepath.Join(folder, "*"))) {
			m.given = append(m.given, decode(path, folder))
			if !strings.HasPrefix(filepath.Base(source.path), filepath.Base(folder)+".") {
				source = m.given[len(m.given)-1]
			}
		}
		if source.path != "" {
			m.sources = append(m.sources, source)
		}
	}
	m.hidden = slices.Clone(m.sources)
	m.long, m.starts = w.longQuery(m.hidden, photos[q.Filmed:], random)
	for _, photo := range photos[:q.Filmed] {
		seconds := math.Round(between(random, 4, 10))
		m.sources = append(m.sources, decode(w.film(photo, 320, 180, 25, seconds, random), photo))
	}
	for _, source := range m.sources {
		m.copies = append(m.copies, w.edits(source, q.Excerpts, random)...)
	}
	m.unused = photos[q.Filmed+len(folders)+1:]
	for _, photo := range m.unused[:q.Strangers] {
		m.strangers = append(m.strangers, pan(photo, 3, random))
	}
	return m
}

func (q *qualityCommand) Run(o *options) error {
	m := q.gather(o.Work, o.Photos)
	var columns []*tally
	for _, p := range profiles {
		columns = append(columns, m.measure(p))
	}
	copies := profiles[len(profiles)-1]
	t := report.NewTable("Query", "`video`", "`video-classic`", "`video-copy-1`", "Within the copy distance")
	for _, row := range columns[0].rows {
		asCopies := columns[2].within(row, copies.CopyDistance)
		t.Row(row, columns[0].first(row), columns[1].first(row), columns[2].first(row), asCopies)
	}
	must.Do(t.Publish(o.Page, "edits"))
	must.Do(scoreLabelled(q.Sets, q.Seed).Publish(o.Page, "likeness"))
	return m.falseMatches(copies, q.Crowd, rand.New(rand.NewPCG(q.Seed, 1))).Publish(o.Page, "false-matches")
}

// outcome says whether a query got the right answer, and how far away that answer was.
type outcome struct {
	right    bool
	distance float64
}

type tally struct {
	rows     []string
	outcomes map[string][]outcome
}

func (t *tally) add(row string, right bool, distance float64) {
	if t.outcomes[row] == nil {
		t.rows = append(t.rows, row)
	}
	t.outcomes[row] = append(t.outcomes[row], outcome{right, distance})
}

func (t *tally) first(row string) string { return t.within(row, math.Inf(1)) }

func (t *tally) within(row string, limit float64) string {
	n := 0
	for _, o := range t.outcomes[row] {
		if o.right && o.distance <= limit {
			n++
		}
	}
	return fmt.Sprintf("%d/%d", n, len(t.outcomes[row]))
}

func collect(p profile.Profile, items ...signature.Item) *collection.Collection {
	c := must.Get(collection.New(p, nil))
	for _, it := range items {
		must.Do(c.Put(it))
	}
	must.Do(c.Maintain(context.Background()))
	return c
}

func items(p profile.Profile, clips []clip) (all []signature.Item) {
	for _, c := range clips {
		all = append(all, c.item(p))
	}
	return all
}

func search(c *collection.Collection, q collection.Query) []refine.Result {
	return must.Get(c.Search(context.Background(), q)).Results
}

func (m *material) measure(p profile.Profile) *tally {
	t := &tally{outcomes: map[string][]outcome{}}
	given := collect(p, items(p, m.given)...)
	for _, c := range m.given {
		mates := must.Get(filepath.Glob(filepath.Join(c.group, "*")))
		if len(mates) < 2 {
			continue
		}
		row := "Given copy: a mate is first"
		if strings.Contains(strings.Join(mates, " "), "filmed-off-a-screen") {
			row = "Filmed screen or its source: a mate is first"
		}
		best := search(given, collection.Query{Item: signature.Item{ID: c.path}, N: 1})[0]
		t.add(row, slices.Contains(mates, best.ID), best.Distance)
	}

	stored := collect(p, items(p, slices.Concat(m.sources, m.strangers))...)
	placed := func(r refine.Result, offset float64) bool { return math.Abs(r.Start-r.QueryStart-offset) <= 1 }
	for _, c := range m.copies {
		best := search(stored, collection.Query{Item: c.item(p), N: 1})[0]
		t.add(c.kind, best.ID == c.source, best.Distance)
		if c.kind == excerptKind {
			t.add("… and its place within 1 s", best.ID == c.source && placed(best, c.offset), best.Distance)
		}
	}

	results := search(stored, collection.Query{Item: m.long.item(p), N: len(m.hidden)})
	for i, source := range m.hidden {
		r := refine.Result{Distance: math.Inf(1)}
		if at := slices.IndexFunc(results, func(r refine.Result) bool { return r.ID == source.path }); at >= 0 {
			r = results[at]
		}
		t.add("Five minutes: a clip inside is ahead of all others", r.ID != "", r.Distance)
		t.add("… and the clip's place within 1 s", r.ID != "" && placed(r, -m.starts[i]), r.Distance)
	}
	return t
}

// falseMatches searches a crowd of unrelated clips with each of them. It names the
// nearest pairs, since a folder of photos may hold true copies.
func (m *material) falseMatches(p profile.Profile, crowd int, random *rand.Rand) *report.Table {
	all := items(p, m.sources)
	for _, photo := range m.unused[:crowd] {
		all = append(all, pan(photo, 3, random).item(p))
	}
	type pair struct {
		query string
		refine.Result
	}
	var pairs []pair
	var windows, distances int
	c := collect(p, all...)
	radius := 1.1 * p.CopyDistance
	for _, it := range all {
		query := collection.Query{Item: signature.Item{ID: it.ID}, Radius: &radius}
		answer := must.Get(c.Search(context.Background(), query))
		windows += len(it.Windows)
		distances += answer.Distances
		for _, r := range answer.Results {
			if it.ID < r.ID {
				pairs = append(pairs, pair{it.ID, r})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.Distance, b.Distance) })
	var matches int
	for _, pair := range pairs {
		fmt.Printf("%.0f %s %s\n", pair.Distance, filepath.Base(pair.query), filepath.Base(pair.ID))
		if pair.Distance <= p.CopyDistance {
			matches++
		}
	}
	t := report.NewTable("Unrelated clips", "Pairs that `video-copy-1` calls copies",
		"Distances computed, to 1.1 times the copy distance")
	t.Row(len(all), matches, fmt.Sprintf("%.1f%%", 100*float64(distances)/float64(windows*windows)))
	return t
}
