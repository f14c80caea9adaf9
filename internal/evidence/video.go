package evidence

import (
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

// Two videos are compared frame by frame, as pictures are, and then in time, as sounds are.
//
//  1. Shared words give each of the query's frames a shortlist of stored ones (video_shortlist.go).
//  2. Each such pair of frames is aligned (video_frames.go).
//  3. The pairs that align vote for lines in time, which are followed (video_pairs.go, time_align.go). A frame
//     on a line counts only if more than a logo or a backdrop agrees (video_agreement.go).
//  4. The runs on those lines are reviewed, and give the relation (video_runs.go).

const (
	// A query looks up about leastProbes words, and probesPerSecond more for its length.
	leastProbes, probesPerSecond = 80_000, 400
	// leastVideoVotes is how many of the probes a candidate must hold at about one offset.
	leastVideoVotes = 4
)

// videoQuery is the matcher of a video, or of a still, which is a video of one frame.
type videoQuery struct {
	reel
	wordTable
	timeline *timeline
	private  bool
}

func newVideoQuery(f fingerprint.Fingerprint) *videoQuery {
	q := &videoQuery{reel: newReel(f), private: f.Form() == fingerprint.Private}
	q.timeline = q.reel.timeline()
	// Every mark is looked up as it is and mirrored. What is left of the allowance goes to likely changes.
	allowance := (leastProbes + probesPerSecond*int(q.timeline.content())) / 2
	perMark := max(1, allowance/max(1, f.Len()))
	var variants []uint64
	for i, m := range f.All() {
		tried := 0
		eachVariant(m, func(word uint32) {
			if tried < perMark {
				variants = append(variants, uint64(word)<<32|uint64(i), uint64(word^detect.MirrorMask)<<32|uint64(i))
			}
			tried++
		})
	}
	q.wordTable = newWordTable(variants)
	return q
}

func (q *videoQuery) probes() []uint32 { return q.words }

func (q *videoQuery) patience() int { return recordingPatience }

func (q *videoQuery) newTally() tally { return &videoTally{query: q} }

type videoTally struct {
	timeTally
	query *videoQuery
}

// add counts a word once for each stretch of the query that has it: neighbouring frames are not more evidence.
func (t *videoTally) add(probe int, postings []Posting) {
	const apart = cellOffsetSeconds * fingerprint.TicksPerSecond
	var next uint32
	voted := 0
	for _, mark := range t.query.sourcesOf(probe) {
		if voted == votingRepeats {
			return
		}
		if time := t.query.marks.Time(int(mark)); time >= next {
			t.vote(postings, time, 1)
			next = time + apart
			voted++
		}
	}
}

func (t *videoTally) candidates() []candidate { return t.leaders(leastVideoVotes) }

// videoHit is a stored mark whose word is a probe.
type videoHit struct{ probe, mark int32 }

// hits returns the stored marks whose words are probes, in order of probe and then of time.
func (q *videoQuery) hits(stored fingerprint.Fingerprint) (hits []videoHit) {
	for i := range stored.Len() {
		if probe, ok := q.placeOf(stored.Word(i)); ok {
			hits = append(hits, videoHit{probe: int32(probe), mark: int32(i)})
		}
	}
	slices.SortStableFunc(hits, func(a, b videoHit) int { return int(a.probe - b.probe) })
	return hits
}

// isCandidate counts the votes that an index would, so that a comparison finds no more than a search.
func (q *videoQuery) isCandidate(stored fingerprint.Fingerprint, hits []videoHit) bool {
	votes, marks := q.newTally(), stored.Reader()
	secondOf := func(hit videoHit) uint32 { return marks.Time(int(hit.mark)) / fingerprint.TicksPerSecond }
	for i, hit := range hits {
		isListed := i > 0 && hits[i-1].probe == hit.probe && secondOf(hits[i-1]) == secondOf(hit)
		if !isListed {
			votes.add(int(hit.probe), []Posting{{Second: secondOf(hit)}})
		}
	}
	return len(votes.candidates()) > 0
}

func (q *videoQuery) compare(stored fingerprint.Fingerprint) fingerprint.Evidence {
	if stored.Kind() != fingerprint.Video || stored.Form() == fingerprint.Private {
		return unrelated()
	}
	hits := q.hits(stored)
	if !q.isCandidate(stored, hits) {
		return unrelated()
	}
	pairs := newVideoPairs(q, stored, hits)
	if !pairs.anyAlign() {
		return unrelated()
	}
	return pairs.evidence()
}
