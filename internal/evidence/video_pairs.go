package evidence

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

// videoPairs is the [timePairs] of two videos. A pair is two frames that align.
type videoPairs struct {
	query                     *videoQuery
	queryFrames, storedFrames frameReader
	// storedTimeline is read only once some frames have aligned, as it takes a pass over every mark.
	storedTimeline *timeline
	queryMiddle    vector

	shortlister *shortlister
	shortlists  map[int]shortlist
	aligner     frameAligner
	// compared holds nil for frames that do not align.
	compared map[frameNumbers]*framePair
	// budget is how many more pairs may be compared that are on no shortlist.
	budget int
}

type frameNumbers struct{ query, stored int }

// shortlist has the stored frames that align with one of the query's.
type shortlist struct {
	pairs []*framePair
	// best is their highest score.
	best float64
}

func newVideoPairs(q *videoQuery, stored fingerprint.Fingerprint, hits []videoHit) *videoPairs {
	// The budget is in proportion to the lengths, so that a fixed camera does not cost their product.
	const leastPairs, pairsPerQueryFrame, storedFramesPerPair = 2000, 4, 2
	storedReel := newReel(stored)
	p := &videoPairs{
		query: q, queryFrames: frameReader{reel: &q.reel}, storedFrames: frameReader{reel: &storedReel},
		shortlister: newShortlister(q, &storedReel, hits), shortlists: map[int]shortlist{},
		aligner:  frameAligner{private: q.private, last: transform{xx: 1, yy: 1}},
		compared: map[frameNumbers]*framePair{},
		budget:   leastPairs + pairsPerQueryFrame*q.length + storedReel.length/storedFramesPerPair,
	}
	p.queryMiddle = p.queryFrames.frame(0).middle()
	return p
}

// compare returns nil if two frames do not align.
func (p *videoPairs) compare(query, stored int) *framePair {
	found, known := p.compared[frameNumbers{query, stored}]
	if !known {
		found = p.aligner.compare(p.queryFrames.frame(query), p.storedFrames.frame(stored))
		p.compared[frameNumbers{query, stored}] = found
	}
	return found
}

// compareWithinBudget also returns nil if the frames are new and the budget is spent.
func (p *videoPairs) compareWithinBudget(query, stored int) *framePair {
	found, known := p.compared[frameNumbers{query, stored}]
	if known || p.budget <= 0 {
		return found
	}
	p.budget--
	return p.compare(query, stored)
}

func (p *videoPairs) shortlistOf(query int) shortlist {
	list, known := p.shortlists[query]
	if known || !p.shortlister.hasHope(query) {
		return list
	}
	for _, stored := range p.shortlister.shortlist(p.queryFrames.frame(query)) {
		if found := p.compare(query, stored); found != nil {
			list.pairs = append(list.pairs, found)
			list.best = max(list.best, found.score)
		}
	}
	p.shortlists[query] = list
	return list
}

func (p *videoPairs) anyAlign() bool {
	for query := range p.queryFrames.length {
		if len(p.shortlistOf(query).pairs) > 0 {
			return true
		}
	}
	return false
}

// merit is 1 for the best match of a query's frame, and falls steeply for worse ones. In a scene that changes
// little every frame aligns with every other, and only this tells the right moment.
func (p *videoPairs) merit(found *framePair) float64 {
	share := found.score / max(found.score, p.shortlistOf(found.query).best)
	return share * share * share
}

func (p *videoPairs) timePair(found *framePair, weight, bonus float64) timePair {
	return timePair{
		query: p.queryFrames.secondsAt(found.query), stored: p.storedFrames.secondsAt(found.stored),
		weight: float32(weight * found.confidence), bonus: float32(bonus * found.confidence),
	}
}

func (p *videoPairs) sample(dst []timePair, from, to float64) []timePair {
	// A second has the same weight whether or not the query has frames between its key frames.
	share := float64(p.queryFrames.step) / ticksPerKey
	for query := p.queryFrames.frameFrom(from); query < p.queryFrames.frameFrom(to); query++ {
		for _, found := range p.shortlistOf(query).pairs {
			dst = append(dst, p.timePair(found, share*p.merit(found), 0))
		}
	}
	return dst
}

const (
	// contextFrames is how many frames to either side of one on a line help to judge it.
	contextFrames = 4
	// mostBonus is so much more than a frame's own weight that, of lines that all align, the best one wins.
	mostBonus = 20
)

