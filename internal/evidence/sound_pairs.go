package evidence

import (
	"math"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/peaks"
)

const (
	// A vote has room for sampledPerMark matches for each mark of the two sounds, and leastSampled for the shortest.
	sampledPerMark, leastSampled = 4, 20_000
	// Lines have a like budget of matches to read. The aligner's own counts seconds, into which a contrived
	// query could crowd any number of marks.
	readPerMark, leastRead = 50, 2_000_000
	// toneWeight is that of each end of a steady tone's mark. It says less than a peak.
	toneWeight = 0.75
)

// soundPairs is the [timePairs] of a query and one stored sound.
type soundPairs struct {
	query *soundQuery
	// places are those of the stored marks whose words the query has, in order of word and then of time.
	places []soundPlace
	// matches are in order of the query's marks, and so of time.
	matches []soundMatch
	// repeats is how many of a word's places a vote reads.
	repeats int32
	// read counts the matches that have been read along lines, which stops at the budget.
	read, budget int
}

type soundPlace struct {
	time        uint32
	span, pitch uint8
}

// soundMatch says that a mark of the query gives one of its words, which the stored sound has at places[from:to].
type soundMatch struct{ mark, word, from, to int32 }

func newSoundPairs(q *soundQuery, stored fingerprint.Fingerprint) *soundPairs {
	var hits []uint64 // each the place of a word, above the number of a stored mark
	for i := range stored.Len() {
		if word, ok := q.placeOf(stored.Word(i)); ok {
			hits = append(hits, uint64(word)<<32|uint64(i))
		}
	}
	slices.Sort(hits)

	p := &soundPairs{query: q, places: make([]soundPlace, len(hits))}
	reader, from := stored.Reader(), 0
	for i, hit := range hits {
		m := reader.Mark(int(uint32(hit)))
		p.places[i] = soundPlace{time: m.Time, span: m.Span, pitch: m.Pitch}
		if word := hit >> 32; i+1 == len(hits) || hits[i+1]>>32 != word {
			for _, mark := range q.sourcesOf(int(word)) {
				p.matches = append(p.matches, soundMatch{mark, int32(word), int32(from), int32(i + 1)})
			}
			from = i + 1
		}
	}
	slices.SortStableFunc(p.matches, func(a, b soundMatch) int { return int(a.mark - b.mark) })

	p.budget = leastRead + readPerMark*(len(q.marks)+stored.Len())
	room := leastSampled + sampledPerMark*(len(q.marks)+stored.Len())
	p.repeats = int32(len(hits))
	for p.repeats > 1 && p.sampled() > room {
		p.repeats /= 2
	}
	return p
}

// sampled is how many places a vote over the whole query would read.
func (p *soundPairs) sampled() (count int) {
	for _, match := range p.matches {
		count += int(min(match.to-match.from, p.repeats))
	}
	return count
}

// between returns the matches of the marks that begin in a range of the query's time.
func (p *soundPairs) between(from, to float64) []soundMatch {
	firstAt := func(seconds float64) int {
		return sort.Search(len(p.matches), func(i int) bool {
			return secondsOf(p.query.marks[p.matches[i].mark].Time) >= seconds
		})
	}
	return p.matches[firstAt(from):firstAt(to)]
}

// ends returns the pairs of the first peaks of two marks, and of their last.
func (p *soundPairs) ends(m *fingerprint.Mark, place soundPlace) (first, last timePair) {
	first = timePair{query: secondsOf(m.Time), stored: secondsOf(place.time), weight: 1}
	if !p.query.private {
		first.shift = float32(place.pitch) - float32(m.Pitch)
	}
	last = first
	last.query = secondsOf(m.Time + uint32(m.Span))
	last.stored = secondsOf(place.time + uint32(place.span))
	return first, last
}

func (p *soundPairs) sample(dst []timePair, from, to float64) []timePair {
	for _, match := range p.between(from, to) {
		m := &p.query.marks[match.mark]
		if peaks.ShapeOf(m.Word) == peaks.Brief {
			continue
		}
		for _, place := range p.places[match.from:min(match.to, match.from+p.repeats)] {
			first, last := p.ends(m, place)
			dst = append(dst, first, last)
		}
	}
	return dst
}

func (p *soundPairs) along(dst []timePair, line timeLine, from, to float64) []timePair {
	if p.read > p.budget {
		return dst
	}
	matches := p.between(from, to)
	p.read += len(matches)
	for _, match := range matches {
		m := &p.query.marks[match.mark]
		if peaks.ShapeOf(m.Word) == peaks.Brief {
			continue
		}
		place, ok := p.placeOnLine(match, line)
		if !ok {
			continue
		}
		first, last := p.ends(m, place)
		if peaks.ShapeOf(m.Word) == peaks.Tone {
			// A tone has no moment of its own, so it agrees with the line and does not move it.
			first = timePair{query: first.query, stored: line.at(first.query), weight: toneWeight}
			last = timePair{query: last.query, stored: line.at(last.query), weight: toneWeight}
		}
		dst = append(dst, first, last)
	}
	return dst
}

// placeOnLine returns the place of a match that lies on a line at both its ends.
func (p *soundPairs) placeOnLine(match soundMatch, line timeLine) (place soundPlace, ok bool) {
	m := &p.query.marks[match.mark]
	isTone := peaks.ShapeOf(m.Word) == peaks.Tone
	reach := soundRules.tolerance
	if isTone {
		reach = secondsOf(peaks.ToneTicks)
	}
	expected := line.at(secondsOf(m.Time))
	places := p.places[match.from:match.to]
	earliest := 0
	if len(places) > 1 {
		earliest = sort.Search(len(places), func(i int) bool { return secondsOf(places[i].time) >= expected-reach })
	}
	// Even a contrived sound gets only a few tries.
	const tries = 4
	for _, place := range places[earliest:min(earliest+tries, len(places))] {
		if math.Abs(secondsOf(place.time)-expected) > reach {
			break
		}
		first, last := p.ends(m, place)
		if isTone || soundRules.fits(first, line) && soundRules.fits(last, line) {
			return place, true
		}
	}
	return soundPlace{}, false
}
