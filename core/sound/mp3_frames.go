package sound

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// frames finds the whole frames of an MP3 among its tags, cover art and stray bytes.
type frames struct {
	in    *bufio.Reader
	first header
	// free is the size of an unpadded frame, if the bit rate is free.
	free int
	// owed is how many more frames the file has declared.
	owed int64
}

// maxLead is how many stray bytes may come before the first frame. Sound that has
// more is likelier to be another kind of MPEG audio.
const maxLead = 1 << 16

// next returns the next frame, which the next call overwrites. Where that is not straight
// after the last, two more must follow it, or the end.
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
	if f.first == 0 {
		f.first = h
	}
	f.owed--
	if !h.continues(f.first) {
		return nil, unsupported("it is an MP3 whose sample rate changes")
	}
	_, err := f.in.Discard(len(frame))
	return frame, err
}

// gaps reads a frame that describes the file instead of holding sound. It returns how
// many samples the encoder and decoder add at the start, and how many are real, or −1.
func (f *frames) gaps(frame []byte) (delay, length int64, describes bool) {
	const decoderDelay, longestLead = 529, 42
	lead := frame[:min(len(frame), longestLead)]
	at := -1
	for _, name := range []string{"Xing", "Info", "VBRI"} {
		at = max(at, bytes.Index(lead, []byte(name)))
	}
	if at < 0 {
		return 0, -1, false
	}
	// Only LAME's form, which ffmpeg also writes, gives the gaps.
	const allFields, encoderAt = 15, 120
	info := frame[at:]
	if len(info) < encoderAt+24 || info[0] == 'V' || info[7] != allFields || info[encoderAt] != 'L' {
		return 0, -1, true
	}
	gaps := binary.BigEndian.Uint32(info[encoderAt+20:])
	before, after := int64(gaps>>12&0xFFF), int64(gaps&0xFFF)
	f.owed = int64(binary.BigEndian.Uint32(info[8:]))
	return before + decoderDelay, f.owed*int64(f.first.samples()) - before - after, true
}
