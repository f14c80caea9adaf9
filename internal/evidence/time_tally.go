package evidence

import (
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

const (
	// A cell of a [timeTally] is cellQuerySeconds of the query, and cellOffsetSeconds of the offset between the
	// two sides. That has room for the whole seconds of postings, and for some drift from a change of speed.
	cellQuerySeconds, cellOffsetSeconds = 20, 3
	// recordingPatience is how many candidates that are not copies end a search. Each takes as long to
	// compare as thousands of postings take to count, and a copy's votes put it well ahead of chance.
	recordingPatience = 12
)

// timeTally counts votes for recordings. By chance alone an hour holds more of a query's words than a true
// excerpt does, so votes count only where enough of them agree on an offset.
type timeTally struct {
	votes []timeVote
	// cells has the weights of the votes that are no longer in the list, which has room for mostVotes.
	cells map[timeCell]int
}

// mostVotes is reached only by very long or repetitive recordings.
const mostVotes = 1 << 20

type timeVote struct {
	timeCell
	weight uint8
}

type timeCell struct {
	key uint64
	// place has the cell's query time in its low bits, and its offset above them.
	place uint32
}

// vote counts postings of a word that the query has at a time in ticks.
func (t *timeTally) vote(postings []Posting, queryTime uint32, weight uint8) {
	const queryBits = 12 // 22 hours, past which cells are shared
	querySecond := queryTime / fingerprint.TicksPerSecond
	query := querySecond / cellQuerySeconds % (1 << queryBits)
	for _, p := range postings {
		offset := (p.Second + fingerprint.MaxTicks/fingerprint.TicksPerSecond - querySecond) / cellOffsetSeconds
		t.votes = append(t.votes, timeVote{timeCell{p.Key, offset<<queryBits | query}, weight})
	}
	if len(t.votes) > mostVotes {
		t.countVotes()
	}
}

func (t *timeTally) countVotes() {
	if t.cells == nil {
		t.cells = map[timeCell]int{}
	}
	for _, v := range t.votes {
		t.cells[v.timeCell] += int(v.weight)
	}
	t.votes = t.votes[:0]
}

// dropLoneVotes drops most of the votes whose cell has less than the given weight. A count in which
// cells may collide does that much more quickly than a map.
func (t *timeTally) dropLoneVotes(least int) {
	size := bits.Len(uint(len(t.votes))) + 2
	rough := make([]uint8, 1<<size)
	countOf := func(c timeCell) *uint8 {
		const multiplier = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
		return &rough[(c.key*multiplier+uint64(c.place))*multiplier>>(64-size)]
	}
	for _, v := range t.votes {
		count := countOf(v.timeCell)
		*count = uint8(min(int(*count)+int(v.weight), least))
	}
	t.votes = slices.DeleteFunc(t.votes, func(v timeVote) bool { return int(*countOf(v.timeCell)) < least })
}

// leaders returns the items that have a cell of at least the given weight. An item's promise is the sum of
// those cells' squares, so that one true excerpt outweighs the many cells that just qualify by chance.
func (t *timeTally) leaders(least int) (candidates []candidate) {
	if t.cells == nil {
		t.dropLoneVotes(least)
	}
	t.countVotes()

	promises := map[uint64]int{}
	for cell, weight := range t.cells {
		if weight >= least {
			excess := min(weight-least+1, 1<<10)
			promises[cell.key] += excess * excess
		}
	}
	for key, promise := range promises {
		candidates = append(candidates, candidate{key: key, promise: promise})
	}
	return candidates
}
