package vec

import "math"

func pairBytesPlain(dst, words []uint32, n, apart, stride int) {
	halves := dst[len(dst)-stride:]
	for i := range stride {
		var first, second uint16
		for d := range len(dst)/stride - 1 {
			a, b := uint16(uint8(words[d/4*n+i]>>(d%4*8))), uint16(uint8(words[d/4*n+i+apart]>>(d%4*8)))
			dst[d*stride+i] = uint32(a) | uint32(b)<<16
			first += a * a / 2
			second += b * b / 2
		}
		halves[i] = uint32(first) | uint32(second)<<16
	}
}

func nearestSquaresPlain(dst []float32, query, pairs []uint32, dims, count, stride int) {
	for j := range dst {
		low := uint16(math.MaxUint16)
		for i, halves := range pairs[len(pairs)-stride:][:count] {
			first, second := uint16(halves), uint16(halves>>16)
			for d := range dims {
				q, pair := uint16(query[d*len(dst)+j]), pairs[d*stride+i]
				first, second = first-q*uint16(pair), second-q*uint16(pair>>16)
			}
			half := uint16(query[dims*len(dst)+j])
			low = min(low, first+half, second+half)
		}
		dst[j] = float32(max(0, 2*int(low)-dims))
	}
}
