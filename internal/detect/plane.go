package detect

import (
	"github.com/semblance/semblance/internal/vec"
)

// plane is one value for each pixel. Its rows are padded to whole vectors, and there is a spare
// vector after the last, so that a kernel may read a little past the end of any row.
type plane struct {
	width, height, stride int
	values                []float32
}

// resize gives p a new size and unspecified values, reusing its memory.
func (p *plane) resize(width, height int) {
	p.width, p.height, p.stride = width, height, vec.Padded(width)
	p.values = vec.Resize(p.values, p.stride*height+vec.Pad)
}

// row returns a row with its padding.
func (p *plane) row(y int) []float32 { return p.values[y*p.stride:][:p.stride] }

// blurrer holds the memory that a blur needs.
type blurrer struct {
	line   []float32
	across plane
}

// blur sets dst to src filtered along both axes. Edges repeat outward.
func (b *blurrer) blur(dst, src *plane, weights []float32) {
	radius := len(weights) / 2
	b.across.resize(src.width, src.height+2*radius)
	b.line = vec.Resize(b.line, src.stride+2*radius)
	for y := range src.height {
		row := src.row(y)[:src.width]
		fill(b.line[:radius], row[0])
		copy(b.line[radius:], row)
		fill(b.line[radius+len(row):], row[len(row)-1])
		vec.Convolve(b.across.row(radius+y), b.line, 1, weights)
	}
	for y := range radius {
		copy(b.across.row(y), b.across.row(radius))
		copy(b.across.row(radius+src.height+y), b.across.row(radius+src.height-1))
	}
	dst.resize(src.width, src.height)
	vec.Convolve(dst.values[:dst.stride*dst.height], b.across.values, dst.stride, weights)
}

// halve sets p to every other pixel of every other row of src.
func (p *plane) halve(src *plane) {
	p.resize((src.width+1)/2, (src.height+1)/2)
	for y := range p.height {
		from, to := src.row(2*y), p.row(y)[:p.width]
		for x := range to {
			to[x] = from[2*x]
		}
	}
}

func fill(values []float32, value float32) {
	for i := range values {
		values[i] = value
	}
}
