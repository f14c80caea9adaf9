package vec

// The kernels in this file serve the detector of details. Each rounds after every product and
// every sum, so its result is the same on every machine. The length of dst is a multiple of Pad.

// Convolve sets dst[i] to Σ weights[k] × src[i + k×stride].
func Convolve(dst, src []float32, stride int, weights []float32) {
	convolve(dst, src[:len(dst)+(len(weights)-1)*stride], stride, weights)
	leave()
}

// Hessian sets dst[i] to scale × the magnitude of the determinant of the second differences of a
// picture whose rows are stride apart. It is taken over the 3×3 pixels whose top left is src[i].
func Hessian(dst, src []float32, stride int, scale float32) {
	hessian(dst, src[:len(dst)+2*stride+2], stride, scale)
	leave()
}

// Peaks sets dst[i] to 1 if the middle of the 3×3 values whose top left is src[i] is the greatest
// of them, and is above floor, under[i] and over[i]. Otherwise it is 0. No value is negative.
func Peaks(dst []int32, src, under, over []float32, stride int, floor float32) {
	peaks(dst, src[:len(dst)+2*stride+2], under[:len(dst)], over[:len(dst)], stride, floor)
	leave()
}

// PolarGradients gives the gradients of a block of pixels, Pad wide and as high as lengths has room
// for, whose top left is src[stride+1]. A direction is a share of a turn clockwise from the right,
// from 0 to 1, to within a quarter of a degree.
func PolarGradients(lengths, turns, src []float32, stride int) {
	polarGradients(lengths, turns[:len(lengths)], src[:(len(lengths)/Pad+1)*stride+Pad+1], stride)
	leave()
}

// In the first quarter of a turn, with r = (y−x)/(y+x), the direction is about ⅛ + r×(turnSlope − turnBend×|r|).
const turnSlope, turnBend = 0.1685, 0.0435

// tiny keeps a divisor from being 0.
const tiny = 1e-20

// Directions is the number of directions that [SpreadGradients] shares a gradient between.
const Directions = 8

// SpreadGradients shares each gradient (right − left, below − above) between the two nearest of the
// directions, which run clockwise from the right. dst has a row as long as left for each direction.
func SpreadGradients(dst, left, right, above, below []float32) {
	n := len(left)
	spreadGradients(dst[:Directions*n], left, right[:n], above[:n], below[:n])
	leave()
}

// diagonalShare makes a gradient along a diagonal count for as much as one along an axis.
const diagonalShare = 1.4142135
