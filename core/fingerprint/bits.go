package fingerprint

// bitWriter appends fields of up to 56 bits, from the lowest bit of each byte up.
type bitWriter struct {
	data    []byte
	pending uint64
	count   int
}

func (w *bitWriter) write(value uint64, width int) {
	w.pending |= value & (1<<width - 1) << w.count
	w.count += width
	for w.count >= 8 {
		w.data = append(w.data, byte(w.pending))
		w.pending >>= 8
		w.count -= 8
	}
}

// bitsAt returns at least 57 bits of s from the given one on, with zeros past the end.
func bitsAt(s string, at int) (value uint64) {
	s = s[at/8:]
	if len(s) >= 8 {
		return (uint64(uint32At(s, 0)) | uint64(uint32At(s, 4))<<32) >> (at % 8)
	}
	for i := range len(s) {
		value |= uint64(s[i]) << (8 * i)
	}
	return value >> (at % 8)
}

// bitField is a run of fields, the next of which is in the lowest bits.
type bitField uint64

func (b *bitField) take(width int) uint64 {
	value := uint64(*b) & (1<<(width&63) - 1)
	*b >>= width & 63
	return value
}
