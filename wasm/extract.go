//go:build js

package main

import (
	"image"
	"syscall/js"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
)

func init() {
	operations["facts"] = func(js.Value) (any, error) {
		return object{
			"defaults": object{
				"image": definitionOf(profile.Default(profile.Image)),
				"audio": definitionOf(profile.Default(profile.Audio)),
				"video": definitionOf(profile.Default(profile.Video)),
			},
			"largestRegionSource": extract.LargestRegionSource,
			"videoFrameRate":      extract.VideoFrameRate,
			"decodesPictures":     operations["pictureFile"] != nil,
		}, nil
	}
	operations["picture"] = extracting(picture)
	operations["vectors"] = extracting(vectors)
}

var (
	extractor extract.Extractor
	pixels    []byte
)

func extracting(from func(request js.Value, p profile.Profile) (signature.Item, error)) operation {
	return func(request js.Value) (any, error) {
		p, err := readProfile(request.Get("profile"))
		if err != nil {
			return nil, err
		}
		it, err := from(request, p)
		if err != nil {
			return nil, err
		}
		return signatureOf(it), nil
	}
}

// readPixels returns a picture that the next call overwrites.
func readPixels(v js.Value) (*image.NRGBA, error) {
	var width, height int
	if err := setNumber(&width, v, "width"); err != nil {
		return nil, err
	}
	if err := setNumber(&height, v, "height"); err != nil {
		return nil, err
	}
	size := v.Get("data").Get("byteLength").Int()
	if width < 0 || height < 0 || 4*float64(width)*float64(height) != float64(size) {
		const problem = "has %d bytes, which is not four for each of %d×%d pixels"
		return nil, signature.Invalid("data", problem, size, width, height)
	}
	pixels = bridge.Borrow(pixels, v.Get("data"))
	return &image.NRGBA{Pix: pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}, nil
}

func picture(request js.Value, p profile.Profile) (signature.Item, error) {
	img, err := readPixels(request)
	if err != nil {
		return signature.Item{}, err
	}
	if region := request.Get("region"); !region.IsUndefined() {
		return extractor.PictureRegion(img, p, readRegion(region))
	}
	return extractor.Picture(img, p)
}

func readRegion(v js.Value) extract.Region {
	number := func(field string) float64 { return v.Get(field).Float() }
	return extract.Region{X: number("x"), Y: number("y"), Width: number("width"), Height: number("height")}
}

func vectors(request js.Value, p profile.Profile) (signature.Item, error) {
	return extractor.Vectors(readRows(request.Get("vectors")), p)
}
