// Package recipe holds the code behind each built-in profile: how its items are extracted,
// and how they are drawn. Package profile has their definitions.
//
// A recipe is a type with some of the methods below. Each job has an interface of its own, and
// no recipe has fields, because the linker then keeps only the jobs that a program calls: a
// WASM module that only extracts from pictures holds no code for sound, video or drawing.
package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

var table = map[string]any{
	profile.Image1:        image1{},
	profile.ImagePrivate1: imagePrivate1{},
	profile.ImageClassic1: imageClassic1{},
	profile.Audio1:        audio1{},
	profile.Video1:        video1{},
	profile.VideoClassic1: videoClassic1{},

	profile.ImageCopy1: imageCopy1{},
	profile.AudioCopy1: audioCopy1{},
	profile.VideoCopy1: videoCopy1{},

	profile.ImageCopy2: imageCopy2{},
	profile.AudioCopy2: audioCopy2{},
	profile.VideoCopy2: videoCopy2{},
}

// Of returns the recipe of a profile's features. It is nil for the user's own points.
func Of(p profile.Profile) any { return table[p.Features] }

// Picture is a recipe for pictures.
type Picture interface {
	// Picture takes an upright sRGB picture that has pixels, at most p.LongestSide() a side.
	Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error)
}

// Sampler is a recipe for pictures whose signature sums up a grid of cells.
type Sampler interface {
	// Cells returns the features of each cell of w.Pictures.Grid. It takes what [Picture] does.
	Cells(w *Workspace, img *image.NRGBA) *feature.Samples
}

// Sound is a recipe for sound.
type Sound interface {
	NewSound(p profile.Profile, rate int) SoundStream
}

// SoundStream makes the item of one sound.
type SoundStream interface {
	// Write takes the next samples, which are finite.
	Write(mono []float32)
	// Item ends a sound that has had some samples.
	Item(seconds float64) (signature.Item, error)
}

// Video is a recipe for video.
type Video interface {
	// NewVideo returns a stream that uses w only during its calls.
	NewVideo(w *Workspace, p profile.Profile) VideoStream
}

// VideoStream makes the item of one video.
type VideoStream interface {
	// Add takes a frame that has pixels, and shows from a time that is not before the last one's.
	Add(frame *image.NRGBA, seconds float64)
	// Item ends a video at a time that is after 0, and after its last frame began.
	Item(seconds float64) (signature.Item, error)
}

// Placer is a recipe whose items hold signatures.
type Placer interface {
	// Place takes a point as it was before any dimension weights, and its number in its signature.
	Place(point []float32, number int) feature.Place
}

// Revealer is a recipe that can show what its items give away.
type Revealer interface {
	// Reveal rebuilds what it can of the media behind a valid item. The result is small,
	// and is best enlarged smoothly to the given size.
	Reveal(p profile.Profile, it signature.Item) (img *image.NRGBA, size image.Point)
}
