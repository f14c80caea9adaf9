//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// placeSeconds is how far from the right place an answer may be.
const placeSeconds = 2

type excerptsCommand struct{}

func (excerptsCommand) Run(o *options) error {
	m := newMaterial(o)
	current := load(m.stored, copies)
	return errors.Join(
		scoreExcerpts(m, current, load(m.stored, oldCopies)).Publish(o.Page, "excerpts"),
		scoreSegments(m, current).Publish(o.Page, "segments"))
}

// library is the stored tracks under one profile.
type library struct {
	*collection.Collection
	profile profile.Profile
	bytes   int
	hours   float64
}

func load(paths []string, p profile.Profile) library {
	l := library{Collection: must.Get(collection.New(p, nil)), profile: p}
	for _, path := range paths {
		r := read(path, "")
		it := must.Get(r.item(p, path).Stored())
		must.Do(l.Put(it))
		l.bytes += len(signature.AppendItem(nil, it))
		l.hours += r.seconds() / 3600
	}
	must.Do(l.Maintain(context.Background()))
	return l
}

func (l library) search(query signature.Item, radius float64) []refine.Result {
	return must.Get(l.Search(context.Background(), collection.Query{Item: query, N: 10, Radius: &radius})).Results
}

// place is where a method says that an excerpt is from. It is zero if the excerpt is not called a copy.
type place struct {
	track string
	start float64
}

// locate returns the place of a query's nearest copy.
func (l library) locate(query signature.Item, rate float64) place {
	results := l.search(query, l.profile.CopyDistance)
	if len(results) == 0 {
		return place{}
	}
	return place{track: results[0].ID, start: results[0].Start - results[0].QueryStart*rate}
}

// count is how many of some queries had an outcome.
type count struct{ yes, of int }

func (c *count) add(yes bool) {
	c.of++
	if yes {
		c.yes++
	}
}

func (c *count) String() string { return percent(c.yes, c.of) }

// The columns of the table of excerpts.
const (
	inAll = iota
	inMusic
	inSpeech
	byMatch
	byVersion1
	byChromaprint
	byNearestChromaprint
	columns
)

type countRow [columns]count

func (r *countRow) cells(name string, text func(*count) string) []any {
	cells := []any{name}
	for i := range r {
		cells = append(cells, text(&r[i]))
	}
	return cells
}

func scoreExcerpts(m *material, current, old library) *report.Table {
	t := report.NewTable("Edit", "`audio-copy`", "Music", "Speech", "`match`", "`audio-copy-1`",
		"Chromaprint", "Chromaprint, no threshold")
	peerNearest, peer := chromaprintPlaces(m)
	var mean, strangers countRow
	var related count
	for which, e := range edits {
		var row countRow
		oldQueries := m.queries(which, oldCopies)
		for i, query := range m.queries(which, copies) {
			source := m.excerpts[i]
			private := signature.Item{Profile: query.Profile, Fingerprint: query.Fingerprint.Private(m.random.Uint64())}
			found, kind := current.locate(query, e.rate), inMusic
			if source.isSpeech() {
				kind = inSpeech
			}
			answers := map[int]place{
				inAll: found, kind: found, byMatch: current.locate(private, e.rate),
				byVersion1: old.locate(oldQueries[i], e.rate), byChromaprint: peer[which][i],
				byNearestChromaprint: peerNearest[which][i],
			}
			isStranger := !slices.Contains(m.stored, source.track)
			if isStranger {
				related.add(len(current.search(query, 1)) > 0)
			}
			for column, answer := range answers {
				if isStranger {
					strangers[column].add(answer.track != "")
					if answer.track != "" && column != kind && column != byNearestChromaprint {
						fmt.Printf("column %d, %s: %v is called a copy of %v\n", column, e.name, source, answer)
					}
					continue
				}
				// A match gives no place.
				placed := column == byMatch || math.Abs(answer.start-source.start-e.lead()) <= placeSeconds
				right := answer.track == source.track && placed
				row[column].add(right)
				if e.inMean {
					mean[column].add(right)
				}
			}
		}
		t.Row(row.cells(e.name, (*count).String)...)
	}
	t.Row(mean.cells("**Mean**, without the MP3", (*count).String)...)
	asNumbers := func(c *count) string { return fmt.Sprint(c.yes, " of ", c.of) }
	t.Row(strangers.cells("Strangers called copies", asNumbers)...)

	stored := len(m.excerpts) - related.of/len(edits)
	fmt.Fprintf(t, "\nThat is %d excerpts of %d stored tracks (%.1f hours). ", stored, len(m.stored), current.hours)
	fmt.Fprintf(t, "Of the strangers, %d had any result, even `shares`.\n", related.yes)
	fmt.Fprintf(t, "An hour is %.2f MB in binary with `audio-copy`, and %.2f MB with version 1.\n",
		float64(current.bytes)/current.hours/1e6, float64(old.bytes)/old.hours/1e6)
	return t
}
