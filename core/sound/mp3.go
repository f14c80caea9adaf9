package sound

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/hajimehoshi/go-mp3"
)

// header is the first four bytes of a frame of MPEG-1 or MPEG-2 layer III, or 0.
type header uint32

func headerAt(b []byte) header {
	if len(b) < 4 {
		return 0
	}
	h := header(binary.BigEndian.Uint32(b))
	if h&0xFFF60000 != 0xFFF20000 || h>>12&15 == 0 || h>>12&15 == 15 || h>>10&3 == 3 || h&3 == 2 {
		return 0
	}
	return h
}

func (h header) mpeg2() int   { return int(^h >> 19 & 1) }
func (h header) padding() int { return int(h >> 9 & 1) }
func (h header) samples() int { return 1152 >> h.mpeg2() }
func (h header) rate() int    { return [...]int{44100, 48000, 32000}[h>>10&3] >> h.mpeg2() }

var kilobits = [2][15]int{
	{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
	{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
}

// mpeg1Size is the size that a frame with no padding would have in MPEG-1.
func (h header) mpeg1Size() int { return 144_000 * kilobits[h.mpeg2()][h>>12&15] / h.rate() }
func (h header) size() int      { return h.mpeg1Size()>>h.mpeg2() + h.padding() }

// garbled reports a frame that go-mp3 would turn into noise with no error. In MPEG-2
// it halves the padding with the size, and it has only MPEG-1's intensity stereo.
func (h header) garbled() bool {
	intensity := h>>6&3 == 1 && h>>4&1 == 1
	return (h.mpeg1Size()+h.padding())>>h.mpeg2() != h.size() || h.mpeg2() == 1 && intensity
}

// frames gives go-mp3 whole frames and nothing else. Left to itself, it finds false
// frames in tags and cover art.
type frames struct {
	in    *bufio.Reader
	first header
	// rest is what is unread of the current frame.
	rest []byte
	// err is kept because go-mp3 replaces its reader's errors.
	err error
}

// maxLead is how many stray bytes may come before the first frame. Sound that has
// more is likelier to be another kind of MPEG audio.
const maxLead = 1 << 16

// next moves to the next frame. Where that is not straight after the last, two more
// must follow it, or the end.
func (f *frames) next() error {
	for stray := 0; f.first != 0 || stray < maxLead; stray++ {
		if _, err := skipTags(f.in); err != nil && f.first == 0 {
			return err
		}
		const threeFrames = 3 * 1441
		ahead, err := f.in.Peek(threeFrames)
		if err != nil && (len(ahead) == 0 || !errors.Is(err, io.EOF)) {
			return err
		}
		if h := headerAt(ahead); h != 0 && h.size() <= len(ahead) && (stray == 0 && f.first != 0 || beginsRun(ahead)) {
			if f.first == 0 {
				f.first = h
			}
			if h.garbled() || h.rate() != f.first.rate() {
				return unsupported("it is a kind of MP3 that go-mp3 misreads")
			}
			f.rest = ahead[:h.size()]
			_, err = f.in.Discard(h.size())
			return err
		}
		_, _ = f.in.Discard(1) // it has been peeked
	}
	return io.EOF
}

func beginsRun(b []byte) bool {
	first := headerAt(b)
	for range 3 {
		h := headerAt(b)
		if h == 0 || h.rate() != first.rate() {
			return len(b) == 0
		}
		b = b[min(len(b), h.size()):]
	}
	return true
}

func (f *frames) Read(p []byte) (int, error) {
	if len(f.rest) == 0 && f.err == nil {
		f.err = f.next()
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, f.err
}

// skipInfo drops a first frame that describes the file and holds no sound. It returns
// how many samples the encoder and decoder add at the start, and how many are real,
// or −1.
func (f *frames) skipInfo() (delay, length int64) {
	const decoderDelay, longestSideInfo = 529, 42
	lead := f.rest[:min(len(f.rest), longestSideInfo)]
	at := max(bytes.Index(lead, []byte("Xing")), bytes.Index(lead, []byte("Info")), bytes.Index(lead, []byte("VBRI")))
	if at < 0 {
		return 0, -1
	}
	info := f.rest[at:]
	f.rest = nil
	const allFields, encoderAt = 15, 120
	if len(info) < encoderAt+24 || info[0] == 'V' || info[7] != allFields || info[encoderAt] != 'L' {
		return 0, -1
	}
	gaps := binary.BigEndian.Uint32(info[encoderAt+20:])
	before, after := int64(gaps>>12&0xFFF), int64(gaps&0xFFF)
	return before + decoderDelay, int64(binary.BigEndian.Uint32(info[8:]))*int64(f.first.samples()) - before - after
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
	if err := f.next(); errors.Is(err, io.EOF) {
		return nil, unsupported("it has no whole frame of MPEG-1 or MPEG-2 layer III at a fixed bit rate")
	} else if err != nil {
		return nil, err
	}
	delay, length := f.skipInfo()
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
