package vec

// Block is how many rows of an index are stored side by side, by dimension.
const Block = 64

// A word of a projection holds two 16-bit coordinates. Both are read as the high
// half of an int32, which costs one shift for the two; the upper one then carries
// the lower as a fraction, an error below one step.

// Step is the value of one step of a coordinate as the kernels read it.
const Step = 1 << 16

// Pair packs two coordinates into a word.
func Pair(upper, lower int16) int32 { return int32(upper)<<16 | int32(uint16(lower)) }

// BlockDistances sets dst[i] to the squared distance from q to row i of a block, which holds
// len(upper) runs of Block words, and reports whether any is within reach. One that is not
// may be cut short once it is past reach.
func BlockDistances(dst *[Block]float32, block []int32, upper, lower []float32, reach float32) bool {
	reached := blockDistances(dst, block[:Block*len(upper)], upper, lower[:len(upper)], reach)
	leave()
	return reached
}

// RowDistance is the squared distance from q to one row, a multiple of Pad words.
func RowDistance(row []int32, upper, lower []float32) float32 {
	return rowDistance(row, upper[:len(row)], lower[:len(row)])
}

// ByteDistance is Σ (steps·(bytes − q))² for one row, a multiple of Pad words. Byte k of
// word i is coordinate k·len(row) + i.
func ByteDistance(row []int32, q, steps []float32) float32 {
	return byteDistance(row, q[:4*len(row)], steps[:4*len(row)])
}

// BoxDistances sets dst[i] to the squared distance from q to box i. boxes holds
// len(q) runs of Block words, each a Pair of one dimension's maximum and minimum.
func BoxDistances(dst *[Block]float32, boxes []int32, q []float32) {
	boxDistances(dst, boxes[:Block*len(q)], q)
	leave()
}

// SketchDistances compares a block of words of four bytes with q, a word for each
// run of Block. With g(d) the sum of the four gaps in run d, each less one and not
// below zero, dst[i] is Σ g(d), or Σ g(d)² if squared.
func SketchDistances(dst *[Block]float32, block, q []uint32, squared bool) {
	sketchDistances(dst, block[:Block*len(q)], q, squared)
	leave()
}

// AtMost returns a bit for each value that is at most limit.
func AtMost(values *[Block]float32, limit float32) uint64 {
	set := atMost(values, limit)
	leave()
	return set
}
