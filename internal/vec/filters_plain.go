package vec

func filtersPlain(dst, taps, signal []float32) {
	for j := 0; j < Pad; j += 4 {
		var a, b, c, d float32
		for i, x := range signal {
			row := taps[i*Pad+j:][:4]
			a, b, c, d = a+x*row[0], b+x*row[1], c+x*row[2], d+x*row[3]
		}
		dst[j], dst[j+1], dst[j+2], dst[j+3] = a, b, c, d
	}
}
