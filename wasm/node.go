//go:build js && node

package main

import (
	"image"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/bridge"
)

// Node has no picture decoders, so its build has the command line's.
var files media.Extractor

func init() { operations["pictureFile"] = extracting(pictureFile) }

func pictureFile(request js.Value, p profile.Profile) (signature.Item, error) {
	file := bridge.Borrow([]byte(nil), request.Get("data"))
	var it signature.Item
	var err error
	if region := request.Get("region"); region.IsUndefined() {
		it, err = files.Decode(file, p)
	} else {
		it, err = files.DecodeRegion(file, p, readRegion(region))
	}
	if err != nil {
		return it, asUnsupported(err)
	}
	return it, nil
}

func animationItem(_ js.Value, file []byte, p profile.Profile) (signature.Item, error) {
	return files.Decode(file, p)
}

// awaitPicture takes a promise of a picture's file, or of none.
func awaitPicture(promise js.Value, side int) (*image.NRGBA, error) {
	file, err := bridge.Await(promise)
	if err != nil || file.IsUndefined() {
		return nil, err
	}
	img, err := files.DecodePictureWithin(bridge.Borrow([]byte(nil), file.Get("data")), side)
	if err != nil {
		return nil, asUnsupported(err)
	}
	return img, nil
}
