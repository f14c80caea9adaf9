//go:build unix

package main

import (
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
	"github.com/semblance/semblance/edge/media"
)

// sampling chooses the videos to measure on.
type sampling struct {
	// The copy that is named as its folder, or else the last, is the source.
	Clips     string `required:"" type:"existingdir" help:"A folder of folders, each with copies of one clip."`
	Seed      uint64 `default:"2" help:"Chooses the photos, places and strengths. The profiles were tuned with others."`
	Filmed    int    `default:"10" help:"How many more sources to make from photos."`
	Excerpts  int    `default:"4" help:"Excerpts of each source."`
	Strangers int    `default:"500" help:"Unrelated clips to search among."`
}

type qualityCommand struct {
	sampling
	Sets []string `required:"" type:"existingdir" help:"Folders of folders of like JPEG photos, to measure likeness."`
}

// material is everything that the profiles are measured on.
type material struct {
	given, sources []clip
	copies         []edited
	long           string
	hidden         []clip // the sources that are in long
	starts         []float64
	strangers      []string // photos
	random         *rand.Rand
}

func (q *sampling) gather(w videoFolder, folder string) (m material) {
	random := rand.New(rand.NewPCG(q.Seed, 0))
	folders := must.Get(filepath.Glob(filepath.Join(q.Clips, "*")))
	photos := shuffledPhotos(folder, q.Filmed+len(folders)+1+q.Strangers, random)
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
	m.strangers = photos[q.Filmed+len(folders)+1:][:q.Strangers]
	m.random = random
	return m
}

func (q *qualityCommand) Run(o *options) error {
	m := q.gather(o.Work, o.Photos)
	var strangers []clip
	for _, photo := range m.strangers {
		strangers = append(strangers, smallPan(photo, 3, m.random))
	}
	var columns []*tally
	for _, p := range likenessProfiles {
		columns = append(columns, m.measure(p, strangers))
	}
	must.Do(tableOf(columns, "`video`", "`video-classic`").Publish(o.Page, "edits"))
	return scoreLabelled(q.Sets, q.Seed).Publish(o.Page, "likeness")
}

// tally counts the right answers in each row of a column.
type tally struct {
	rows      []string
	right, of map[string]int
}

func newTally() *tally { return &tally{right: map[string]int{}, of: map[string]int{}} }

func (t *tally) add(row string, right bool) {
	if t.of[row] == 0 {
		t.rows = append(t.rows, row)
	}
	t.of[row]++
	if right {
		t.right[row]++
	}
}

// tableOf has the rows of the first column.
func tableOf(columns []*tally, headings ...any) *report.Table {
	t := report.NewTable(append([]any{"Query"}, headings...)...)
	for _, row := range columns[0].rows {
		cells := []any{row}
		for _, column := range columns {
			cell := ""
			if column.of[row] > 0 {
				cell = fmt.Sprintf("%d/%d", column.right[row], column.of[row])
			}
			cells = append(cells, cell)
		}
		t.Row(cells...)
	}
	return t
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

// fileItem extracts as the command does, at the size of frame that the profile asks for.
func fileItem(p profile.Profile, path string) signature.Item {
	it := must.Get(files.File(context.Background(), path, p))
	it.ID = path
	return it
}

var files media.Extractor

// matesOf returns the other given copies of a clip, and what to call them.
func matesOf(c clip) (mates []string, kind string) {
	mates = must.Get(filepath.Glob(filepath.Join(c.group, "*")))
	kind = "Given copy"
	if strings.Contains(strings.Join(mates, " "), "filmed-off-a-screen") {
		kind = "Filmed screen or its source"
	}
	return slices.DeleteFunc(mates, func(path string) bool { return path == c.path }), kind
}

func isAt(r refine.Result, offset, seconds float64) bool {
	return math.Abs(r.Start-r.QueryStart-offset) <= seconds
}

func resultFor(results []refine.Result, id string) (r refine.Result, ok bool) {
	at := slices.IndexFunc(results, func(r refine.Result) bool { return r.ID == id })
	if at < 0 {
		return refine.Result{}, false
	}
	return results[at], true
}

func (m *material) measure(p profile.Profile, strangers []clip) *tally {
	t := newTally()
	given := collect(p, items(p, m.given)...)
	for _, c := range m.given {
		if mates, kind := matesOf(c); len(mates) > 0 {
			best := search(given, collection.Query{Item: signature.Item{ID: c.path}, N: 1})[0]
			t.add(kind+": a mate is first", slices.Contains(mates, best.ID))
		}
	}

	stored := collect(p, items(p, slices.Concat(m.sources, strangers))...)
	for _, c := range m.copies {
		best := search(stored, collection.Query{Item: fileItem(p, c.path), N: 1})[0]
		t.add(c.kind, best.ID == c.source)
		if c.kind == excerptKind {
			t.add("… and its place within 1 s", best.ID == c.source && isAt(best, c.offset, 1))
		}
	}

	results := search(stored, collection.Query{Item: fileItem(p, m.long), N: len(m.hidden)})
	for i, source := range m.hidden {
		r, found := resultFor(results, source.path)
		t.add("Five minutes: a clip inside is ahead of all others", found)
		t.add("… and the clip's place within 1 s", found && isAt(r, -m.starts[i], 1))
	}
	return t
}
