package sigtest

import "math"

// Melody is a run of plucked notes, which no other seed shares.
type Melody struct {
	Seed uint64
	// Faster and Higher change the tempo and the pitch: 0.05 is 5% more.
	Faster, Higher float64
}

// Samples plays the stretch of the melody between two of its own times, at a number of samples a second.
func (m Melody) Samples(rate int, from, to float64) []float32 {
	const noteSeconds, decay, level = 0.6, 7, 0.15
	tempo := 1 + m.Faster
	random := Rand(m.Seed)
	samples := make([]float32, int((to-from)/tempo*float64(rate)))
	for at := 0.0; at < to; at += 0.1 + 0.25*random.Float64() {
		hertz := 180 * math.Exp2(float64(random.IntN(36))/12) * (1 + m.Higher)
		loudness := level * (0.5 + random.Float64())
		first := int(math.Floor((at - from) / tempo * float64(rate)))
		for i := max(0, -first); i < int(noteSeconds/tempo*float64(rate)) && first+i < len(samples); i++ {
			seconds := float64(i) / float64(rate)
			sin, cos := math.Sincos(2 * math.Pi * hertz * seconds)
			// The product is the octave above.
			samples[first+i] += float32(loudness * math.Exp(-decay*seconds*tempo) * (sin + sin*cos))
		}
	}
	return samples
}
