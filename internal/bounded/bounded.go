// Package bounded reads the parts of a file whose places and sizes the file itself declares,
// and which may therefore lie outside it.
package bounded

// Slice is data[at:at+n], or nil if that is not inside data.
func Slice(data []byte, at, n int) []byte {
	if at < 0 || n < 0 || n > len(data)-at {
		return nil
	}
	return data[at : at+n]
}

// Reader takes fields from the front of some bytes. Once they run out, it gives zeros.
type Reader []byte

// Bytes takes n bytes, or as many as are left.
func (r *Reader) Bytes(n int) []byte {
	n = min(n, len(*r))
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

// Skip passes n bytes.
func (r *Reader) Skip(n int) { r.Bytes(n) }

// BigEndian takes a number of size bytes, the highest first.
func (r *Reader) BigEndian(size int) (value int) {
	for _, b := range r.Bytes(size) {
		value = value<<8 | int(b)
	}
	return value
}

// LittleEndian takes a number of size bytes, the lowest first.
func (r *Reader) LittleEndian(size int) (value int) {
	for i, b := range r.Bytes(size) {
		value |= int(b) << (8 * i)
	}
	return value
}
