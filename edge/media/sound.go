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
)

// asWAV keeps the rate and the channels, so that core resamples and mixes every format alike.
var asWAV = strings.Fields("-map 0:a:0 -map_metadata -1 -c:a pcm_f32le -f wav -")

func (e *Extractor) sound(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	file, err := os.Open(path)
	if err != nil {
		return signature.Item{}, err
	}
	defer file.Close()
	// Closing the file ends a long decoding at its next read.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	it, err := e.decodeSound(file, p)
	if ctx.Err() != nil {
		return signature.Item{}, ctx.Err()
	}
	if !errors.Is(err, sound.ErrUnsupported) {
		return it, err
	}
	err = ffmpeg(ctx, path, nil, asWAV, func(r io.Reader) (err error) {
		it, err = e.decodeSound(r, p)
		return err
	})
	if err != nil && strings.Contains(err.Error(), "matches no streams") {
		err = fmt.Errorf("the file holds no sound: %w", err)
	}
	return it, err
}

func (e *Extractor) decodeSound(r io.Reader, p profile.Profile) (signature.Item, error) {
	d, err := sound.NewDecoder(r)
	if err != nil {
		return signature.Item{}, err
	}
	if e.blocks == nil {
		// Features take one core, and keep up with about six that decode.
		e.blocks = make([]soundBlock, 2+min(runtime.GOMAXPROCS(0), 6))
	}
	return extract.SoundItem(p, d.Rate, decodeAhead(d, e.blocks))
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
		free, inOrder := make(chan *soundBlock, len(blocks)), make(chan *soundBlock, len(blocks))
		for i := range blocks {
			free <- &blocks[i]
		}
		go func() {
			defer close(inOrder)
			for b := range free {
				if b.err = d.Read(&b.Block); b.err != nil {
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
			if b.decoded.Wait(); errors.Is(b.err, io.EOF) || !yield(b.samples, b.err) || b.err != nil {
				return
			}
			free <- b
		}
	}
}
