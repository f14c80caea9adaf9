package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/copy1"
	"github.com/semblance/semblance/internal/feature"
)

type imageCopy1 struct{}

// Picture makes a window of each view. Its cells are the points, with no clustering.
func (imageCopy1) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	it := signature.Item{Profile: p.SignatureName()}
	copy1.Views(&w.Pictures.Workspace, &w.Samples, img, func(view copy1.View) {
		toGrid(view.Samples, p)
		weights := make([]float64, view.N)
		for i := range weights {
			weights[i] = power(float64(view.Weights[i]), p.Power)
		}
		s := roundWeights(heaviestFirst(view.Samples, weights, p))
		packed, _ := signature.Pack(s) // samples on the grid are valid
		it.Windows = append(it.Windows, signature.Window{Signature: packed, Part: view.Part})
	})
	return it, nil
}

func (imageCopy1) Place(point []float32, _ int) feature.Place { return copy1.PlaceView(point) }

func (imageCopy1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	var views []copy1.StoredView
	for _, w := range it.Windows {
		views = append(views, copy1.StoredView{Points: unweighted(p, w.Signature), Part: w.Part})
	}
	return copy1.RevealViews(views), pictureSize
}

type audioCopy1 struct{}

func (audioCopy1) NewSound(p profile.Profile, rate int) SoundStream {
	return newSoundWindows(p, rate, copy1.NewAudio)
}

func (audioCopy1) Place(point []float32, _ int) feature.Place { return copy1.PlaceNotes(point) }

func (audioCopy1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return spectrogram(it, func(s signature.Packed, t float64) []float64 {
		return copy1.RevealNotes(unweighted(p, s), t)
	})
}

type videoCopy1 struct{}

// Every number modulo 13 is a difference of two of 0, 1, 3 and 9. So wherever two
// videos share five seconds, they have a pair of windows in step.
var everyOffset = schedule{period: 13, starts: []int{0, 1, 3, 9}, opening: 6}

func (videoCopy1) NewVideo(w *Workspace, p profile.Profile) VideoStream {
	return &videoWindows{workspace: w, profile: p, sampler: copy1.Video, schedule: everyOffset}
}

func (videoCopy1) Place(point []float32, _ int) feature.Place { return copy1.PlacePatch(point) }

func (videoCopy1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return filmStrip(it, func(s signature.Packed, t float64) *image.NRGBA {
		return copy1.RevealPatches(unweighted(p, s), t > 0.5)
	})
}
