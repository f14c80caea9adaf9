package media

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	oldermp3 "github.com/hajimehoshi/go-mp3"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
)

// melody is four seconds of plucked notes over a little noise.
const melody = "aevalsrc='0.4*exp(-5*mod(t*4,1))*sin(2*PI*mod(t,0.25)*(450+250*sin(7*floor(t*4)^2)))" +
	"+0.02*random(0)-0.01':s=44100:d=4"

// encodeSound saves the melody. Any further input comes first in options.
func encodeSound(t *testing.T, name, options string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	args := slices.Concat([]string{"-v", "error", "-f", "lavfi", "-i", melody}, strings.Fields(options), []string{path})
	if out, err := exec.Command("ffmpeg", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func editSound(t *testing.T, path string, edit func([]byte) []byte) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err := errors.Join(err, os.WriteFile(path, edit(data), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// soundDistance is the distance between two files under audio-copy, as a share of its copy distance.
func soundDistance(t *testing.T, a, b string) float64 {
	t.Helper()
	p, _ := profile.Named(profile.AudioCopy1)
	var items [2]signature.Item
	for i, path := range []string{a, b} {
		var err error
		if items[i], err = new(Extractor).File(t.Context(), path, p); err != nil {
			t.Fatalf("%s: %v", filepath.Base(path), err)
		}
	}
	result, err := refine.Compare(items[0], items[1], p, refine.SQFD)
	if err != nil {
		t.Fatal(err)
	}
	return result.Distance / p.CopyDistance
}

const withCover = "-f lavfi -i testsrc=d=1:r=1 -map 0 -map 1 -c:v png -disposition:v attached_pic"

func TestMP3WAVAndFLACNeedNoFFmpeg(t *testing.T) {
	original := encodeSound(t, "original.wav", "")
	paths := []string{
		// Zero in each header's bit rate makes a stream a free one.
		editSound(t, encodeSound(t, "free.mp3", "-ar 48000 -b:a 320k -write_xing 0"), func(b []byte) []byte {
			return bytes.ReplaceAll(b, []byte("\xFF\xFB\xE4"), []byte("\xFF\xFB\x04"))
		}),
	}
	for name, options := range map[string]string{
		"stereo.mp3": "-ac 2 -q:a 2", "cover.mp3": withCover, "mpeg2.mp3": "-ar 24000",
		"padded.mp3":  "-ar 22050 -b:a 32k",
		"delayed.mp3": "-write_xing 0 -id3v2_version 0 -write_id3v1 1", "named wrongly é.OGG": "-f mp3",
		"mpeg25.mp3": "-ar 11025 -b:a 32k", "surround.wav": "-ac 6 -ar 96000 -c:a pcm_s24le",
		"telephone.wav": "-ar 8000",
		"cover.flac":    withCover, "deep.flac": "-ac 2 -ar 24000 -sample_fmt s32",
	} {
		paths = append(paths, encodeSound(t, name, options))
	}
	addTag := func(b []byte) []byte { return append(b, "TAG"+strings.Repeat(" ", 125)...) }
	paths = append(paths, editSound(t, encodeSound(t, "tagged.flac", ""), addTag))
	rf64 := encodeSound(t, "rf64.wav", "-rf64 always")
	t.Setenv("PATH", "")
	for _, path := range paths {
		if f, err := Identify(t.Context(), path); f.Kind != profile.Audio {
			t.Errorf("%s is %q: %v", filepath.Base(path), f.Kind, err)
		}
		if d := soundDistance(t, path, original); d > 1 {
			t.Errorf("%s is %.2f copy distances away", filepath.Base(path), d)
		}
	}
	if d := soundDistance(t, rf64, original); d != 0 {
		t.Errorf("RF64 is %.2f copy distances away", d)
	}
}

func TestOtherSoundGoesToFFmpeg(t *testing.T) {
	original := encodeSound(t, "original.wav", "")
	for name, options := range map[string]string{
		"layer2.mp3": "-c:a mp2 -f mp2", "adpcm.wav": "-c:a adpcm_ms", "-a.ogg": "", "a.opus": "",
		"cover.m4a": withCover, "a.aiff": "", "film.mp4": "-f lavfi -i testsrc=d=4:r=1:s=32x32",
		"longer film.mkv": "-f lavfi -i testsrc=d=9:r=1:s=32x32",
	} {
		if d := soundDistance(t, encodeSound(t, name, options), original); d > 1 {
			t.Errorf("%s is %.2f copy distances away", name, d)
		}
	}
	if d := soundDistance(t, encodeSound(t, "backwards.wav", "-af areverse"), original); d <= 1 {
		t.Errorf("another sound is %.2f copy distances away", d)
	}
	path := encodeSound(t, "adpcm.wav", "-c:a adpcm_ms")
	t.Setenv("PATH", "")
	_, err := new(Extractor).File(t.Context(), path, profile.Default(profile.Audio))
	if !errors.Is(err, ffmpeg.ErrNotInstalled) || !strings.Contains(err.Error(), "codec 0x2") {
		t.Errorf("with no ffmpeg: %v", err)
	}
}

func decodedSamples(t *testing.T, path string) (all []float32) {
	t.Helper()
	data, _ := os.ReadFile(path) // nothing is refused as empty
	d, err := sound.NewDecoder(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for samples, err := range decodeAhead(d, make([]soundBlock, 3)) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, samples...)
	}
	return all
}

func TestBlocksDecodedApartGiveFFmpegsSamples(t *testing.T) {
	const longer = "-af aloop=3:176400 "
	for _, c := range [][2]string{
		{"a.mp3", "-b:a 32k"}, {"a.mp3", "-ac 2 -q:a 2"}, {"a.mp3", "-ar 22050 -ac 2 -b:a 32k"},
		{"a.mp3", "-ar 24000 -b:a 8k"}, {"a.mp3", "-ar 8000"}, {"a.flac", "-ac 2"}, {"a.flac", "-sample_fmt s32"},
	} {
		path := encodeSound(t, c[0], longer+c[1])
		got, want := decodedSamples(t, path), decodedSamples(t,
			encodeSound(t, "a.wav", "-i "+path+" -map 1 -c:a pcm_f32le"))
		if len(got) < len(want) || len(got) > len(want)+1152 {
			t.Fatalf("%v: %d samples, want %d", c, len(got), len(want))
		}
		for i := range want {
			if math.Abs(float64(got[i]-want[i])) > 1e-4 {
				t.Fatalf("%v: sample %d is %v, want %v", c, i, got[i], want[i])
			}
		}
	}
}

// The MP3 decoder is young, so one that shares no code with it or with ffmpeg checks it too.
func TestMP3AgreesWithAnIndependentDecoder(t *testing.T) {
	// With no frame that gives the gaps, neither decoder trims anything.
	const untrimmed = "-af aloop=1:176400 -write_xing 0 -id3v2_version 0 "
	for _, options := range []string{"-b:a 64k", "-ac 2 -q:a 2", "-ar 48000 -ac 2 -b:a 320k -joint_stereo 0",
		"-ar 32000"} {
		path := encodeSound(t, "a.mp3", untrimmed+options)
		reference, err := oldermp3.NewDecoder(bytes.NewReader(testmedia.Read(t, path)))
		if err != nil {
			t.Fatal(err)
		}
		want := make([][2]int16, reference.Length()/4) // it always gives two channels
		if err := binary.Read(reference, binary.LittleEndian, want); err != nil {
			t.Fatal(err)
		}
		got := decodedSamples(t, path)
		if len(got) != len(want) {
			t.Fatalf("%s: %d samples, want %d", options, len(got), len(want))
		}
		for i, pair := range want {
			mean := (float64(pair[0]) + float64(pair[1])) / 2
			if math.Abs(float64(got[i])*(1<<15)-mean) > 2 {
				t.Fatalf("%s: sample %d is %v, want %v", options, i, got[i]*(1<<15), mean)
			}
		}
	}
}

func TestBadSoundFilesNameTheirCause(t *testing.T) {
	halve := func(b []byte) []byte { return b[:len(b)/2+7] }
	for path, want := range map[string]string{
		editSound(t, encodeSound(t, "a.wav", ""), halve):                              "cut off",
		editSound(t, encodeSound(t, "a.flac", ""), halve):                             "cut off",
		editSound(t, encodeSound(t, "a.mp3", ""), halve):                              "cut off",
		editSound(t, encodeSound(t, "a.m4a", ""), halve):                              "moov atom not found",
		editSound(t, encodeSound(t, "a.m4a", "-movflags +faststart"), halve):          "cut off",
		editSound(t, encodeSound(t, "a.webm", ""), halve):                             "cut off",
		editSound(t, encodeSound(t, "a.mp3", ""), func([]byte) []byte { return nil }): "is empty",
		encodeSound(t, "mute.mp4", "-f lavfi -i testsrc=d=1:r=1:s=32x32 -an"):         "holds no sound",
	} {
		_, err := new(Extractor).File(t.Context(), path, profile.Default(profile.Audio))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", filepath.Base(path), err, want)
		}
	}
}

func TestCancellingStopsASound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := new(Extractor).File(ctx, encodeSound(t, "a.mp3", ""), profile.Default(profile.Audio))
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
