// Package track makes the fingerprint of a video from the marks of its frames.
//
// A detail that stays where it is from frame to frame becomes one mark, whose Span says for how many
// more looks it lasts. So the backdrop of a fixed camera is stored once for each block of eight seconds,
// and the room that this saves goes to what moves, which is what tells one moment from another.
//
// Marks are stored from key frames, two a second. A short video's query also has the frames between them,
// so that one of its frames is near each key frame of the video that it was cut from.
package track

import (
	"bytes"
	"image"
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

const (
	// LooksPerSecond is how often a video is looked at. A mark's Span counts looks.
	LooksPerSecond = 4
	// TicksPerLook is the time between looks, in the units of a mark's Time.
	TicksPerLook = fingerprint.TicksPerSecond / LooksPerSecond
	// LooksPerKey is the step between key frames, of which the first look is one.
	LooksPerKey = 2
	// LooksPerBlock is the most looks that one mark lasts. It is then stored again, so that an index,
	// which knows only when marks begin, finds an excerpt from anywhere.
	LooksPerBlock = 32

	// shortLooks is the length up to which a video is looked at between its key frames.
	shortLooks = 2 * 60 * LooksPerSecond
)

var frameOptions = detect.Options{Pixels: 60_000, Kept: 180, Spare: 40}

// Recorder makes one fingerprint. Its zero value is ready. Apart from the marks so far, its memory does not grow.
type Recorder struct {
	header fingerprint.Header
	// showing is a copy of the last frame: only the next one's time tells whether it is looked at.
	showing image.NRGBA
	// marks and outline are those of that frame, if examined is set.
	marks    []fingerprint.Mark
	outline  outline
	examined bool
	// lastKey is the outline of the last key frame.
	lastKey outline

	looks  int
	block  block
	stored []fingerprint.Mark
	spares spares
}

// Add takes a frame that shows from a time which is not before the last one's. The first frame
// also stands for the time before it.
func (r *Recorder) Add(d *detect.Detector, frame *image.NRGBA, seconds float64) {
	if r.showing.Rect.Empty() {
		r.header.Width = uint16(min(frame.Rect.Dx(), math.MaxUint16))
		r.header.Height = uint16(min(frame.Rect.Dy(), math.MaxUint16))
	} else {
		r.lookUntil(d, seconds, frameOptions)
	}
	r.show(frame)
}

// Finish returns the query fingerprint of a video that has had a frame, and lasts the given seconds.
func (r *Recorder) Finish(d *detect.Detector, seconds float64) (fingerprint.Fingerprint, error) {
	const oneLook = 1.0 / LooksPerSecond
	options := frameOptions
	if r.looks == 0 && seconds <= oneLook {
		// A still has only this frame to go by.
		options = detect.ForPictures()
	}
	r.lookUntil(d, max(seconds, oneLook), options)
	r.endBlock()

	marks := r.spares.appendTo(r.stored)
	if r.looks > shortLooks {
		marks = onKeyFrames(marks)
	}
	r.header.Kind = fingerprint.Video
	r.header.Form = fingerprint.Query
	r.header.Ticks = uint32(math.Round(seconds * fingerprint.TicksPerSecond))
	return fingerprint.New(r.header, marks)
}

// show copies a frame. One that repeats the last need not be examined again.
func (r *Recorder) show(frame *image.NRGBA) {
	size := frame.Rect.Size()
	if size != r.showing.Rect.Size() {
		r.showing = *image.NewNRGBA(image.Rectangle{Max: size})
		r.examined = false
	}
	for y := range size.Y {
		from, to := frame.Pix[y*frame.Stride:][:4*size.X], r.showing.Pix[y*r.showing.Stride:][:4*size.X]
		r.examined = r.examined && bytes.Equal(from, to)
		copy(to, from)
	}
}

// lookUntil gives the frame that is showing to every look before a time.
func (r *Recorder) lookUntil(d *detect.Detector, seconds float64, options detect.Options) {
	const rounding = 0.001 // containers keep times to the millisecond
	for float64(r.looks)/LooksPerSecond < seconds-rounding {
		if isKey(r.looks) || r.looks < shortLooks {
			r.look(d, options)
		}
		r.looks++
		if r.looks%LooksPerBlock == 0 {
			r.endBlock()
		}
	}
}

func isKey(look int) bool { return look%LooksPerKey == 0 }

func (r *Recorder) look(d *detect.Detector, options detect.Options) {
	if !r.examined {
		r.marks = d.Marks(&r.showing, options)
		r.outline.read(&r.showing)
		r.examined = true
	}
	if r.looks == 0 {
		r.lastKey = r.outline
	}
	r.block.add(r.looks, r.marks, func(m fingerprint.Mark) bool { return r.outline.differsAt(&r.lastKey, m) })
	if isKey(r.looks) {
		r.lastKey = r.outline
	}
}

func (r *Recorder) endBlock() {
	r.block.findMoving()
	r.block.chooseStored(r.looks < LooksPerBlock)
	for _, t := range r.block.trails {
		if t.stored {
			r.stored = append(r.stored, t.mark())
		} else {
			r.spares.add(t.mark(), t.rank)
		}
	}
	r.block = block{trails: r.block.trails[:0]}
}

// onKeyFrames makes each mark begin at a key frame, and drops those that lie between two.
func onKeyFrames(marks []fingerprint.Mark) []fingerprint.Mark {
	kept := marks[:0]
	for _, m := range marks {
		if !isKey(int(m.Time / TicksPerLook)) {
			if m.Span == 0 {
				continue
			}
			m.Time += TicksPerLook
			m.Span--
		}
		kept = append(kept, m)
	}
	return kept
}
