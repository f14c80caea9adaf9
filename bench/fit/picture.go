package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/feature"
	"github.com/semblance/semblance/core/fit"
	"github.com/semblance/semblance/core/profile"
)

func init() { samplers[profile.Image1] = pictureSampler() }

func pictureSampler() sampler {
	var pictures feature.Pictures
	return func(path string, variants int, r *rand.Rand) (example fit.Example, err error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		x, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		img := imaging.Clone(x)
		for i := range variants {
			variant := img
			if i > 0 {
				if variant, err = vary(&pictures, img, r); err != nil {
					return nil, err
				}
			}
			example = append(example, pictures.Appearance(variant).Clone())
		}
		return example, nil
	}
}

// vary crops a picture, changes its exposure, and half the time saves it smaller.
func vary(pictures *feature.Pictures, img *image.NRGBA, r *rand.Rand) (*image.NRGBA, error) {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	cw, ch := w-r.IntN(1+w/4), h-r.IntN(1+h/4)
	img = imaging.Crop(img, image.Rect(0, 0, cw, ch).Add(image.Pt(r.IntN(w-cw+1), r.IntN(h-ch+1))))
	img = imaging.AdjustGamma(img, 0.87+0.28*r.Float64())
	if r.IntN(2) == 0 {
		return img, nil
	}
	var saved bytes.Buffer
	if err := jpeg.Encode(&saved, pictures.Shrink(img, 150+r.IntN(150)), &jpeg.Options{Quality: 50 + r.IntN(45)}); err != nil {
		return nil, err
	}
	small, err := jpeg.Decode(&saved)
	if err != nil {
		return nil, err
	}
	return imaging.Clone(small), nil
}
