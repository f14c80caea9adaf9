// Package sound decodes MP3, WAV and FLAC from a stream, in constant memory.
// Anything else is an [ErrUnsupported], for the host's own decoder to take.
package sound

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// ErrUnsupported is wrapped by the error for sound that this package cannot read but
// another decoder may. It can come at any point: the host should then start again
// with its own. Errors about damaged input wrap [signature.ErrInvalid] instead.
var ErrUnsupported = errors.New("this sound needs the host's own decoder")

func unsupported(what any) error { return fmt.Errorf("%w: %v", ErrUnsupported, what) }

var errCutOff = signature.Invalid("sound", "is cut off")

// cutOff names an early end for what it is, and keeps the reader's other errors.
func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return err
}

// maxTag is the size in bytes of the largest ID3 tag, cover art included.
const maxTag = 64 << 20

// Decoder reads one sound, a [Block] at a time.
type Decoder struct {
	// Rate is in samples a second.
	Rate int
	read func(*Block) error
}

// Block is a few seconds of a sound at most. Blocks are read in order, but may be decoded
// on several goroutines at once. The zero value is ready, and reuses its memory.
type Block struct {
	data    []byte
	samples []float32
	decode  func(*Block) error
}

// NewDecoder tells the format from the content, and reads its header.
func NewDecoder(r io.Reader) (d *Decoder, err error) {
	defer guard(&err)
	in := bufio.NewReaderSize(r, 1<<16)
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, signature.Invalid("sound", "is empty")
	}
	tagged, err := skipTags(in)
	if err != nil {
		return nil, err
	}
	head, err := in.Peek(12)
	switch {
	case err != nil:
		return nil, cutOff(err)
	case string(head[8:]) == "WAVE" && (string(head[:4]) == "RIFF" || string(head[:4]) == "RF64"):
		return newWAV(in)
	case string(head[:4]) == "fLaC":
		return newFLAC(in)
	case tagged || head[0] == 0xFF:
		return newMP3(in)
	}
	return nil, unsupported("it is not MP3, WAV or FLAC")
}

// Read fills b with the next block. After the last, it returns io.EOF.
func (d *Decoder) Read(b *Block) (err error) {
	defer guard(&err)
	return d.read(b)
}

// Samples decodes a block that has been read, to the mean of its channels. Full scale is ±1.
func (b *Block) Samples() (samples []float32, err error) {
	defer guard(&err)
	err = b.decode(b)
	return b.samples, err
}

// All yields the samples of each block in turn, and ends at the first error. Each
// overwrites the last.
func (d *Decoder) All() iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		var b Block
		for {
			var samples []float32
			err := d.Read(&b)
			if err == nil {
				samples, err = b.Samples()
			}
			if errors.Is(err, io.EOF) || !yield(samples, err) || err != nil {
				return
			}
		}
	}
}

// guard turns a panic in a codec into an error, so that one file cannot end a batch.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = unsupported(cause)
	}
}

// skipTags passes any ID3v2 tags without keeping them.
func skipTags(in *bufio.Reader) (found bool, err error) {
	const headerSize, hasFooter = 10, 0x10
	for {
		h, _ := in.Peek(headerSize) // the next read reports any error
		if len(h) < headerSize || !bytes.HasPrefix(h, []byte("ID3")) {
			return found, nil
		}
		size := 0
		for _, sevenBits := range h[6:] {
			size = size<<7 | int(sevenBits&0x7F)
		}
		if size > maxTag {
			const problem = "declares a tag of %d bytes; the limit is %d MiB"
			return found, signature.Invalid("sound", problem, size, maxTag>>20)
		}
		if h[5]&hasFooter != 0 {
			size += headerSize
		}
		if _, err := in.Discard(headerSize + size); err != nil {
			return found, cutOff(err)
		}
		found = true
	}
}

// Extract decodes a sound and returns its item, with no ID.
func Extract(r io.Reader, p profile.Profile) (signature.Item, error) {
	d, err := NewDecoder(r)
	if err != nil {
		return signature.Item{}, err
	}
	s, err := extract.NewSound(p, d.Rate)
	if err != nil {
		return signature.Item{}, err
	}
	return s.Finish(d.All())
}
