package evidence

import (
	"math"
	"sort"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/track"
)

const (
	ticksPerKey = track.LooksPerKey * track.TicksPerLook
	keySeconds  = float64(ticksPerKey) / fingerprint.TicksPerSecond
)

// reel is a video's fingerprint as a row of frames, each with the marks that last through it.
// Frame n is at origin + n × step ticks.
type reel struct {
	fingerprint  fingerprint.Fingerprint
	marks        *fingerprint.Reader
	origin, step int
	// length is the number of frames.
	length int
}

// newReel has the key frames alone, unless the fingerprint also has those between them.
func newReel(f fingerprint.Fingerprint) reel {
	r := reel{fingerprint: f, marks: f.Reader(), step: ticksPerKey}
	end := int(f.Header().Ticks)
	if f.Form() == fingerprint.Private && f.Len() > 0 {
		// Its times are put off, and it ends where its last mark begins.
		r.origin = int(r.marks.Time(0))
		end += track.LooksPerBlock * track.TicksPerLook
	}
	for i := 0; f.Form() != fingerprint.Stored && i < f.Len(); i++ {
		if (int(r.marks.Time(i))-r.origin)%ticksPerKey != 0 {
			r.step = track.TicksPerLook
			break
		}
	}
	r.length = (end-r.origin)/r.step + 1
	return r
}

func (r *reel) secondsAt(frame int) float64 { return secondsOf(uint32(r.origin + frame*r.step)) }

// frameFrom returns the first frame at or after a time, which is r.length if there is none.
func (r *reel) frameFrom(seconds float64) int {
	const rounding = 1e-6
	frame := math.Ceil((seconds*fingerprint.TicksPerSecond-float64(r.origin))/float64(r.step) - rounding)
	return int(min(max(frame, 0), float64(r.length)))
}

// framesOf returns the frames that a mark lasts through, from first up to end.
func (r *reel) framesOf(mark int) (first, end int) {
	start := int(r.marks.Time(mark)) - r.origin
	first = (start + r.step - 1) / r.step
	end = (start+int(r.marks.Span(mark))*track.TicksPerLook)/r.step + 1
	return first, min(end, r.length)
}

// timeline says when there are marks. Each stands for the time until the next key frame.
func (r *reel) timeline() *timeline {
	t := &timeline{seconds: r.fingerprint.Seconds()}
	limit := t.seconds
	if r.fingerprint.Form() == fingerprint.Private {
		limit = math.Inf(1)
	}
	for _, m := range r.fingerprint.All() {
		end := m.Time + uint32(m.Span)*track.TicksPerLook + ticksPerKey
		t.add(secondsOf(m.Time), min(secondsOf(end), limit))
	}
	return t
}

// frame is one moment of a video, as a picture.
type frame struct {
	picture
	number int
	// numbers has the place of each point among the video's marks.
	numbers []int32
	// words has the points' words side by side, to be compared quickly.
	words []uint32
	// isStill says that there is no other frame, to tell what moves.
	isStill bool
}

// frameReader reads a reel, and remembers the frames that it read last.
type frameReader struct {
	*reel
	recent [128]*frame
}

func (r *frameReader) frame(number int) *frame {
	slot := &r.recent[number%len(r.recent)]
	if *slot == nil || (*slot).number != number {
		*slot = r.read(number)
	}
	return *slot
}

func (r *reel) read(number int) *frame {
	// No extraction gives more marks than these, in a frame or in the block before it.
	const mostMarks, mostRead = 1000, 1000 * track.LooksPerBlock
	now := r.origin + number*r.step
	end := sort.Search(r.fingerprint.Len(), func(i int) bool { return int(r.marks.Time(i)) > now })
	f := &frame{number: number, isStill: r.fingerprint.Header().Ticks <= track.TicksPerLook}
	var marks []fingerprint.Mark
	for i := end - 1; i >= max(0, end-mostRead) && len(marks) < mostMarks; i-- {
		age := now - int(r.marks.Time(i))
		if age >= track.LooksPerBlock*track.TicksPerLook {
			break
		}
		if age <= int(r.marks.Span(i))*track.TicksPerLook {
			marks = append(marks, r.marks.Mark(i))
			f.numbers = append(f.numbers, int32(i))
			f.words = append(f.words, r.fingerprint.Word(i))
		}
	}
	f.picture = newPicture(r.fingerprint.Header(), marks)
	return f
}
