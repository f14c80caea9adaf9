package evidence

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/fingerprint"
)

var (
	// A query's frames share out shortlists of this many stored frames, within limits for each.
	shortlisted                         = int(knob("VLIST", 480))
	shortestShortlist, longestShortlist = 4, 32
	driftCost, driftMiss                = knob("VDC", 0.9), knob("VDM", 0.025)
	sharpness, meritBonus               = knob("VSHARP", 3), knob("VBONUS", 20)
)

// videoPairs is the [timePairs] of two videos. A pair is two frames that align. To align all would take the square
// of the length, so each of the query's frames has a shortlist of stored ones, with which it shares rare words.
type videoPairs struct {
	query         *videoQuery
	shown, stored frameReader
	shownMiddle   vector
	// hits has the stored marks whose words are probes, in order of probe and then of time.
	hits []videoHit
	// hitsOf has the ranges of hits for each of the query's marks that has any.
	hitsOf map[int32][][2]int32

	aligner frameAligner
	// compared holds nil for frames that do not align.
	compared map[[2]int32]*framePair
	// budget is how many more pairs may be compared that are in no shortlist.
	budget     int
	shortlists map[int]*shortlist
	votes      []frameVotes
}

// videoHit is a stored mark whose word is a probe.
type videoHit struct{ probe, mark int32 }

// shortlist has the stored frames that align with one of the query's.
type shortlist struct {
	pairs []*framePair
	// best is their highest score.
	best float64
}

type frameVotes struct {
	count  int32
	weight float32
}

func newVideoPairs(q *videoQuery, stored fingerprint.Fingerprint, hits []videoHit) *videoPairs {
	storedReel := newReel(stored)
	p := &videoPairs{
		query: q, shown: frameReader{reel: &q.reel}, stored: frameReader{reel: &storedReel},
		hits: hits, hitsOf: map[int32][][2]int32{},
		aligner:  frameAligner{private: q.private, last: transform{xx: 1, yy: 1}},
		compared: map[[2]int32]*framePair{}, shortlists: map[int]*shortlist{},
		budget: 2000 + 4*q.length + storedReel.length/2,
		votes:  make([]frameVotes, storedReel.length),
	}
	p.shownMiddle = p.shown.frame(0).middle()
	for first, end := 0, 0; first < len(hits); first = end {
		for end < len(hits) && hits[end].probe == hits[first].probe {
			end++
		}
		for _, mark := range q.sourcesOf(int(hits[first].probe)) {
			p.hitsOf[mark] = append(p.hitsOf[mark], [2]int32{int32(first), int32(end)})
		}
	}
	return p
}

func (p *videoPairs) compare(query, stored int) *framePair {
	key := [2]int32{int32(query), int32(stored)}
	found, known := p.compared[key]
	if !known {
		found = p.aligner.compare(p.shown.frame(query), p.stored.frame(stored))
		p.compared[key] = found
	}
	return found
}

func (p *videoPairs) shortlistOf(query int) *shortlist {
	if list, ok := p.shortlists[query]; ok {
		return list
	}
	list := &shortlist{}
	for _, stored := range p.nominees(query) {
		if found := p.compare(query, stored); found != nil {
			list.pairs = append(list.pairs, found)
			list.best = max(list.best, found.score)
		}
	}
	p.shortlists[query] = list
	return list
}

// nominees returns the stored frames that share most with one of the query's. A word counts for less
// the more of the video it is in, so that what moves outweighs a backdrop.
func (p *videoPairs) nominees(query int) (frames []int) {
	const leastHits, leastShare = 2, 0.2
	frameCount := max(1, int(p.query.timeline.content()*fingerprint.TicksPerSecond)/p.shown.step)
	most := min(max(shortlisted/frameCount, shortestShortlist), longestShortlist)
	now := p.shown.secondsAt(query)
	for _, mark := range p.shown.frame(query).numbers {
		for _, span := range p.hitsOf[mark] {
			hits := p.hits[span[0]:span[1]]
			for _, hit := range p.nearest(hits, now, 2*most) {
				first, end := p.stored.framesOf(p.stored.marks.Mark(int(hit.mark)))
				weight := 1 / float32(len(hits)*max(1, end-first))
				for stored := first; stored < end; stored++ {
					if p.votes[stored].count == 0 {
						frames = append(frames, stored)
					}
					p.votes[stored].count++
					p.votes[stored].weight += weight
				}
			}
		}
	}
	slices.SortFunc(frames, func(a, b int) int {
		if order := cmp.Compare(p.votes[b].weight, p.votes[a].weight); order != 0 {
			return order
		}
		return a - b
	})
	var chosen []int
	for _, stored := range frames {
		votes := p.votes[stored]
		if len(chosen) < most && votes.count >= leastHits && (len(chosen) == 0 || votes.weight >= leastShare*p.votes[chosen[0]].weight) {
			chosen = append(chosen, stored)
		}
	}
	for _, stored := range frames {
		p.votes[stored] = frameVotes{}
	}
	return chosen
}

