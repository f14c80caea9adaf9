package feature_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/semblance/semblance/internal/feature"
)

func ExamplePictures_Classic() {
	img := image.NewNRGBA(image.Rect(0, 0, 300, 200))
	draw.Draw(img, img.Rect, image.NewUniform(color.NRGBA{R: 255, A: 255}), image.Point{}, draw.Src)

	samples := new(feature.Pictures).Classic(img)
	fmt.Printf("%d samples of %d dimensions; L* is %.0f\n", samples.N, samples.Dims, samples.Row(2)[0]/2.55)
	// Output: 1536 samples of 7 dimensions; L* is 53
}
