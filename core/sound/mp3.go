package sound

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/hajimehoshi/go-mp3"
)

// frames gives go-mp3 whole frames and nothing else. Left to itself, it finds false
// frames in tags and cover art.
type frames struct {
	repacker
	in    *bufio.Reader
	first header
	// free is the size of an unpadded frame, if the bit rate is free.
	free int
	// owed is how many more frames the file has declared.
	owed int64
	// rest is what is unread of the current frame.
	rest []byte
	// err is kept because go-mp3 replaces its reader's errors.
	err error
}

// maxLead is how many stray bytes may come before the first frame. Sound that has
// more is likelier to be another kind of MPEG audio.
const maxLead = 1 << 16

// next returns the next frame. Where that is not straight after the last, two more
// must follow it, or the end.
func (f *frames) next() ([]byte, error) {
	for stray := 0; f.first != 0 || stray < maxLead; stray++ {
		if _, err := skipTags(f.in); err != nil && f.first == 0 {
			return nil, err
		}
		ahead, err := f.in.Peek(3 * largestFrame)
		if err != nil && (len(ahead) == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		h := headerAt(ahead)
		if h != 0 && h.free() && f.first == 0 {
			f.free = freeSize(ahead)
		}
		inStep := stray == 0 && f.first != 0 && h.continues(f.first)
		switch {
		case h == 0 || h.free() && f.free == 0:
		case h.size(f.free) > len(ahead):
			// Many files end within a frame. Few of those that count their frames do.
			if inStep && f.owed > 1 {
				return nil, errCutOff
			}
		case inStep || beginsRun(ahead, f.free):
			return f.take(h, ahead[:h.size(f.free)])
		}
		_, _ = f.in.Discard(1) // it has been peeked
	}
	return nil, io.EOF
}

func (f *frames) take(h header, frame []byte) ([]byte, error) {
	f.first, f.owed = cmp.Or(f.first, h), f.owed-1
	if !h.continues(f.first) {
		return nil, unsupported("it is an MP3 whose sample rate changes")
	}
	if h.mpeg2() == 1 && h.intensityStereo() {
		return nil, unsupported("it is MPEG-2 with intensity stereo")
	}
	_, err := f.in.Discard(len(frame))
	return frame, err
}

func (f *frames) hold(frame []byte) {
	if f.rest = frame; len(frame) > 0 && f.first.needsRepacking() {
		f.rest = f.repack(frame)
	}
}

func (f *frames) Read(p []byte) (int, error) {
	if len(f.rest) == 0 && f.err == nil {
		var frame []byte
		frame, f.err = f.next()
		f.hold(frame)
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, f.err
}

// begin takes the first frame, which may describe the file instead of holding sound. It
// returns how many samples the encoder and decoder add at the start, and how many are
// real, or −1.
func (f *frames) begin(frame []byte) (delay, length int64) {
	const decoderDelay, longestLead = 529, 42
	lead := frame[:min(len(frame), longestLead)]
	at := max(bytes.Index(lead, []byte("Xing")), bytes.Index(lead, []byte("Info")), bytes.Index(lead, []byte("VBRI")))
	if at < 0 {
		f.hold(frame)
		return 0, -1
	}
	// Only LAME's form, which ffmpeg also writes, gives the gaps.
	const allFields, encoderAt = 15, 120
	info := frame[at:]
	if len(info) < encoderAt+24 || info[0] == 'V' || info[7] != allFields || info[encoderAt] != 'L' {
		return 0, -1
	}
	gaps := binary.BigEndian.Uint32(info[encoderAt+20:])
	before, after := int64(gaps>>12&0xFFF), int64(gaps&0xFFF)
	f.owed = int64(binary.BigEndian.Uint32(info[8:]))
	return before + decoderDelay, f.owed*int64(f.first.samples()) - before - after
}

// explain prefers the cause in the stream to what go-mp3 made of it.
func (f *frames) explain(err error) error {
	if f.err != nil {
		return f.err
	}
	return unsupported(err)
}

func newMP3(in *bufio.Reader) (*Decoder, error) {
	f := &frames{in: in}
	frame, err := f.next()
	if errors.Is(err, io.EOF) {
		return nil, unsupported("it has no whole frame of MPEG-1 or MPEG-2 layer III")
	} else if err != nil {
		return nil, err
	}
	delay, length := f.begin(frame)
	d, err := mp3.NewDecoder(f)
	if err != nil {
		return nil, cutOff(f.explain(err))
	}
	stereo, at := pcm{channels: 2, width: 2}, -delay
	data := make([]byte, 4*f.first.samples())
	return &Decoder{Rate: d.SampleRate(), appendBlock: func(dst []float32) ([]float32, error) {
		n, err := d.Read(data)
		if err != nil {
			return dst, f.explain(err)
		}
		from, to := max(0, -at), int64(n/4)
		// Only the frame where the declared length ends is trimmed: files get joined.
		if at < length {
			to = min(to, length-at)
		}
		at += int64(n / 4)
		return stereo.appendMono(dst, data[4*min(from, to):4*to]), nil
	}}, nil
}
