package vec

import "math"

func convolvePlain(dst, src []float32, stride int, weights []float32) {
	clear(dst)
	for k, weight := range weights {
		addScaledPlain(dst, src[k*stride:][:len(dst)], weight)
	}
}

func hessianPlain(dst, src []float32, stride int, scale float32) {
	above, middle, below := src, src[stride:], src[2*stride:]
	for i := range dst {
		twice := middle[i+1] + middle[i+1]
		xx := middle[i] + middle[i+2] - twice
		yy := above[i+1] + below[i+1] - twice
		xy := float32(((above[i] + below[i+2]) - (above[i+2] + below[i])) * 0.25)
		dst[i] = abs(float32(xx*yy)-float32(xy*xy)) * scale
	}
}

func polarGradientsPlain(lengths, turns, src []float32, stride int) {
	for i := range lengths {
		above := i/Pad*stride + i%Pad + 1
		x, y := src[above+stride+1]-src[above+stride-1], src[above+2*stride]-src[above]
		lengths[i] = float32(math.Sqrt(float64(float32(x*x) + float32(y*y))))
		ratio := (abs(y) - abs(x)) / (abs(y) + abs(x) + tiny)
		turns[i] = 0.125 + float32(ratio*(turnSlope-float32(turnBend*abs(ratio))))
		if x < 0 {
			turns[i] = 0.5 - turns[i]
		}
		if y < 0 {
			turns[i] = 1 - turns[i]
		}
	}
}

func peaksPlain(dst []int32, src, under, over []float32, stride int, floor float32) {
	above, middle, below := src, src[stride:], src[2*stride:]
	for i := range dst {
		dst[i] = 0
		if middle[i+1] > max(floor, under[i], over[i], middle[i], above[i], above[i+1], above[i+2]) &&
			middle[i+1] >= max(middle[i+2], below[i], below[i+1], below[i+2]) {
			dst[i] = 1
		}
	}
}

func spreadGradientsPlain(dst, left, right, above, below []float32) {
	n := len(left)
	for i := range n {
		x, y := right[i]-left[i], below[i]-above[i]
		dst[i] = max(0, x-abs(y))
		dst[n+i] = max(0, min(x, y)) * diagonalShare
		dst[2*n+i] = max(0, y-abs(x))
		dst[3*n+i] = max(0, min(-x, y)) * diagonalShare
		dst[4*n+i] = max(0, -x-abs(y))
		dst[5*n+i] = max(0, min(-x, -y)) * diagonalShare
		dst[6*n+i] = max(0, -y-abs(x))
		dst[7*n+i] = max(0, min(x, -y)) * diagonalShare
	}
}
