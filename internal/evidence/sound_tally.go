package evidence

import (
	"slices"

	"github.com/semblance/semblance/internal/peaks"
)

const (
	// A triplet gives one vote, and a word of any other shape rareWeight. A candidate needs leastSoundVotes in a cell.
	rareWeight, leastSoundVotes = 3, 6
	// votingRepeats is how many of the times at which a query has a word vote. A loop has thousands.
	votingRepeats = 4
)

func isTriplet(word uint32) bool { return peaks.ShapeOf(word) == peaks.Triplet }

// listedSoundWords returns those of one second's sorted words that an index lists. Triplets have fifty
// times the postings of quads, and quads find as much. So triplets are listed only where a sound is too
// sparse for anything else, and otherwise serve once an item is a candidate.
func listedSoundWords(words []uint32) []uint32 {
	if first := slices.IndexFunc(words, isTriplet); first > 0 {
		return words[:first]
	}
	return words
}

// chooseProbes picks the words to look up: all but the triplets with a weak bit flipped.
func (q *soundQuery) chooseProbes() {
	for i, word := range q.words {
		isOwn := func(mark int32) bool { return q.marks[mark].Word == word }
		if !isTriplet(word) || slices.ContainsFunc(q.sourcesOf(i), isOwn) {
			q.probeWords = append(q.probeWords, word)
			q.probePlaces = append(q.probePlaces, int32(i))
		}
	}
}

func (q *soundQuery) probes() []uint32 { return q.probeWords }

func (q *soundQuery) newTally() tally { return &soundTally{query: q} }

func (q *soundQuery) patience() int { return recordingPatience }

type soundTally struct {
	timeTally
	query *soundQuery
}

func (t *soundTally) add(probe int, postings []Posting) {
	weight := uint8(rareWeight)
	if isTriplet(t.query.probeWords[probe]) {
		weight = 1
	}
	sources := t.query.sourcesOf(int(t.query.probePlaces[probe]))
	for _, mark := range sources[:min(len(sources), votingRepeats)] {
		t.vote(postings, t.query.marks[mark].Time, weight)
	}
}

func (t *soundTally) candidates() []candidate { return t.leaders(leastSoundVotes) }
