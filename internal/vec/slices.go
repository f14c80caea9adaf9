package vec

// Op is an operation on each element of one or two slices. Every Op is rounded
// once, as IEEE 754 defines, so its result is the same on every machine.
type Op uint8

// The operations. Those from Sqrt on ignore their second operand.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Max  // of numbers that are not negative
	Min  // of numbers that are not negative
	Sqrt // of the magnitude
	SignedSqrt
	Abs
)

// Map sets dst[i] to op(a[i], b[i]). dst may be an operand, or start before one.
func Map(op Op, dst, a, b []float32) {
	n := len(dst) &^ (Pad - 1)
	mapOp(op, dst[:n], a[:n], b[:n])
	leave()
	mapOpPlain(op, dst[n:], a[n:len(dst)], b[n:len(dst)])
}

// Affine sets dst[i] to a[i]·scale + offset, rounding twice on every machine.
func Affine(dst, a []float32, scale, offset float32) {
	n := len(dst) &^ (Pad - 1)
	affine(dst[:n], a[:n], scale, offset)
	leave()
	affinePlain(dst[n:], a[n:len(dst)], scale, offset)
}

// AddScaled adds a[i]·scale to dst[i], rounding twice on every machine.
func AddScaled(dst, a []float32, scale float32) {
	n := len(dst) &^ (Pad - 1)
	addScaled(dst[:n], a[:n], scale)
	leave()
	addScaledPlain(dst[n:], a[n:len(dst)], scale)
}

// Combine sets dst to offset + Σ factors[d] × row d of rows, which are as long as dst,
// a multiple of Pad. It rounds after each product and each sum, on every machine.
func Combine(dst, rows, factors []float32, offset float32) {
	combine(dst, rows[:len(dst)*len(factors)], factors, offset)
	leave()
}

// Round sets dst[i] to the whole number nearest to a[i] within [low, high], both
// whole numbers below 2²² in size. The length is a multiple of Pad.
func Round(dst, a []float32, low, high float32) {
	round(dst, a[:len(dst)], low, high)
	leave()
}

// Dot is the dot product of slices whose length is a multiple of Pad.
func Dot(a, b []float32) float32 { return dot(a, b[:len(a)]) }

// FourDots sets dst[i] to the dot products of row i with four vectors that follow each other. Rows are
// as long as those, a multiple of Pad. It reads each row once, where four calls of Dot would wait for memory.
func FourDots(dst [][4]float32, rows, vectors []float32) {
	n := len(vectors) / 4
	for i := 0; i < len(dst); i += 2 {
		next := min(i+1, len(dst)-1) // a last odd row is done twice
		fourDots(&dst[i], &dst[next], rows[i*n:][:n], rows[next*n:][:n], vectors)
	}
}

// KeepNearest lowers each best[j] to distances[j] where that is less, and there
// sets labels[j] to label. The length is a multiple of Pad.
func KeepNearest(best []float32, labels []int32, distances []float32, label int32) {
	keepNearest(best, labels[:len(best)], distances[:len(best)], label)
	leave()
}

// rounder, added to a float32 below 2²² in size, leaves no bits for a fraction.
const rounder = 3 << 22
