package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// timeline is when a recording has content. Silence and blank frames have no marks, and count for neither
// side's coverage: two files that share only those are unrelated, and padding does not hide a copy.
type timeline struct {
	// seconds is the length of the whole recording.
	seconds float64
	// Stretch i of content lasts from starts[i] to ends[i], and has before[i] seconds of content before it.
	starts, ends, before []float64
}

// add notes content, which begins no earlier than that of the call before.
func (t *timeline) add(from, to float64) {
	t.seconds = max(t.seconds, to)
	last := len(t.ends) - 1
	if last >= 0 && from <= t.ends[last] {
		t.ends[last] = max(t.ends[last], to)
		return
	}
	t.before = append(t.before, t.content())
	t.starts = append(t.starts, from)
	t.ends = append(t.ends, to)
}

// start and end are those of the content.
func (t *timeline) start() float64 {
	if len(t.starts) == 0 {
		return 0
	}
	return t.starts[0]
}

func (t *timeline) end() float64 {
	if len(t.ends) == 0 {
		return 0
	}
	return t.ends[len(t.ends)-1]
}

// content is the seconds of content in all.
func (t *timeline) content() float64 { return t.contentBefore(math.Inf(1)) }

func (t *timeline) contentBefore(seconds float64) float64 {
	begun, _ := slices.BinarySearch(t.starts, seconds)
	if begun == 0 {
		return 0
	}
	return t.before[begun-1] + min(seconds, t.ends[begun-1]) - t.starts[begun-1]
}

func (t *timeline) contentBetween(from, to float64) float64 {
	return t.contentBefore(to) - t.contentBefore(from)
}

// coverage is the share of the content that is in some of the stretches, each a start and an end.
func (t *timeline) coverage(stretches [][2]float64) float64 {
	slices.SortFunc(stretches, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	var covered, reached float64
	for _, s := range stretches {
		if s[1] > reached {
			covered += t.contentBetween(max(s[0], reached), s[1])
			reached = s[1]
		}
	}
	return min(1, covered/max(t.content(), 1.0/fingerprint.TicksPerSecond))
}

const (
	// copyCoverage is the coverage above which most of a side is in the other.
	copyCoverage = 0.5
	// edgeSeconds is how near the start or the end of a recording a run must come to be taken to reach it.
	edgeSeconds = 1
)

// evidenceInTime returns the evidence of some runs, the heaviest first, in which a number of marks agree.
// The relation is Edited or Shares: whether a copy is the same is for its medium to say.
func evidenceInTime(runs []timeRun, query, stored *timeline, marks int) fingerprint.Evidence {
	if len(runs) == 0 {
		return fingerprint.Evidence{Distance: fingerprint.UnrelatedDistance}
	}
	e := fingerprint.Evidence{Relation: fingerprint.Shares, Marks: marks}
	var inQuery, inStored [][2]float64
	for _, run := range runs {
		s := run.segment(query, stored)
		e.Segments = append(e.Segments, s)
		inQuery = append(inQuery, [2]float64{s.QueryStart, s.QueryEnd})
		inStored = append(inStored, [2]float64{s.Start, s.End})
	}
	e.Strongest = e.Segments[0]
	slices.SortStableFunc(e.Segments, fingerprint.CompareSegments)
	e.QueryCoverage = query.coverage(inQuery)
	e.Coverage = stored.coverage(inStored)
	if max(e.Coverage, e.QueryCoverage) > copyCoverage {
		e.Relation = fingerprint.Edited
	}
	e.Distance = fingerprint.DistanceOf(e.Relation, marks)
	return e
}

// segment is a run as users see it, in whole ticks.
func (r timeRun) segment(query, stored *timeline) fingerprint.Segment {
	// These are the times of the query between which both recordings exist.
	earliest := max(0, -r.line.offset/r.line.rate)
	latest := min(query.seconds, (stored.seconds-r.line.offset)/r.line.rate)
	from, to := r.from, r.to
	if from < earliest+edgeSeconds {
		from = earliest
	}
	if to > latest-edgeSeconds {
		to = latest
	}
	round := func(seconds float64) float64 {
		return max(0, math.Round(seconds*fingerprint.TicksPerSecond)/fingerprint.TicksPerSecond)
	}
	return fingerprint.Segment{
		Start: round(r.line.at(from)), End: round(r.line.at(to)), QueryStart: round(from), QueryEnd: round(to),
	}
}
