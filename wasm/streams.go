//go:build js && (extras || node)

package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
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
}

// pieces yields what a request's next method promises, until that is undefined.
func pieces(request js.Value) iter.Seq2[js.Value, error] {
	return func(yield func(js.Value, error) bool) {
		for {
			piece, err := bridge.Await(request.Call("next"))
			if piece.IsUndefined() && err == nil || !yield(piece, err) || err != nil {
				return
			}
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
		for piece, err := range pieces(r.request) {
			if err != nil {
				return 0, err
			}
			r.piece = bridge.Borrow(r.piece, piece.Get("data"))
			r.unread = r.piece
			break
		}
	}
	if len(r.unread) == 0 {
		return 0, io.EOF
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
	for piece, err := range pieces(request) {
		if err == nil && s == nil {
			s, err = extract.NewSound(p, piece.Get("rate").Int())
		}
		if err == nil {
			samples = bridge.Borrow(samples, piece.Get("data"))
			err = s.Write(slices.Collect(slices.Chunk(samples, piece.Get("length").Int()))...)
		}
		if err != nil {
			return signature.Item{}, err
		}
	}
	if s == nil {
		return signature.Item{}, signature.Invalid("sound", "has no samples")
	}
	return s.Item()
}

func video(request js.Value, p profile.Profile) (signature.Item, error) {
	v, err := extractor.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	for piece, err := range pieces(request) {
		if err != nil {
			return signature.Item{}, err
		}
		frame, err := readPixels(piece)
		if err == nil {
			err = v.Add(frame, piece.Get("seconds").Float())
		}
		if err != nil {
			return signature.Item{}, err
		}
	}
	return v.Finish(request.Get("duration").Float())
}
