package track

import (
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

const (
	// storedPerKey marks for each key frame keep an hour within 3.5 MB.
	storedPerKey = 41
	// leastStored is the allowance of a video so brief that it is more like a picture.
	leastStored = 4 * storedPerKey
	// longestGap is the most looks from one sighting of a detail to the next.
	longestGap = 4
	// BriefSpan is the longest Span of a mark that may be of something that moves.
	BriefSpan = 3
)

const (
	// A detail has stayed if it is within these steps, and bits of its word, of where it was first seen.
	stayPositions, stayBits = 4, 5
	// deepestStill is how far down a frame's marks those that stay are stored.
	deepestStill = 100
)

// trail is one detail, for as long as it stays.
type trail struct {
	// Mark is its first sighting.
	fingerprint.Mark
	first, last int // looks
	// rank is its best place among the marks of a frame.
	rank int
	// moved says that the pixels round it had just changed when it was first seen.
	moved  bool
	stored bool
	// The sums are over its sightings. ones counts those in which each bit of the word was set.
	sightings, sumX, sumY int
	ones                  [detect.WordBits]uint8
}

func (t *trail) see(m fingerprint.Mark, look, rank int) {
	t.last = look
	t.rank = min(t.rank, rank)
	t.sightings++
	t.sumX += int(m.X)
	t.sumY += int(m.Y)
	for bit := range t.ones {
		t.ones[bit] += uint8(m.Word >> bit & 1)
	}
}

// mark is the average of the sightings, which has less noise than any one, and favours no moment.
func (t *trail) mark() fingerprint.Mark {
	m := t.Mark
	m.X = uint16((t.sumX + t.sightings/2) / t.sightings)
	m.Y = uint16((t.sumY + t.sightings/2) / t.sightings)
	for bit, ones := range t.ones {
		if 2*int(ones) > t.sightings {
			m.Word |= 1 << bit
		} else if 2*int(ones) < t.sightings {
			m.Word &^= 1 << bit
		}
	}
	m.Time = uint32(t.first * TicksPerLook)
	m.Span = uint8(t.last - t.first)
	m.Spare = !t.stored
	return m
}

// block gathers the trails of LooksPerBlock looks.
type block struct {
	trails []trail
	// open numbers the trails that may go on.
	open []int
	keys []keyFrame
}

type keyFrame struct {
	// trails numbers those that were seen in it and may be stored, the best first.
	trails []int
	// lasting is how many of them last.
	lasting int
}

// add takes the marks of one look, the best first.
func (b *block) add(look int, marks []fingerprint.Mark, moved func(fingerprint.Mark) bool) {
	var key keyFrame
	known := len(b.trails)
	for rank, m := range marks {
		number, found := b.trailOf(m, look)
		if !found {
			number = len(b.trails)
			b.trails = append(b.trails, trail{Mark: m, first: look, rank: rank, moved: moved(m)})
		}
		b.trails[number].see(m, look, rank)
		if !m.Spare {
			key.trails = append(key.trails, number)
		}
	}
	if isKey(look) {
		b.keys = append(b.keys, key)
	}

	open := b.open[:0]
	for _, number := range b.open {
		if look-b.trails[number].last < longestGap {
			open = append(open, number)
		}
	}
	for number := known; number < len(b.trails); number++ {
		open = append(open, number)
	}
	b.open = open
}

// trailOf returns the open trail that a mark continues.
func (b *block) trailOf(m fingerprint.Mark, look int) (number int, found bool) {
	for _, number := range b.open {
		if t := &b.trails[number]; t.last < look && isSameDetail(t.Mark, m, 1) {
			return number, true
		}
	}
	return 0, false
}

// isSameDetail allows some times the usual change of word and position.
func isSameDetail(a, b fingerprint.Mark, leeway int) bool {
	const staySizes = 2
	return within(int(a.X), int(b.X), leeway*stayPositions) && within(int(a.Y), int(b.Y), leeway*stayPositions) &&
		bits.OnesCount32(a.Word^b.Word) <= leeway*stayBits && within(int(a.Size), int(b.Size), staySizes)
}

func (t *trail) isLasting() bool { return t.last-t.first > BriefSpan }

// findMoving sets Moving in the trails that are brief and came with a change of pixels, unless they
// are only glimpses of a lasting detail that something passed before.
func (b *block) findMoving() {
	var lasting []fingerprint.Mark
	for i := range b.trails {
		if t := &b.trails[i]; t.isLasting() {
			lasting = append(lasting, t.Mark)
		}
	}
	for i := range b.trails {
		t := &b.trails[i]
		isGlimpseOf := func(m fingerprint.Mark) bool { return isSameDetail(t.Mark, m, 2) }
		t.Moving = t.moved && !t.isLasting() && !slices.ContainsFunc(lasting, isGlimpseOf)
	}
}

func within(a, b, steps int) bool { return a-b <= steps && b-a <= steps }

// chooseStored spends the block's allowance on the best trail of every key frame, then on the
// second best of each, and so on.
func (b *block) chooseStored(wholeVideo bool) {
	allowance := storedPerKey * len(b.keys)
	if wholeVideo {
		allowance = max(allowance, leastStored)
	}
	deepest := 0
	for i, key := range b.keys {
		b.keys[i].lasting = b.lastingIn(key)
		deepest = max(deepest, len(key.trails))
	}
	for rank := range deepest {
		for _, key := range b.keys {
			if rank >= len(key.trails) || allowance == 0 {
				continue
			}
			t := &b.trails[key.trails[rank]]
			if !t.stored && t.isWorthStoring(key, rank) {
				t.stored = true
				allowance--
			}
		}
	}
}

func (t *trail) isWorthStoring(key keyFrame, rank int) bool {
	if t.isLasting() {
		return rank < deepestStill || t.moved
	}
	// A detail that comes and goes while its pixels stay the same is noise.
	// A frame that has little else, as a dark one may, needs it all the same.
	return t.moved || rank < leastStored && key.lasting < storedPerKey/2
}

func (b *block) lastingIn(key keyFrame) (count int) {
	for _, number := range key.trails {
		if b.trails[number].isLasting() {
			count++
		}
	}
	return count
}
