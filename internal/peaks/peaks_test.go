package peaks_test

import (
	"math"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/peaks"
	"github.com/semblance/semblance/internal/sigtest"
)

const rate = 8000

func extract(t testing.TB, rate int, samples []float32, chunk int) fingerprint.Fingerprint {
	t.Helper()
	e := peaks.NewExtractor(rate)
	for part := range slices.Chunk(samples, chunk) {
		e.Write(part)
	}
	f, err := e.Fingerprint(float64(len(samples)) / float64(rate))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func noise(samples int, level float64) []float32 {
	random, all := sigtest.Rand(1), make([]float32, samples)
	for i := range all {
		all[i] = float32(level * (random.Float64() - random.Float64()))
	}
	return all
}

func TestChunksChangeNothing(t *testing.T) {
	samples := sigtest.Melody{Seed: 1}.Samples(22050, 0, 7)
	whole := extract(t, 22050, samples, len(samples))
	for _, chunk := range []int{1, 441, 4097} {
		if got := extract(t, 22050, samples, chunk); got != whole || got.Len() == 0 {
			t.Errorf("chunks of %d give %d marks, and other ones than the whole's %d", chunk, got.Len(), whole.Len())
		}
	}
}

func TestSilenceAndDitherHaveNoMarks(t *testing.T) {
	for _, samples := range [][]float32{{0}, make([]float32, 5*rate), noise(20*rate, 1.0/(1<<15))} {
		if f := extract(t, rate, samples, 4096); f.Len() != 0 || f.IsZero() {
			t.Errorf("%d samples give %d marks", len(samples), f.Len())
		}
	}
}

func TestEveryShortLengthGivesAFingerprint(t *testing.T) {
	loud := noise(3*rate, 1<<31)
	for length := 1; length < len(loud); length += 1 + length/8 {
		extract(t, rate, loud[:length], 4096)
	}
}

func TestALongSoundStaysWithinTwoMegabytesAnHour(t *testing.T) {
	const seconds = 300
	f := extract(t, rate, noise(seconds*rate, 0.3), 4096)
	// An hour's times take four more bits.
	anHour := (f.Size() + f.Len()/2) * 3600 / seconds
	if anHour > 2e6 || anHour < 1e6 {
		t.Errorf("an hour would be %d bytes", anHour)
	}
}

func TestRecoverFindsTheNotesInEveryForm(t *testing.T) {
	// Each quarter of a second has one note, of the given semitones above 160 Hz.
	notes := []float64{20, 24, 31, 27, 35, 22, 29, 33, 25, 37, 21, 30, 26, 34, 23, 32, 28, 36, 20, 27, 24, 31, 35, 22}
	var samples []float32
	for _, note := range notes {
		for i := range rate / 4 {
			envelope := math.Sin(math.Pi * float64(i) / (rate / 4))
			samples = append(samples, float32(envelope*math.Sin(2*math.Pi*160*math.Exp2(note/12)*float64(i)/rate)))
		}
	}
	query := extract(t, rate, samples, 4096)
	stored, _ := query.Stored()
	for f, tolerance := range map[fingerprint.Fingerprint]float64{stored: 0.5, query.Private(1 << 40): 1.5} {
		points, right := peaks.Recover(f, 30), 0
		for _, p := range points {
			note := min(int(math.Round(p.Seconds*4)), len(notes)-1)
			if math.Abs(p.Height*160/3-notes[note]) <= tolerance {
				right++
			}
		}
		if len(points) < len(notes) || right < len(points)*7/10 {
			t.Errorf("form %d: %d of %d points are on a note", f.Form(), right, len(points))
		}
	}
}

func BenchmarkFourMinutes(b *testing.B) {
	samples := sigtest.Melody{Seed: 1}.Samples(44100, 0, 240)
	for i, x := range noise(len(samples), 0.05) {
		samples[i] += x
	}
	for b.Loop() {
		extract(b, 44100, samples, 4096)
	}
}
