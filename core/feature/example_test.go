package feature_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/semblance/semblance/core/feature"
)

func ExamplePictures_Classic() {
	img := image.NewNRGBA(image.Rect(0, 0, 300, 200))
	draw.Draw(img, img.Rect, image.NewUniform(color.NRGBA{255, 0, 0, 255}), image.Point{}, draw.Src)

	samples := new(feature.Pictures).Classic(img)
	fmt.Println(samples.N, "samples of", samples.Dims, "dimensions")
	fmt.Printf("L* %.0f, a* %.0f, b* %.0f\n", samples.Row(2)[0]/2.55, samples.Row(3)[0]-128, samples.Row(4)[0]-128)
	// Output:
	// 1536 samples of 7 dimensions
	// L* 53, a* 80, b* 67
}
