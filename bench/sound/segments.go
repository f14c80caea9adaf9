//go:build unix

package main

import (
	"math"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
)

const segmentTrials = 50

// piece is a stretch of a track.
type piece struct {
	recording
	place
}

// pieces cuts some stretches of 10 to 20 s from a random one of the tracks, which do not overlap.
func (m *material) pieces(tracks []string, count int) (pieces []piece) {
	const longest, fading = 20, 10
	for {
		path := tracks[m.random.IntN(len(tracks))]
		r := read(path, "")
		share := (r.seconds() - fading) / float64(count)
		if share < 2*longest {
			continue
		}
		for i := range count {
			start := float64(i)*share + m.random.Float64()*(share-longest)
			end := start + longest*(1+m.random.Float64())/2
			pieces = append(pieces, piece{r.between(start, end), place{path, start}})
		}
		return pieces
	}
}

// join returns pieces end to end, and the segment that each should give as part of a query.
func join(pieces ...piece) (r recording, segments []fingerprint.Segment) {
	r.rate = materialRate
	for _, p := range pieces {
		segments = append(segments, fingerprint.Segment{
			Start: p.start, End: p.start + p.seconds(), QueryStart: r.seconds(), QueryEnd: r.seconds() + p.seconds(),
		})
		r.samples = append(r.samples, p.samples...)
	}
	return r, segments
}

// segmentScore counts the trials in which every segment was found, and those in which no other was.
type segmentScore struct{ complete, exact count }

func (s *segmentScore) add(got, want []fingerprint.Segment) {
	isMissing := func(w fingerprint.Segment) bool {
		return !slices.ContainsFunc(got, func(g fingerprint.Segment) bool {
			return max(math.Abs(g.Start-w.Start), math.Abs(g.End-w.End),
				math.Abs(g.QueryStart-w.QueryStart), math.Abs(g.QueryEnd-w.QueryEnd)) <= placeSeconds
		})
	}
	complete := !slices.ContainsFunc(want, isMissing)
	s.complete.add(complete)
	s.exact.add(complete && len(got) == len(want))
}

func scoreSegments(m *material, l library) *report.Table {
	var compilations, adverts segmentScore
	for range segmentTrials {
		first, second := m.pieces(m.stored, 2), m.pieces(m.stored, 1)
		for second[0].track == first[0].track {
			second = m.pieces(m.stored, 1)
		}
		compilation, want := join(first[1], second[0], first[0])
		var got []fingerprint.Segment
		for _, r := range l.search(compilation.item(copies, ""), fingerprint.UnrelatedDistance) {
			got = append(got, r.Segments()...)
		}
		compilations.add(got, want)

		advert, show := second[0], m.pieces(m.strangers, 3)
		advert.start = 0
		broadcast, parts := join(show[0], advert, show[1], advert, show[2], advert)
		r := must.Get(refine.Compare(broadcast.item(copies, ""), advert.item(copies, ""), copies, refine.SQFD))
		adverts.add(r.Segments(), []fingerprint.Segment{parts[1], parts[3], parts[5]})
	}
	t := report.NewTable("Query", "Trials", "Every segment, with both ends within 2 s", "And no other")
	t.Row("Three pieces from two sources", segmentTrials, &compilations.complete, &compilations.exact)
	t.Row("An advert that plays three times", segmentTrials, &adverts.complete, &adverts.exact)
	return t
}
