//go:build js && node

package main

import (
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/bridge"
)

// Node has no picture decoders, so its build has the command line's.
func init() {
	var files media.Extractor
	operations["pictureFile"] = extracting(func(request js.Value, p profile.Profile) (signature.Item, error) {
		img, err := files.DecodePicture(bridge.Borrow([]byte(nil), request.Get("data")))
		if err != nil {
			return signature.Item{}, fmt.Errorf("%w: %w", errUnsupported, err)
		}
		return files.Picture(img, p)
	})
}
