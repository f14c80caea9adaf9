package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
)

var pictures feature.Pictures

// sample returns the raw measures of a file, and then of random variants of it.
func sample(path string, variants int, r *rand.Rand) fit.Example {
	img := imaging.Clone(must.Get(jpeg.Decode(bytes.NewReader(must.Get(os.ReadFile(path))))))
	example := fit.Example{pictures.Appearance(img).Clone()}
	for len(example) < variants {
		example = append(example, pictures.Appearance(vary(img, r)).Clone())
	}
	return example
}

// vary crops a picture, changes its exposure, and half the time saves it smaller.
func vary(img *image.NRGBA, r *rand.Rand) *image.NRGBA {
	img = imaging.Crop(img, photos.RandomCrop(r, img.Rect.Size(), 75))
	img = imaging.AdjustGamma(img, 0.87+0.28*r.Float64())
	if r.IntN(2) == 0 {
		return img
	}
	var saved bytes.Buffer
	must.Do(jpeg.Encode(&saved, pictures.Shrink(img, 150+r.IntN(150)), &jpeg.Options{Quality: 50 + r.IntN(45)}))
	return imaging.Clone(must.Get(jpeg.Decode(&saved)))
}
