package spectral

import (
	"fmt"
	"math"
	"testing"
)

func sine(hertz float64, rate, n int) []float32 {
	samples := make([]float32, n)
	for i := range samples {
		samples[i] = float32(math.Sin(2 * math.Pi * hertz * float64(i) / float64(rate)))
	}
	return samples
}

func TestResamplingKeepsWhatFitsAndRemovesTheRest(t *testing.T) {
	const to = 16000
	for _, from := range []int{8000, 11025, 16000, 22050, 44100, 44101, 48000, 192000} {
		for hertz, gain := range map[float64]float32{100: 1, 2900: 1, 9500: 0} {
			if 2*hertz > float64(from) {
				continue
			}
			r := newResampler(from, to)
			got, want := r.flush(r.appendTo(nil, sine(hertz, from, from))), sine(hertz, to, to)
			if len(got) != to {
				t.Fatalf("a second at %d became %d samples", from, len(got))
			}
			for i := 100; i < to-100; i++ {
				if math.Abs(float64(got[i]-gain*want[i])) > 2e-3 {
					t.Fatalf("%v Hz from %d: sample %d is %v, want %v", hertz, from, i, got[i], gain*want[i])
				}
			}
		}
	}
}

func ExampleNewTimbre() {
	s := NewTimbre(8000, func(w Window) {
		fmt.Printf("%.0f to %.0f s: %d samples of %d dimensions\n", w.Start, w.End, w.Samples.N, w.Samples.Dims)
	})
	s.Write(make([]float32, 10*8000))
	s.Close()
	// Output:
	// 0 to 6 s: 600 samples of 41 dimensions
	// 3 to 9 s: 600 samples of 41 dimensions
	// 4 to 10 s: 600 samples of 41 dimensions
}
