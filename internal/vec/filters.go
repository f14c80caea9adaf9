package vec

// Filters applies Pad filters to one signal: dst[j] = Σ_i signal[i]·taps[i·Pad+j]. With a
// filter to a lane, there is no sum across a vector, which costs more than a short filter.
func Filters(dst *[Pad]float32, taps, signal []float32) {
	filters(dst[:], taps, signal[:len(taps)/Pad])
	leave()
}
