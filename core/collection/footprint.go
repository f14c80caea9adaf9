package collection

import (
	"math/bits"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
)

// What things take in memory, in bytes. Hosts store footprints, and a collection that was
// full must still fit, so these must not grow.
const (
	// entryBytes includes a place in the map of IDs.
	entryBytes = 104
	// windowBytes includes a row of the index, with its projection, its summary and a reference.
	windowBytes = 280
)

// Footprint is about how many bytes the items take, under [Options.Memory]. It depends on them alone.
func (c *Collection) Footprint() int { return c.state.Load().bytes }

// Check reports why [Collection.Apply] would refuse a batch now, and otherwise the most
// that it would add to the [Collection.Footprint]. It computes no distance.
func (c *Collection) Check(b Batch) (growth int, err error) {
	if len(b.Patch) > 0 {
		patched, err := b.Patched(c.Get)
		if err != nil {
			return 0, err
		}
		b = Batch{Put: patched}
	}
	c.naming.RLock()
	defer c.naming.RUnlock()
	shape := c.state.Load().shape
	leaving := map[*entry]bool{}
	for _, id := range b.Delete {
		leaving[c.byID[id]] = true
	}
	for _, it := range b.Put {
		if err := shape.Admit(c.profile, it); err != nil {
			return 0, err
		}
		old := c.byID[it.ID]
		if b.KeepExisting && old != nil {
			return 0, about(it.ID, ErrExists)
		}
		leaving[old] = true
		stored, _ := it.Stored() // Admit has checked that it can be
		growth += fingerprintFootprint(stored.Fingerprint)
		growth += entryBytes + allocated(len(it.ID)+len(it.Source.Encode())+len(it.Meta))
		for _, w := range it.Windows {
			growth += signatureFootprint(w.Signature)
		}
	}
	delete(leaving, nil)
	for e := range leaving {
		growth -= e.footprint()
	}
	return growth, nil
}

func (e *entry) footprint() int {
	size := entryBytes + allocated(len(e.text))
	if e.fingerprint != nil {
		size += fingerprintFootprint(*e.fingerprint)
	}
	for i := range e.windows {
		size += signatureFootprint(e.windows[i].Packed)
	}
	return size
}

func signatureFootprint(p signature.Packed) int {
	sketchBytes := 4 * p.Dims()
	return windowBytes + allocated(4*len(p.Words())) + sketchBytes
}

// fingerprintFootprint includes its part of the index of words, and of the room to merge that.
func fingerprintFootprint(f fingerprint.Fingerprint) int {
	const indexBytesPerMark = 6
	return allocated(f.Size()) + indexBytesPerMark*f.Len()
}

// allocated rounds a size up much as Go's allocator does.
func allocated(size int) int {
	step := max(16, 1<<bits.Len(uint(size))/8)
	return (size + step - 1) / step * step
}
