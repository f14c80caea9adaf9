package sound

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/tphakala/go-mp3"
)

// The decoder is not hajimehoshi/go-mp3, which refuses MPEG-2.5 and free bit rates, and cannot decode
// a block alone. That one is older and better tried, so the tests check this one against it.

// blockFrames is how many frames of its own a block has.
const blockFrames = 128

// mp3Reader cuts a stream into blocks that decode alone, each to the samples that it
// would give in the stream. To that end a block begins with the last frames before it.
type mp3Reader struct {
	frames
	// held is the frames that the next block begins with, and sizes their sizes.
	// The first lead of them belong to the block before.
	held  []byte
	sizes []int
	lead  int
	// at is the number of the next block's first sample, and length that of the real samples, or −1.
	at, length int64
}

func newMP3(in *bufio.Reader) (*Decoder, error) {
	r := &mp3Reader{frames: frames{in: in}}
	frame, err := r.next()
	if errors.Is(err, io.EOF) {
		return nil, unsupported("it has no whole frame of MPEG layer III")
	}
	if err != nil {
		return nil, err
	}
	delay, length, describes := r.gaps(frame)
	r.at = -delay
	r.length = length
	if !describes {
		r.held = slices.Clone(frame)
		r.sizes = []int{len(frame)}
	}
	return &Decoder{Rate: r.first.rate(), read: r.read}, nil
}

func (r *mp3Reader) read(b *Block) error {
	b.data = append(b.data[:0], r.held...)
	for len(r.sizes) < r.lead+blockFrames {
		frame, err := r.next()
		if errors.Is(err, io.EOF) && len(r.sizes) > r.lead {
			break
		}
		if err != nil {
			return err
		}
		b.data = append(b.data, frame...)
		r.sizes = append(r.sizes, len(frame))
	}
	run := mp3Run{sizes: r.sizes, lead: r.lead, frameSamples: r.first.samples(), at: r.at, length: r.length}
	b.decode = run.decode
	r.at += int64((len(r.sizes) - r.lead) * run.frameSamples)
	r.holdLead(b.data)
	return nil
}

// holdLead keeps the two last frames, which fill the decoder's filters, and before them
// the frames in which their data may begin: the bit reservoir.
func (r *mp3Reader) holdLead(data []byte) {
	const filterFrames = 2
	start := len(data)
	reservoir := 0
	r.lead = 0
	for r.lead < min(len(r.sizes), blockFrames) && reservoir < r.first.layout().reservoir {
		size := r.sizes[len(r.sizes)-1-r.lead]
		start -= size
		if r.lead >= filterFrames {
			reservoir += size - headerAt(data[start:]).overhead()
		}
		r.lead++
	}
	r.held = append(r.held[:0], data[start:]...)
	r.sizes = slices.Clone(r.sizes[len(r.sizes)-r.lead:])
}

// mp3Run is what the reader knew of a block.
type mp3Run struct {
	sizes              []int
	lead, frameSamples int
	at, length         int64
}

func (r mp3Run) decode(b *Block) error {
	decoder := mp3.NewDecoder()
	interleaved := make([]float32, 2*r.frameSamples)
	data := b.data
	lost := 0
	b.samples = slices.Grow(b.samples[:0], blockFrames*r.frameSamples)
	for i, size := range r.sizes {
		n, info, err := decoder.DecodeFrame(data, interleaved)
		if err != nil {
			return unsupported(err)
		}
		data = data[size:]
		if i < r.lead {
			continue
		}
		// A damaged frame is silent, as is one whose data was cut away with the file's start.
		if n == 0 || info.FrameBytes != size {
			clear(interleaved)
			lost++
		}
		mixFrame(interleaved, r.frameSamples, info.Channels)
		from, to := max(0, -r.at), int64(r.frameSamples)
		// Only the frame where the declared length ends is trimmed: files get joined.
		if r.at < r.length {
			to = min(to, r.length-r.at)
		}
		b.samples = append(b.samples, interleaved[min(from, to):to]...)
		r.at += int64(r.frameSamples)
	}
	if 2*lost > len(r.sizes) {
		return unsupported("most of its frames cannot be decoded")
	}
	return nil
}

// mixFrame leaves the mean of the channels at the start of samples. They are cut to 16 bits
// first, since the profiles ignore level, and would hear the noise in an encoder's silence.
func mixFrame(samples []float32, n, channels int) {
	const most = 1<<15 - 1
	whole := func(x float32) int64 { return min(max(int64(x*most), -most), most) }
	for i := range n {
		if channels == 2 {
			samples[i] = float32(whole(samples[2*i])+whole(samples[2*i+1])) * 0x1p-16
		} else {
			samples[i] = float32(whole(samples[i])) * 0x1p-15
		}
	}
}
