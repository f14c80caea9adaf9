package spectral

import (
	"math"
	"slices"
	"testing"
)

func TestPeriodicResamplerKeepsALowToneAndDropsAHighOne(t *testing.T) {
	const to, low, high = 8000, 1234, 6100
	for _, from := range []int{4000, 8000, 11025, 16000, 22050, 44100, 48000, 192000} {
		samples := make([]float32, 3*from+17)
		for i := range samples {
			phase := 2 * math.Pi * float64(i) / float64(from)
			samples[i] = float32(math.Sin(low * phase))
			if from > 2*high {
				samples[i] += float32(math.Sin(high * phase))
			}
		}
		r, ok := newPeriodicResampler(from, to)
		if !ok {
			t.Fatalf("%d has no period", from)
		}
		var got []float32
		for part := range slices.Chunk(samples, 1000) {
			got = r.appendTo(got, part)
		}
		got = r.flush(got)
		if want := (len(samples)*to + from - 1) / from; len(got) != want {
			t.Fatalf("from %d: %d outputs, want %d", from, len(got), want)
		}
		for i := 20; i < len(got)-20; i++ {
			if want := math.Sin(2 * math.Pi * low * float64(i) / to); math.Abs(float64(got[i])-want) > 0.01 {
				t.Fatalf("from %d: output %d is %v, want %v", from, i, got[i], want)
			}
		}
	}
}
