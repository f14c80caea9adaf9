package sound

import (
	"errors"
	"io"

	"github.com/tphakala/go-flac"
	flacpcm "github.com/tphakala/go-flac/pcm"
)

func newFLAC(in io.Reader) (*Decoder, error) {
	wholeBytes := func(d *flacpcm.Decoder) { flacpcm.WithConvertTo(max(16, (d.Info().BitDepth+7)&^7))(d) }
	// Each frame's own checksum is still checked.
	stream, err := flacpcm.NewDecoder(in, wholeBytes, flacpcm.SkipMD5Verification())
	if err != nil {
		return nil, flacError(err)
	}
	info := stream.Info()
	format := pcm{channels: info.Channels, width: stream.OutputBitDepth() / 8}
	// Tags may follow the last frame, so reading stops at the declared length.
	size := int64(info.TotalSamples) * int64(format.channels*format.width)
	if size == 0 {
		size = unknownSize
	}
	return &Decoder{Rate: info.SampleRate, read: format.blocks(flacReader{stream}, size)}, nil
}

type flacReader struct{ io.Reader }

func (r flacReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, flacError(err)
}

func flacError(err error) error {
	switch {
	case errors.Is(err, flac.ErrTruncatedStream), errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case err == nil, errors.Is(err, io.EOF):
		return err
	}
	return unsupported(err)
}
