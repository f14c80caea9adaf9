package evidence

import (
	"cmp"
	"context"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

const (
	// rareWord is the most postings of a word that adds rareBonus to its items' promise. Thus the picture
	// inside a screenshot is compared before the many that have only its frame.
	rareWord, rareBonus = 8, 8
	// Keys below denseKeys, which most back ends give, are counted in a slice.
	denseKeys = 1 << 22
)

// pictureTally gives an item a vote for each probe that it holds.
type pictureTally struct {
	dense  []uint16
	sparse map[uint64]uint16
	// enough lists the items that have leastVotes.
	enough []uint64
	// counts has the number of postings of each probe, and rare has those seen while that was small.
	counts []int32
	rare   []rarePosting
}

type rarePosting struct {
	key   uint64
	probe int
}

func (q *pictureQuery) newTally() tally {
	return &pictureTally{sparse: map[uint64]uint16{}, counts: make([]int32, len(q.words))}
}

func (t *pictureTally) add(probe int, postings []Posting) {
	t.counts[probe] += int32(len(postings))
	for _, p := range postings {
		if t.vote(p.Key) == leastVotes {
			t.enough = append(t.enough, p.Key)
		}
		if t.counts[probe] <= rareWord {
			t.rare = append(t.rare, rarePosting{p.Key, probe})
		}
	}
}

// vote returns the item's votes so far.
func (t *pictureTally) vote(key uint64) uint16 {
	if key >= uint64(len(t.dense)) {
		if key >= denseKeys || !t.isWorthGrowing(key) {
			t.sparse[key]++
			return t.sparse[key]
		}
		t.growTo(key)
	}
	t.dense[key]++
	return t.dense[key]
}

// isWorthGrowing reports whether clearing a slice would cost less than the map has so far.
func (t *pictureTally) isWorthGrowing(key uint64) bool {
	return key < 512*uint64(len(t.sparse)+1) || key < 2*uint64(len(t.dense))
}

func (t *pictureTally) growTo(key uint64) {
	grown := make([]uint16, min(denseKeys, 2*(key+1)))
	copy(grown, t.dense)
	t.dense = grown
	for key, votes := range t.sparse {
		if key < uint64(len(t.dense)) {
			t.dense[key] = votes
			delete(t.sparse, key)
		}
	}
}

func (t *pictureTally) votesOf(key uint64) int {
	if key < uint64(len(t.dense)) {
		return int(t.dense[key])
	}
	return int(t.sparse[key])
}

func (t *pictureTally) candidates() []candidate {
	bonuses := map[uint64]int{}
	for _, p := range t.rare {
		if t.counts[p.probe] <= rareWord && t.votesOf(p.key) >= leastVotes {
			bonuses[p.key] += rareBonus
		}
	}
	all := make([]candidate, len(t.enough))
	for i, key := range t.enough {
		votes := t.votesOf(key)
		all[i] = candidate{key, votes + bonuses[key], fingerprint.DistanceOf(fingerprint.Edited, votes)}
	}
	return all
}

func mostPromisingFirst(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.promise, a.promise), cmp.Compare(a.key, b.key))
}

// Likeliest returns the keys of up to count other items that are worth comparing with one that is in an index from
// [Build], the most promising first. Of each word it reads only about perWord postings, those of the items
// that were listed nearest to its own, so its time does not grow however many items have the same words.
func (ix Index) Likeliest(ctx context.Context, q *Query, own uint64, perWord, count int) ([]uint64, error) {
	votes := q.newTally()
	for _, t := range ix.tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.lookUpNear(q.probes(), own, perWord, votes.add)
	}
	var best []candidate
	for _, c := range votes.candidates() {
		if c.key == own || len(best) == count && mostPromisingFirst(c, best[count-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, c, mostPromisingFirst)
		best = slices.Insert(best, at, c)
		best = best[:min(count, len(best))]
	}
	keys := make([]uint64, len(best))
	for i, c := range best {
		keys[i] = c.key
	}
	return keys, nil
}
