//go:build unix

package main

import (
	"image"
	"math/rand/v2"
	"path/filepath"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/bench/internal/fitted"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
)

type fitCommand struct {
	Sets []string `required:"" type:"existingdir" help:"Folders of folders of like JPEG photos. Half are used."`
	Out  string   `default:"internal/feature/fitted_video1.go"`
}

// tuningSeed chooses the half of the data that the profiles were made with.
const tuningSeed = 1

func (f *fitCommand) Run(o *options) error {
	p := likenessProfiles[0]
	m := fit.Fit(f.sets(o.Photos), fit.Options{
		Dims: p.Dims() - feature.VideoTexture, K: p.K, Power: p.Power,
		Steps: 300, Batch: 80, Rate: 0.015, Decay: 0.01, Seed: tuningSeed,
	})
	return fitted.Write(f.Out, "Video1Map", p.Name, m, 4)
}

func (f *fitCommand) sets(unlabelled string) (sets []fit.Set) {
	random := rand.New(rand.NewPCG(tuningSeed, 3))
	var pictures feature.Pictures
	example := func(frames ...*image.NRGBA) (e fit.Example) {
		for _, frame := range frames {
			e = append(e, pictures.Scene(frame).Clone())
		}
		return e
	}
	for _, set := range f.Sets {
		var groups [][]fit.Example
		for _, folder := range halfOf(set, tuningSeed) {
			var group []fit.Example
			for _, photo := range must.Get(filepath.Glob(filepath.Join(folder, "*.jpg"))) {
				one, another := smallPan(photo, 0.5, random), smallPan(photo, 0.5, random)
				group = append(group, example(append(one.frames, another.frames...)...))
			}
			groups = append(groups, group)
		}
		sets = append(sets, fit.Set{Groups: groups, Weight: 1})
	}
	copies := fit.Set{Weight: 1}
	photos := shuffledPhotos(unlabelled, 1200, random)
	for i, photo := range photos[:600] {
		frames := smallPan(photo, 0.5, random).frames
		edit := imaging.AdjustGamma(imaging.Blur(frames[1], random.Float64()), between(random, 0.7, 1.4))
		switch kind := random.IntN(4); {
		case kind == 0:
			edit = imaging.Grayscale(edit)
		case kind > 1: // as a screen within another scene
			scene := smallPan(photos[600+i], 0.25, random).frames[0]
			width := int(between(random, 0.5, 0.8) * float64(edit.Rect.Dx()))
			edit = imaging.PasteCenter(scene, imaging.Resize(edit, width, 0, imaging.Linear))
		}
		copies.Groups = append(copies.Groups, []fit.Example{example(frames[0]), example(edit)})
	}
	return append(sets, copies)
}
