package vec

func pairDistance(word int32, upper, lower float32) float32 {
	u, l := float32(word)-upper, float32(word<<16)-lower
	return u*u + l*l
}

func blockDistancesPlain(dst *[Block]float32, block []int32, upper, lower []float32, reach float32) bool {
	clear(dst[:])
	for d := range upper {
		for i, word := range block[d*Block:][:Block] {
			dst[i] += pairDistance(word, upper[d], lower[d])
		}
	}
	return atMostPlain(dst, reach) != 0
}

func rowDistancePlain(row []int32, upper, lower []float32) (sum float32) {
	for d, word := range row {
		sum += pairDistance(word, upper[d], lower[d])
	}
	return sum
}

func byteDistancePlain(row []int32, q, steps []float32) (sum float32) {
	for d, x := range q {
		gap := (float32(uint8(row[d%len(row)]>>(d/len(row)*8))) - x) * steps[d]
		sum += gap * gap
	}
	return sum
}

func boxDistancesPlain(dst *[Block]float32, boxes []int32, q []float32) {
	clear(dst[:])
	for d, x := range q {
		for i, word := range boxes[d*Block:][:Block] {
			gap := max(x-float32(word), float32(word<<16)-x, 0)
			dst[i] += gap * gap
		}
	}
}

func sketchDistancesPlain(dst *[Block]float32, block, q []uint32, squared bool) {
	clear(dst[:])
	for d, x := range q {
		for i, y := range block[d*Block:][:Block] {
			gaps := 0
			for shift := 0; shift < 32; shift += 8 {
				gap := int(uint8(x>>shift)) - int(uint8(y>>shift))
				gaps += max(gap-1, -gap-1, 0)
			}
			if squared {
				gaps *= gaps
			}
			dst[i] += float32(gaps)
		}
	}
}

func atMostPlain(values *[Block]float32, limit float32) (set uint64) {
	for i, x := range values {
		if x <= limit {
			set |= 1 << i
		}
	}
	return set
}