// nearest returns at most n of one word's hits: those round a time, where a whole copy has its own.
func (p *videoPairs) nearest(hits []videoHit, seconds float64, n int) []videoHit {
	if len(hits) <= n {
		return hits
	}
	after := sort.Search(len(hits), func(i int) bool { return secondsOf(p.stored.marks.Time(int(hits[i].mark))) > seconds })
	first := min(max(after-n/2, 0), len(hits)-n)
	return hits[first : first+n]
}

// merit is 1 for the best match of a query's frame, and falls steeply for worse ones. In a scene that changes
// little every frame aligns with every other, and only this tells the right moment.
func (p *videoPairs) merit(found *framePair) float64 {
	share := min(1, found.score/p.shortlistOf(found.query).best)
	return math.Pow(share, sharpness)
}

func (p *videoPairs) timePair(found *framePair, weight float64) timePair {
	return timePair{
		query: p.shown.secondsAt(found.query), stored: p.stored.secondsAt(found.stored),
		weight: float32(weight * found.confidence),
	}
}

func (p *videoPairs) sample(dst []timePair, from, to float64) []timePair {
	share := float64(p.shown.step) / ticksPerKey
	for query := p.shown.frameFrom(from); query < p.shown.frameFrom(to); query++ {
		for _, found := range p.shortlistOf(query).pairs {
			dst = append(dst, p.timePair(found, share*p.merit(found)))
		}
	}
	return dst
}

// contextSeconds is how far to either side of a frame its neighbours on a line help to judge it.
const contextSeconds = 2

func (p *videoPairs) along(dst []timePair, line timeLine, from, to float64) []timePair {
	pairs := p.onLine(line, from-contextSeconds, to+contextSeconds)
	first, end := p.stored.frameFrom(line.at(from)), p.stored.frameFrom(line.at(to))
	// A faster line passes more stored frames, which makes it no likelier. And most copies keep their speed.
	likelihood := videoRules.likelihood(line.rate) / line.rate
	for i, found := range pairs {
		if found.stored < first || found.stored >= end || found.isConfined() {
			continue
		}
		const reach = int(contextSeconds / keySeconds)
		var context agreement
		var drift float64
		var most int32
		for _, near := range pairs[max(0, i-reach):min(len(pairs), i+reach+1)] {
			if max(near.stored-found.stored, found.stored-near.stored) <= reach {
				context.add(&near.agreement)
				most = max(most, near.agreed())
				drift += near.transform.apply(p.shownMiddle).minus(found.transform.apply(p.shownMiddle)).squared()
			}
		}
		if 5*found.agreed() >= most && context.isWholePicture() && !context.isOtherAction() {
			// An edit frames every moment alike. On a wrong line through a pan, the framing drifts.
			steadiness := 1 - driftCost + driftCost/(1+drift/float64(context.frames)/(driftMiss*driftMiss))
			onLine := p.timePair(found, min(1, 1/line.rate))
			onLine.bonus = float32(meritBonus * found.confidence * likelihood * steadiness * p.merit(found))
			dst = append(dst, onLine)
		}
	}
	return dst
}

// onLine returns, for each stored frame on a stretch of a line, its best alignment with the query's frames there.
func (p *videoPairs) onLine(line timeLine, from, to float64) (pairs []*framePair) {
	for stored := p.stored.frameFrom(line.at(from)); stored < p.stored.frameFrom(line.at(to)); stored++ {
		now := (p.stored.secondsAt(stored) - line.offset) / line.rate
		var best *framePair
		for query := p.shown.frameFrom(now - keySeconds/2); query < p.shown.frameFrom(now+keySeconds/2); query++ {
			if _, known := p.compared[[2]int32{int32(query), int32(stored)}]; !known {
				if p.budget <= 0 {
					continue
				}
				p.budget--
			}
			if found := p.compare(query, stored); found != nil && (best == nil || found.score > best.score) {
				best = found
			}
		}
		if best != nil {
			pairs = append(pairs, best)
		}
	}
	return pairs
}