func (p *videoPairs) along(dst []timePair, line timeLine, from, to float64) []timePair {
	const margin = contextFrames * keySeconds
	pairs := p.onLine(line, from-margin, to+margin)
	first, end := p.storedFrames.frameFrom(line.at(from)), p.storedFrames.frameFrom(line.at(to))
	// A faster line passes more stored frames, which makes it no likelier.
	weight := min(1, 1/line.rate)
	bonus := mostBonus * videoRules.likelihood(line.rate) / line.rate
	for i, found := range pairs {
		context := contextOf(pairs, i)
		isAsked := first <= found.stored && found.stored < end
		if isAsked && found.isCopiedAmong(context) && !p.wanders(found, context) {
			dst = append(dst, p.timePair(found, weight, bonus*p.steadiness(found, context)*p.merit(found)))
		}
	}
	return dst
}

// contextOf returns one of the pairs on a line with its neighbours.
func contextOf(pairs []*framePair, i int) []*framePair {
	first, end := i, i+1
	for first > 0 && pairs[i].stored-pairs[first-1].stored <= contextFrames {
		first--
	}
	for end < len(pairs) && pairs[end].stored-pairs[i].stored <= contextFrames {
		end++
	}
	return pairs[first:end]
}

// isCopiedAmong reports whether a pair of frames shows the same thing, and not only the same logo or backdrop.
// One frame has too few marks to tell.
func (found *framePair) isCopiedAmong(context []*framePair) bool {
	// Past the end of a copied stretch a logo still agrees, but with far fewer marks.
	const leastShare = 0.2
	for _, near := range context {
		if float64(found.agreed()) < leastShare*float64(near.agreed()) {
			return false
		}
	}
	all := agreementOf(context)
	return !found.isConfined() && all.isWholePicture() && !all.isOtherAction()
}

func agreementOf(pairs []*framePair) (all agreement) {
	for _, found := range pairs {
		all.add(&found.agreement)
	}
	return all
}

// wanders reports whether a frame of little variety is framed unlike most of its neighbours. Then it is
// only a like shape that takes another path.
func (p *videoPairs) wanders(found *framePair, context []*framePair) bool {
	const ampleVariety, farthest = 20, 0.08
	var nearby quorum
	for _, near := range context {
		nearby.note(p.drift(found, near) <= farthest*farthest)
	}
	return len(found.variety) < ampleVariety && nearby.share() < 0.5
}

// drift is the square of the distance between the places at which two pairs put the query's middle.
func (p *videoPairs) drift(a, b *framePair) float64 {
	return a.transform.apply(p.queryMiddle).minus(b.transform.apply(p.queryMiddle)).squared()
}

// steadiness is 1 if a pair is framed as its neighbours are, which an edit does to every moment.
// On a wrong line through a pan the framing drifts. It does so too in a copy that was filmed by hand.
func (p *videoPairs) steadiness(found *framePair, context []*framePair) float64 {
	const least, halfway = 0.1, 0.025
	var drift float64
	for _, near := range context {
		drift += p.drift(found, near)
	}
	return least + (1-least)*closeness(drift/float64(len(context)), halfway)
}

// onLine returns, for each stored frame on a stretch of a line, its best alignment with the query's frames there.
func (p *videoPairs) onLine(line timeLine, from, to float64) (pairs []*framePair) {
	for stored := p.storedFrames.frameFrom(line.at(from)); stored < p.storedFrames.frameFrom(line.at(to)); stored++ {
		if found := p.bestNear((p.storedFrames.secondsAt(stored)-line.offset)/line.rate, stored); found != nil {
			pairs = append(pairs, found)
		}
	}
	return pairs
}

// bestNear aligns a stored frame with the query's frames round a time. Of two that are about as good it
// takes the nearer. Otherwise a line would creep away through a still scene.
func (p *videoPairs) bestNear(seconds float64, stored int) (best *framePair) {
	const costOfSecond = 0.4
	var highest float64
	first, end := p.queryFrames.frameFrom(seconds-keySeconds/2), p.queryFrames.frameFrom(seconds+keySeconds/2)
	for query := first; query < end; query++ {
		found := p.compareWithinBudget(query, stored)
		if found == nil {
			continue
		}
		if score := found.score * (1 - costOfSecond*math.Abs(p.queryFrames.secondsAt(query)-seconds)); score > highest {
			highest = score
			best = found
		}
	}
	return best
}
