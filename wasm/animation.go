//go:build js && (extras || node)

package main

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/animation"
	"github.com/semblance/semblance/internal/bridge"
)

func init() { operations["animation"] = ifAnimation }

// ifAnimation extracts from an animated GIF, WebP or PNG, and answers undefined for any other file.
func ifAnimation(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	file := bridge.Borrow([]byte(nil), request.Get("data"))
	// A file that ends too soon to tell is for the picture decoders to judge.
	animated, _ := animation.Is(file)
	if !animated {
		return js.Undefined(), nil
	}
	it, err := animationItem(request, file, p)
	if err != nil {
		return nil, asUnsupported(err)
	}
	return signatureOf(it), nil
}

// asUnsupported takes an error that is neither the caller's nor JavaScript's for a decoder's.
func asUnsupported(err error) error {
	var thrown js.Error
	if errors.Is(err, signature.ErrInvalid) || errors.As(err, &thrown) {
		return err
	}
	return fmt.Errorf("%w: %w", errUnsupported, err)
}
