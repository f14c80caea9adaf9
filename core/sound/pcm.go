package sound

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/semblance/semblance/internal/vec"
)

var littleEndian = binary.LittleEndian

// pcm is a layout of interleaved samples.
type pcm struct {
	channels, width int
	float           bool
}

const (
	unknownSize = -1
	blockBytes  = 1 << 17
)

// blocks reads size bytes of samples, or all that there are.
func (f pcm) blocks(in io.Reader, size int64) func(*Block) error {
	if size != unknownSize {
		in = io.LimitReader(in, size)
	}
	frame := f.channels * f.width
	return func(b *Block) error {
		b.data = vec.Resize(b.data, blockBytes/frame*frame)
		n, err := io.ReadFull(in, b.data)
		b.data = b.data[:n]
		b.decode = f.decode
		size -= int64(n)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil // the next read finds the end
		}
		if size > 0 {
			return cutOff(err)
		}
		return err
	}
}

func (f pcm) decode(b *Block) error {
	b.samples = vec.Resize(b.samples, len(b.data)/(f.channels*f.width))
	f.mix(b.samples, b.data)
	return nil
}

// mix sets dst to the mean of the channels.
func (f pcm) mix(dst []float32, data []byte) {
	frame := f.channels * f.width
	scale := 1 / float32(f.channels)
	if !f.float {
		scale *= 0x1p-31
	}
	switch f {
	case pcm{channels: 2, width: 2}: // nearly all music
		for i := range dst {
			pair := int32(littleEndian.Uint32(data[4*i : 4*i+4]))
			dst[i] = float32(pair>>16+int32(int16(pair))) * 0x1p-16
		}
		return
	case pcm{channels: 2, width: 4, float: true}: // the same, from another decoder
		for i := range dst {
			pair := littleEndian.Uint64(data[8*i : 8*i+8])
			dst[i] = (math.Float32frombits(uint32(pair)) + math.Float32frombits(uint32(pair>>32))) / 2
		}
		return
	}
	for i := range dst {
		var sum float32
		for at := i * frame; at < (i+1)*frame; at += f.width {
			b := data[at:]
			switch {
			case f.width == 2:
				sum += float32(int32(littleEndian.Uint16(b)) << 16)
			case f.width == 1:
				sum += float32((int32(b[0]) - 128) << 24)
			case f.width == 3:
				sum += float32(int32(b[0])<<8 | int32(littleEndian.Uint16(b[1:]))<<16)
			case f.width == 8:
				sum += float32(math.Float64frombits(littleEndian.Uint64(b)))
			case f.float:
				sum += math.Float32frombits(littleEndian.Uint32(b))
			default:
				sum += float32(int32(littleEndian.Uint32(b)))
			}
		}
		dst[i] = sum * scale
	}
}
