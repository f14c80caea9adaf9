package evidence

import (
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

// leastVotes is how many of a stored picture's words must be among the probes.
const leastVotes = 4

// pictureQuery is the matcher of a picture.
type pictureQuery struct {
	picture
	private bool
	wordSet
	// variants has each probe in its high half, above the number of its mark and a bit for "mirrored".
	variants []uint64
}

func newPictureQuery(f fingerprint.Fingerprint) *pictureQuery {
	q := &pictureQuery{picture: pictureOf(f), private: f.Form() == fingerprint.Private}
	q.variants = make([]uint64, 0, 2*len(q.points)<<fingerprint.MaxWeakBits)
	for i, p := range q.points {
		eachVariant(p.Mark, func(word uint32) {
			q.variants = append(q.variants, uint64(word)<<32|uint64(i)<<1)
			q.variants = append(q.variants, uint64(word^detect.MirrorMask)<<32|uint64(i)<<1|1)
		})
	}
	sortByHighHalf(q.variants)
	words := make([]uint32, len(q.variants))
	for i, variant := range q.variants {
		words[i] = uint32(variant >> 32)
	}
	q.wordSet = newWordSet(slices.Compact(words))
	return q
}

// eachVariant visits the words that a copy most likely has for a picture's mark: its own, with any of
// its weak bits flipped. If it does not say which are weak, any one bit may be.
func eachVariant(m fingerprint.Mark, visit func(word uint32)) {
	visit(m.Word)
	for flips := m.Weak; flips != 0; flips = (flips - 1) & m.Weak {
		visit(m.Word ^ flips)
	}
	if m.Weak == 0 {
		for bit := range detect.WordBits {
			visit(m.Word ^ 1<<bit)
		}
	}
}

// sortByHighHalf is a stable radix sort. A comparison sort would take longer than the rest of a search.
func sortByHighHalf(values []uint64) {
	from, to := values, make([]uint64, len(values))
	for shift := 32; shift < 64; shift += 8 {
		var starts [257]int
		for _, v := range from {
			starts[v>>shift&255+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, v := range from {
			to[starts[v>>shift&255]] = v
			starts[v>>shift&255]++
		}
		from, to = to, from
	}
}

func (q *pictureQuery) probes() []uint32 { return q.words }

// pair is a mark of the query and a stored one, by their numbers.
type pair struct {
	query, stored uint16
	mirrored      bool
	// unlikeness is that of their words.
	unlikeness uint8
}

// unlikeness counts the bits in which a stored word differs from a query's: 2 for each, or 1 for a weak one.
func unlikeness(differing, weak uint32) int {
	return bits.OnesCount64(uint64(differing)<<32 | uint64(differing&^weak))
}

// mostHitsOfWord bounds the work on a picture that repeats one detail.
const mostHitsOfWord = 4

// hits returns the pairs whose stored word is one of the probes, and the number of such words.
func (q *pictureQuery) hits(stored fingerprint.Fingerprint) (hits []pair, votes int) {
	for i := range stored.Len() {
		word := stored.Word(i)
		if !q.mayHold(word) {
			continue
		}
		first, _ := slices.BinarySearch(q.variants, uint64(word)<<32)
		before := len(hits)
		for _, variant := range q.variants[first:min(first+mostHitsOfWord, len(q.variants))] {
			if uint32(variant>>32) == word {
				hits = append(hits, pair{query: uint16(variant) >> 1, stored: uint16(i), mirrored: variant&1 == 1})
			}
		}
		if len(hits) > before && (i == 0 || stored.Word(i-1) != word) {
			votes++
		}
	}
	return hits, votes
}

func (q *pictureQuery) compare(stored fingerprint.Fingerprint) fingerprint.Evidence {
	if stored.Kind() != fingerprint.Picture || stored.Form() == fingerprint.Private {
		return unrelated()
	}
	hits, votes := q.hits(stored)
	if votes < leastVotes {
		return unrelated()
	}
	// Most strangers' hits agree on no pose, which shows without unpacking their other marks.
	poses, marks := make([]pose, len(hits)), stored.Reader()
	for i, h := range hits {
		poses[i] = poseOf(q.points[h.query].Mark, marks.Mark(int(h.stored)), h.mirrored)
	}
	e := unrelated()
	if !q.private && anyPoseIsCommon(poses) {
		e = comparePlaces(&q.picture, stored, hits)
	} else if q.private {
		if p, agreeing := commonestPose(hits, poses); agreeing >= leastSeed {
			e = comparePrivately(&q.picture, stored, p)
		}
	}
	// A search knows the votes beforehand, so they give it a bound on the distance.
	e.Distance = fingerprint.DistanceOf(e.Relation, min(e.Marks, votes))
	return e
}

func anyPoseIsCommon(poses []pose) bool {
	return slices.ContainsFunc(poses, func(p pose) bool {
		agreeing := 0
		for _, other := range poses {
			agreeing += count(p.near(other, seedSizes, seedAngles))
		}
		return agreeing >= leastSeed
	})
}
