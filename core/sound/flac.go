package sound

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"log"
	"sync"

	"github.com/mewkiz/flac"
)

func newFLAC(in *bufio.Reader) (*Decoder, error) {
	stream, err := flac.New(in)
	if err != nil {
		return nil, flacError(err)
	}
	info, read := stream.Info, uint64(0)
	if info.SampleRate == 24000 || info.SampleRate == 176400 {
		hushFLAC()
	}
	return &Decoder{Rate: int(info.SampleRate), appendBlock: func(dst []float32) ([]float32, error) {
		// Tags may follow the last frame.
		if _, err := in.Peek(1); info.NSamples > 0 && read >= info.NSamples || info.NSamples == 0 && errors.Is(err, io.EOF) {
			return dst, io.EOF
		}
		frame, err := stream.ParseNext()
		if err != nil {
			return dst, flacError(err)
		}
		read += uint64(frame.BlockSize)
		scale := 2 / float32(uint64(len(frame.Subframes))<<info.BitsPerSample)
		for i := range int(frame.BlockSize) {
			var sum float32
			for _, channel := range frame.Subframes {
				sum += float32(channel.Samples[i])
			}
			dst = append(dst, sum*scale)
		}
		return dst, nil
	}}, nil
}

func flacError(err error) error {
	if errors.Is(cutOff(err), errCutOff) {
		return errCutOff
	}
	return unsupported(err)
}

// hushFLAC drops the plea for test files that the library logs for every frame at
// two sample rates. It has no setting for that. Other lines pass.
var hushFLAC = sync.OnceFunc(func() { log.SetOutput(withoutPleas{log.Writer()}) })

type withoutPleas struct{ io.Writer }

func (w withoutPleas) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("The flac library test cases")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}
