package sound_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
)

// Files from real encoders are tested in edge/media, where ffmpeg can run.

func pack(values ...any) (b []byte) {
	for _, v := range values {
		if text, ok := v.(string); ok {
			v = []byte(text)
		}
		b, _ = binary.Append(b, binary.LittleEndian, v)
	}
	return b
}

func wav(codec, channels, bits uint16, samples any) []byte {
	data := pack(samples)
	return pack("RIFF", uint32(0), "WAVE", "JUNK", uint32(3), "odd\x00",
		"fmt ", uint32(16), codec, channels, uint32(8000), uint32(0), channels*bits/8, bits,
		"data", uint32(len(data)), data)
}

// mp3 is frames of silence, at 128 kbit/s and 44.1 kHz.
func mp3(frames int) []byte {
	return bytes.Repeat(pack("\xFF\xFB\x90\x00", make([]byte, 413)), frames)
}

func tag(content []byte) []byte {
	n := len(content)
	return pack("ID3\x03\x00\x00", []byte{byte(n >> 21 & 127), byte(n >> 14 & 127), byte(n >> 7 & 127), byte(n & 127)},
		content)
}

func decode(r io.Reader) (all []float32, err error) {
	d, err := sound.NewDecoder(r)
	if err != nil {
		return nil, err
	}
	for samples, err := range d.All() {
		if err != nil {
			return nil, err
		}
		all = append(all, samples...)
	}
	return all, nil
}

func TestEveryKindOfWAVGivesTheSameSamples(t *testing.T) {
	plain := wav(1, 1, 16, []int16{1 << 14, -1 << 13})
	for name, file := range map[string][]byte{
		"8-bit":         wav(1, 1, 8, []byte{192, 96}),
		"16-bit":        plain,
		"24-bit":        wav(1, 1, 24, []byte{0, 0, 0x40, 0, 0, 0xE0}),
		"32-bit":        wav(1, 1, 32, []int32{1 << 30, -1 << 29}),
		"float stereo":  wav(3, 2, 32, []float32{1, 0, -0.25, -0.25}),
		"16-bit stereo": wav(1, 2, 16, []int16{3 << 13, 1 << 13, 1 << 13, -3 << 13}),
		"double":        wav(3, 1, 64, []float64{0.5, -0.25}),
		"trailing tags": pack(plain, "LIST", uint32(4), "INFO"),
		"leading tag":   pack(tag([]byte("title")), plain),
		"from a pipe":   bytes.Replace(plain, pack("data", uint32(4)), pack("data", uint32(math.MaxUint32)), 1),
	} {
		got, err := decode(iotest.OneByteReader(bytes.NewReader(file)))
		if err != nil || !slices.Equal(got, []float32{0.5, -0.25}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestTagsAndJunkAreNeverTakenForFrames(t *testing.T) {
	junk := bytes.Repeat([]byte("\xFF\xFB\x92\x00 looks like a frame"), 500)
	for name, file := range map[string][]byte{
		"several tags":     pack(tag(mp3(5)), tag(junk), make([]byte, 700), mp3(10)),
		"trailing art":     pack(mp3(10), "APETAGEX", junk, "TAG", make([]byte, 125)),
		"joined":           pack(tag(junk), mp3(4), "TAG", make([]byte, 125), tag(mp3(5)), mp3(6)),
		"ends in a frame":  mp3(11)[:11*417-9],
		"begins in a tear": pack("\xFF\x00", mp3(11)[200:]),
	} {
		if got, err := decode(bytes.NewReader(file)); err != nil || len(got) != 10*1152 {
			t.Errorf("%s: %d samples, %v", name, len(got), err)
		}
	}
}

func TestDamagedAndUnsupportedInputAreDifferentErrors(t *testing.T) {
	whole := wav(1, 1, 16, make([]int16, 50000))
	for _, c := range []struct {
		file []byte
		kind error
		want string
	}{
		{nil, signature.ErrInvalid, "is empty"},
		{whole[:30], signature.ErrInvalid, "cut off"},
		{whole[:70000], signature.ErrInvalid, "cut off"},
		{tag(make([]byte, 500))[:100], signature.ErrInvalid, "cut off"},
		{pack("fLaC", uint32(0x22000000), "\x10\x00\x10\x00\x00"), signature.ErrInvalid, "cut off"},
		{pack("ID3\x03\x00\x00\x7F\x7F\x7F\x7F", mp3(3)), signature.ErrInvalid, "the limit is 64 MiB"},
		{wav(1, 9999, 16, []int16{0}), signature.ErrInvalid, "the limit is 1 to 256"},
		{wav(1, 1, 16, []int16{}), signature.ErrInvalid, "has no samples"},
		{wav(7, 1, 8, []byte{0}), sound.ErrUnsupported, "codec 0x7"},
		{[]byte("OggS and so on"), sound.ErrUnsupported, "not MP3, WAV or FLAC"},
		{bytes.ReplaceAll(mp3(5), []byte("\xFF\xFB"), []byte("\xFF\xFD")), sound.ErrUnsupported, "no whole frame"},
	} {
		_, err := sound.Extract(bytes.NewReader(c.file), profile.Default(profile.Audio))
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAFailedReadIsNotTheEndOfTheSound(t *testing.T) {
	for _, file := range [][]byte{mp3(400), wav(1, 1, 16, make([]int16, 90000))} {
		_, err := decode(io.MultiReader(bytes.NewReader(file[:len(file)/2]), iotest.ErrReader(io.ErrClosedPipe)))
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%q: %v", file[:4], err)
		}
	}
}

func TestADamagedFrameIsSilentButADamagedFileIsNot(t *testing.T) {
	damaged := pack("\xFF\xFB\x90\x00", bytes.Repeat([]byte{0xFE}, 413))
	if got, err := decode(bytes.NewReader(pack(mp3(5), damaged, mp3(4)))); err != nil || len(got) != 10*1152 {
		t.Errorf("one frame: %d samples, %v", len(got), err)
	}
	if _, err := decode(bytes.NewReader(bytes.Repeat(damaged, 10))); !errors.Is(err, sound.ErrUnsupported) {
		t.Errorf("every frame: %v", err)
	}
}

func TestRandomFramesGiveSamplesOrAreUnsupported(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		file := pack("\xFF\xF3\xC4\x00", make([]byte, 380))
		for i := 5; i < len(file); i++ {
			file[i] = byte(r.Uint32())
		}
		got, err := decode(bytes.NewReader(bytes.Repeat(file, 4)))
		if !errors.Is(err, sound.ErrUnsupported) && len(got) != 4*576 {
			t.Fatalf("%d samples, %v", len(got), err)
		}
	}
}

func ExampleExtract() {
	file := bytes.NewReader(wav(1, 1, 16, []int16{0, 9000, 0, -9000}))
	it, err := sound.Extract(file, profile.Default(profile.Audio))
	fmt.Println(it.Profile, len(it.Windows), err)
	// Output: audio-1 1 <nil>
}
