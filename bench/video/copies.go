//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

type copiesCommand struct{ sampling }

// verdicts counts the queries that one profile calls copies of their sources.
type verdicts struct {
	// placed also needs the right time, and matched is the answer to a private query.
	found, placed, matched *tally
}

const (
	placeSeconds = 2
	falseRow     = "Any of those queries: no other clip is called a copy"
)

func (q *copiesCommand) Run(o *options) error {
	m := q.gather(o.Work, o.Photos)
	for i, source := range m.sources {
		// A backdrop must not be a stranger, of which the query would then be a copy.
		m.copies = append(m.copies, o.Work.hardEdits(source, m.strangers[i], m.random)...)
	}
	var strangers, oldStrangers []signature.Item
	for _, photo := range m.strangers[len(m.sources):] {
		c := pan(photo, 3, copyProfile.LongestSide(), m.random)
		strangers = append(strangers, c.item(copyProfile))
		oldStrangers = append(oldStrangers, c.item(oldCopyProfile))
	}
	current, old := m.judge(copyProfile, strangers), m.judge(oldCopyProfile, oldStrangers)
	columns := []*tally{current.found, current.placed, current.matched, old.found}
	return tableOf(columns, "`video-copy`", "Within 2 s", "`match`", "`video-copy-1`").Publish(o.Page, "copies")
}

func fileItems(p profile.Profile, clips []clip) (all []signature.Item) {
	for _, c := range clips {
		all = append(all, fileItem(p, c.path))
	}
	return all
}

func copiesIn(c *collection.Collection, p profile.Profile, it signature.Item) []refine.Result {
	return search(c, collection.Query{Item: it, Radius: &p.CopyDistance})
}

func (m *material) judge(p profile.Profile, strangers []signature.Item) verdicts {
	v := verdicts{found: newTally(), placed: newTally(), matched: newTally()}
	m.judgeGiven(p, v)
	stored := collect(p, slices.Concat(fileItems(p, m.sources), strangers)...)
	var clean, privatelyClean []bool
	for _, c := range m.copies {
		it := fileItem(p, c.path)
		results := copiesIn(stored, p, it)
		r, found := resultFor(results, c.source)
		v.found.add(c.kind, found)
		v.placed.add(c.kind, found && isAt(r, c.offset, placeSeconds))
		clean = append(clean, hasOnly(results, c.source))
		if p.Fingerprints() {
			it.Fingerprint = it.Fingerprint.Private(m.random.Uint64())
			results = copiesIn(stored, p, it)
			_, found = resultFor(results, c.source)
			v.matched.add(c.kind, found)
			privatelyClean = append(privatelyClean, hasOnly(results, c.source))
		}
	}
	for _, right := range clean {
		v.found.add(falseRow, right)
	}
	for _, right := range privatelyClean {
		v.matched.add(falseRow, right)
	}

	results := copiesIn(stored, p, fileItem(p, m.long))
	for i, source := range m.hidden {
		const row = "Five minutes, with a clip inside"
		r, found := resultFor(results, source.path)
		v.found.add(row, found)
		v.placed.add(row, found && isAt(r, -m.starts[i], placeSeconds))
	}
	for _, it := range strangers {
		v.found.add("An unrelated pan: no other clip is called a copy", hasOnly(copiesIn(stored, p, it), it.ID))
	}
	return v
}

// judgeGiven searches the given clips with each that has a mate.
func (m *material) judgeGiven(p profile.Profile, v verdicts) {
	all := fileItems(p, m.given)
	given := collect(p, all...)
	for i, c := range m.given {
		if mates, kind := matesOf(c); len(mates) > 0 {
			isMate := func(r refine.Result) bool { return slices.Contains(mates, r.ID) }
			v.found.add(kind, slices.ContainsFunc(copiesIn(given, p, all[i]), isMate))
		}
	}
}

// hasOnly reports whether there is no result but one. It names any other, since photos may be true copies.
func hasOnly(results []refine.Result, id string) bool {
	only := true
	for _, r := range results {
		if r.ID != id {
			fmt.Printf("%s is called a copy of %s, at %.3g\n", filepath.Base(id), filepath.Base(r.ID), r.Distance)
			only = false
		}
	}
	return only
}
