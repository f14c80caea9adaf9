package index

import (
	"math"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/internal/vec"
)

// block holds up to vec.Block rows. Every search begins by reading the heads or the sketches of
// all of them at once, so those are stored by word and then by row.
type block[T any] struct {
	heads []int32
	// A row with no projection, or no sketch, has its bit set here.
	unprojected, unsketched uint64

	stages   []int32 // by stage, then by row
	sketches []uint32
	refs     []T
	bits     []uint64
}

func (b *block[T]) add(row Row[T]) {
	if b.refs == nil {
		b.refs = make([]T, 0, vec.Block)
		b.bits = make([]uint64, vec.Block)
	}
	b.refs = append(b.refs, row.Ref)
	b.set(len(b.refs)-1, row)
}

func (b *block[T]) set(i int, row Row[T]) {
	b.refs[i] = row.Ref
	b.bits[i] = row.Bits
	b.setSketch(i, row.Sketch)
	b.setProjection(i, row.Projection)
}

func (b *block[T]) setSketch(i int, sketch emd.Sketch) {
	if sketch == nil {
		b.unsketched |= 1 << i
		return
	}
	b.unsketched &^= 1 << i
	if b.sketches == nil {
		b.sketches = make([]uint32, len(sketch)*vec.Block)
	}
	for w, word := range sketch {
		b.sketches[w*vec.Block+i] = word
	}
}

func (b *block[T]) setProjection(i int, p Projection) {
	if p == nil {
		b.unprojected |= 1 << i
		return
	}
	b.unprojected &^= 1 << i
	if b.heads == nil {
		b.heads = make([]int32, headWords*vec.Block)
		b.stages = make([]int32, (len(p)-headWords)*vec.Block)
	}
	for w, word := range p[:headWords] {
		b.heads[w*vec.Block+i] = word
	}
	for s := range b.stageCount() {
		copy(b.stage(s, i), p.stage(s))
	}
}

func (b *block[T]) hasProjection(i int) bool { return b.unprojected>>i&1 == 0 }
func (b *block[T]) stageCount() int          { return len(b.stages) / (stageWords * vec.Block) }
func (b *block[T]) stage(s, i int) []int32 {
	return b.stages[(s*vec.Block+i)*stageWords:][:stageWords]
}

// wordBefore is the last word of row i before a stage, which holds the residual so far.
func (b *block[T]) wordBefore(stage, i int) int32 {
	if stage == 0 {
		return b.heads[(headWords-1)*vec.Block+i]
	}
	return b.stage(stage-1, i)[stageWords-1]
}

// headCoordinate is coordinate d of row i.
func (b *block[T]) headCoordinate(d, i int) int16 { return half(b.heads[d/2*vec.Block+i], d) }

// rowMemory is what the slices of a row that is read from a block lie in.
type rowMemory struct {
	projection Projection
	sketch     emd.Sketch
}

func (b *block[T]) get(i int, memory *rowMemory) Row[T] {
	row := Row[T]{Ref: b.refs[i], Bits: b.bits[i]}
	if b.unsketched>>i&1 == 0 {
		memory.sketch = appendColumn(memory.sketch[:0], b.sketches, i)
		row.Sketch = memory.sketch
	}
	if b.hasProjection(i) {
		memory.projection = b.appendProjection(memory.projection[:0], i)
		row.Projection = memory.projection
	}
	return row
}

func (b *block[T]) appendProjection(dst Projection, i int) Projection {
	dst = appendColumn(dst, b.heads, i)
	for s := range b.stageCount() {
		dst = append(dst, b.stage(s, i)...)
	}
	return dst
}

// appendColumn appends the words of row i, from words that are stored by word and then by row.
func appendColumn[W int32 | uint32](dst, words []W, i int) []W {
	for at := i; at < len(words); at += vec.Block {
		dst = append(dst, words[at])
	}
	return dst
}

// writeBox writes the range of each head coordinate of a full block to every vec.Block-th word of dst.
func (b *block[T]) writeBox(dst []int32) {
	for d := range HeadLength {
		low, high := int16(math.MaxInt16), int16(math.MinInt16)
		for i := range vec.Block {
			x := b.headCoordinate(d, i)
			low, high = min(low, x), max(high, x)
		}
		dst[d*vec.Block] = vec.Pair(high, low)
	}
}
