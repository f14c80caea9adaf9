package evidence

import (
	"cmp"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/fingerprint"
)

const (
	// A query's frames share out this many places on shortlists, within limits for each.
	shortlistPlaces                     = 480
	shortestShortlist, longestShortlist = 4, 32
	// leastFrameHits is how many words two frames must share to be aligned.
	leastFrameHits = 2
)

// shortlister picks, for a frame of the query, the few stored frames that are worth aligning with it.
// To align them all would take the square of the length.
type shortlister struct {
	query, stored *reel
	// hitsOf has, for each of the query's marks, the hits of each of its probes that has any.
	hitsOf map[int32][][]videoHit
	// hopes counts the hits of each of the query's frames, up to leastFrameHits.
	hopes  []uint8
	length int
	votes  []frameVotes
}

// frameVotes is what a stored frame shares with one of the query's.
type frameVotes struct {
	hits   int32
	weight float32
}

func newShortlister(q *videoQuery, stored *reel, hits []videoHit) *shortlister {
	frames := max(1, int(q.timeline.content()*fingerprint.TicksPerSecond)/q.step)
	s := &shortlister{
		query: &q.reel, stored: stored, hitsOf: map[int32][][]videoHit{}, hopes: make([]uint8, q.length),
		length: min(max(shortlistPlaces/frames, shortestShortlist), longestShortlist),
		votes:  make([]frameVotes, stored.length),
	}
	for len(hits) > 0 {
		probe := hits[0].probe
		ofProbe := hits[:sort.Search(len(hits), func(i int) bool { return hits[i].probe > probe })]
		hits = hits[len(ofProbe):]
		for _, mark := range q.sourcesOf(int(probe)) {
			s.hitsOf[mark] = append(s.hitsOf[mark], ofProbe)
			first, end := q.framesOf(int(mark))
			for frame := first; frame < end; frame++ {
				s.hopes[frame] = uint8(min(int(s.hopes[frame])+len(ofProbe), leastFrameHits))
			}
		}
	}
	return s
}

// hasHope reports, without reading a frame of the query, whether it could have a shortlist.
func (s *shortlister) hasHope(query int) bool { return s.hopes[query] == leastFrameHits }

// shortlist returns the stored frames that share most with one of the query's, the best first.
func (s *shortlister) shortlist(query *frame) (chosen []int) {
	const leastShare = 0.2
	voted := s.vote(query)
	slices.SortFunc(voted, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.votes[b].weight, s.votes[a].weight), a-b)
	})
	var leastWeight float32
	for _, stored := range voted {
		votes := s.votes[stored]
		if len(chosen) < s.length && votes.hits >= leastFrameHits && votes.weight >= leastWeight {
			chosen = append(chosen, stored)
			leastWeight = max(leastWeight, leastShare*votes.weight)
		}
		s.votes[stored] = frameVotes{}
	}
	return chosen
}

// vote returns the stored frames that get votes. A word counts for less the more of the video
// it is in, so that what moves outweighs a backdrop.
func (s *shortlister) vote(query *frame) (voted []int) {
	now := s.query.secondsAt(query.number)
	for _, mark := range query.numbers {
		for _, hits := range s.hitsOf[mark] {
			for _, hit := range s.nearest(hits, now) {
				first, end := s.stored.framesOf(int(hit.mark))
				for stored := first; stored < end; stored++ {
					votes := &s.votes[stored]
					if votes.hits == 0 {
						voted = append(voted, stored)
					}
					votes.hits++
					votes.weight += 1 / float32(len(hits)*(end-first))
				}
			}
		}
	}
	return voted
}

// nearest limits one word's hits to those round a time, where a whole copy has its own.
func (s *shortlister) nearest(hits []videoHit, seconds float64) []videoHit {
	most := 2 * s.length
	if len(hits) <= most {
		return hits
	}
	after := sort.Search(len(hits), func(i int) bool {
		return secondsOf(s.stored.marks.Time(int(hits[i].mark))) > seconds
	})
	first := min(max(after-most/2, 0), len(hits)-most)
	return hits[first : first+most]
}
