package sound

import (
	"bufio"
	"fmt"
	"io"

	"github.com/semblance/semblance/core/signature"
)

// maxChannels is the most channels in a WAV file.
const maxChannels = 256

func parseFormat(chunk []byte) (f pcm, rate int, err error) {
	const integer, float, extensible = 1, 3, 0xFFFE
	if len(chunk) < 16 {
		return f, 0, signature.Invalid("sound", "has a damaged WAV header")
	}
	codec := littleEndian.Uint16(chunk)
	if codec == extensible && len(chunk) >= 26 {
		codec = littleEndian.Uint16(chunk[24:])
	}
	bits := int(littleEndian.Uint16(chunk[14:]))
	f = pcm{channels: int(littleEndian.Uint16(chunk[2:])), width: (bits + 7) / 8, float: codec == float}
	if f.channels < 1 || f.channels > maxChannels {
		return f, 0, signature.Invalid("sound", "has %d channels; the limit is 1 to %d", f.channels, maxChannels)
	}
	known := codec == integer && f.width >= 1 && f.width <= 4 || f.float && (f.width == 4 || f.width == 8)
	if !known || int(littleEndian.Uint16(chunk[12:])) != f.channels*f.width {
		return f, 0, unsupported(fmt.Sprintf("it is WAV with codec %#x", codec))
	}
	return f, int(littleEndian.Uint32(chunk[4:])), nil
}

// newWAV reads chunks itself, since go-audio/wav needs to seek and has no floats.
func newWAV(in *bufio.Reader) (*Decoder, error) {
	var format pcm
	var rate int
	longSize := int64(unknownSize)
	skip := int64(len("RIFF....WAVE"))
	for {
		var header [8]byte
		if _, err := io.CopyN(io.Discard, in, skip); err != nil {
			return nil, cutOff(err)
		}
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return nil, cutOff(err)
		}
		name := string(header[:4])
		size := int64(littleEndian.Uint32(header[4:]))
		if name == "data" {
			if format.channels == 0 {
				return nil, unsupported("it is WAV with no format before its samples")
			}
			// Programs that write to a pipe leave 0, or about the most that 31 or 32 bits hold.
			if size == 0 || size >= 0x7FFF0000 && size <= 0x80000000 || size >= 0xFFFF0000 {
				size = longSize
			}
			return &Decoder{Rate: rate, read: format.blocks(in, size)}, nil
		}
		chunk, err := in.Peek(int(min(size, 40)))
		if err != nil {
			return nil, cutOff(err)
		}
		if name == "ds64" && len(chunk) >= 16 && littleEndian.Uint64(chunk[8:]) > 0 {
			longSize = int64(littleEndian.Uint64(chunk[8:]))
		}
		if name == "fmt " {
			format, rate, err = parseFormat(chunk)
			if err != nil {
				return nil, err
			}
		}
		skip = size + size%2
	}
}
