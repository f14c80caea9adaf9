package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
)

// ErrNoSound is the error for a video that has no soundtrack.
var ErrNoSound = errors.New("the file holds no sound")

// asWAV keeps the rate and the channels, so that core resamples and mixes every format alike.
var asWAV = strings.Fields("-map 0:a:0 -map_metadata -1 -c:a pcm_f32le -flush_packets 0 -f wav -")

func (e *Extractor) sound(ctx context.Context, f File, p profile.Profile) (signature.Item, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return signature.Item{}, err
	}
	defer file.Close()
	// Closing the file ends a long decoding at its next read.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	it, _, refusal := e.decodeSound(file, p)
	if ctx.Err() != nil {
		return signature.Item{}, ctx.Err()
	}
	if !errors.Is(refusal, sound.ErrUnsupported) {
		return it, refusal
	}
	it, err = e.soundFromFFmpeg(ctx, f, p)
	if errors.Is(err, ffmpeg.ErrNotInstalled) {
		err = fmt.Errorf("%w; %w", refusal, err)
	}
	return it, err
}

func (e *Extractor) soundFromFFmpeg(ctx context.Context, f File, p profile.Profile) (it signature.Item, err error) {
	if err := f.probe(ctx); err != nil {
		return it, err
	}
	track := f.header.First(profile.Audio)
	if track == nil {
		return it, ErrNoSound
	}
	var seconds float64
	err = ffmpeg.Decode(ctx, ffmpeg.Input{Path: f.path}, asWAV, func(r io.Reader) (err error) {
		it, seconds, err = e.decodeSound(r, p)
		return err
	})
	if err == nil {
		_, err = f.header.PlayingTime(ctx, track, seconds)
	}
	if err != nil {
		return signature.Item{}, track.Explain(err)
	}
	return it, nil
}

func (e *Extractor) decodeSound(r io.Reader, p profile.Profile) (it signature.Item, seconds float64, err error) {
	d, err := sound.NewDecoder(r)
	if err != nil {
		return it, 0, err
	}
	s, err := extract.NewSound(p, d.Rate)
	if err != nil {
		return it, 0, err
	}
	if e.blocks == nil {
		// Features take one core, and keep up with about six that decode.
		e.blocks = make([]soundBlock, 2+min(runtime.GOMAXPROCS(0), 6))
	}
	it, err = s.Finish(decodeAhead(d, e.blocks))
	return it, s.Seconds(), err
}

type soundBlock struct {
	sound.Block
	decoded sync.WaitGroup
	samples []float32
	err     error
}

// decodeAhead gives what [sound.Decoder.All] does, while other cores read and decode the blocks to come.
func decodeAhead(d *sound.Decoder, blocks []soundBlock) iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		free := make(chan *soundBlock, len(blocks))
		inOrder := make(chan *soundBlock, len(blocks))
		for i := range blocks {
			free <- &blocks[i]
		}
		go func() {
			defer close(inOrder)
			for b := range free {
				b.err = d.Read(&b.Block)
				if b.err != nil {
					inOrder <- b
					return
				}
				b.decoded.Go(func() { b.samples, b.err = b.Samples() })
				inOrder <- b
			}
		}()
		defer func() { // so that nothing is still using the reader or the blocks
			close(free)
			for b := range inOrder {
				b.decoded.Wait()
			}
		}()
		for b := range inOrder {
			b.decoded.Wait()
			if errors.Is(b.err, io.EOF) || !yield(b.samples, b.err) || b.err != nil {
				return
			}
			free <- b
		}
	}
}
