//go:build js && (extras || node)

package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
	"github.com/semblance/semblance/internal/bridge"
)

func init() {
	operations["soundFile"] = extracting(soundFile)
	operations["sound"] = extracting(soundSamples)
	operations["video"] = extracting(video)
	operations["still"] = extracting(still)
}

// nextPiece waits for what a request's next method promises, and gives io.EOF after the last.
func nextPiece(request js.Value) (js.Value, error) {
	piece, err := bridge.Await(request.Call("next"))
	if err == nil && piece.IsUndefined() {
		return piece, io.EOF
	}
	return piece, err
}

// forEachPiece calls use with each piece of a request's stream, until one of them fails.
func forEachPiece(request js.Value, use func(piece js.Value) error) error {
	for {
		piece, err := nextPiece(request)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := use(piece); err != nil {
			return err
		}
	}
}

// fileReader reads the pieces of a file.
type fileReader struct {
	request       js.Value
	piece, unread []byte
}

func (r *fileReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		piece, err := nextPiece(r.request)
		if err != nil {
			return 0, err
		}
		r.piece = bridge.Borrow(r.piece, piece.Get("data"))
		r.unread = r.piece
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func soundFile(request js.Value, p profile.Profile) (signature.Item, error) {
	it, err := sound.Extract(&fileReader{request: request}, p)
	if errors.Is(err, sound.ErrUnsupported) {
		err = fmt.Errorf("%w: %w", errUnsupported, err)
	}
	return it, err
}

// soundSamples takes pieces that each hold one channel after another.
func soundSamples(request js.Value, p profile.Profile) (signature.Item, error) {
	var s *extract.Sound
	var samples []float32
	err := forEachPiece(request, func(piece js.Value) (err error) {
		if s == nil {
			s, err = extract.NewSound(p, piece.Get("rate").Int())
			if err != nil {
				return err
			}
		}
		samples = bridge.Borrow(samples, piece.Get("data"))
		channels := slices.Collect(slices.Chunk(samples, piece.Get("length").Int()))
		return s.Write(channels...)
	})
	if err != nil {
		return signature.Item{}, err
	}
	if s == nil {
		return signature.Item{}, signature.Invalid("sound", "has no samples")
	}
	return s.Item()
}

// still makes a query for videos, which is a video of one frame and no length.
func still(request js.Value, p profile.Profile) (signature.Item, error) {
	frame, err := readPixels(request)
	if err != nil {
		return signature.Item{}, err
	}
	v, err := extractor.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	if err := v.Add(extractor.Shrink(frame, p.LongestSide()), 0); err != nil {
		return signature.Item{}, err
	}
	return v.Finish(0)
}

func video(request js.Value, p profile.Profile) (signature.Item, error) {
	v, err := extractor.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	err = forEachPiece(request, func(piece js.Value) error {
		frame, err := readPixels(piece)
		if err != nil {
			return err
		}
		return v.Add(frame, piece.Get("seconds").Float())
	})
	if err != nil {
		return signature.Item{}, err
	}
	return v.Finish(request.Get("duration").Float())
}
