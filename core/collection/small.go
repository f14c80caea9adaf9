package collection

import (
	"math/bits"
	"unsafe"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// What a small collection does differently.
const (
	// smallLastTraining spares a full collection the second copy of its rows that training needs.
	smallLastTraining = RetrainingGrowth * FirstTraining
	// smallTrainingBytes is the footprint past which training has no room.
	smallTrainingBytes = 50 << 20
	smallDeadBytes     = 1 << 20
	smallLandmarks     = 512
	smallRowBytes      = 64 + 128 // a projection's head, and a narrow stage
)

// NewSmall is [New] for a host with little memory. Projections are short, removed items
// are freed sooner, and [Collection.Maintain] sorts the rows where they lie, so the host
// must not run it beside any other call. Answers are the same.
func NewSmall(p profile.Profile, store Store) (*Collection, error) {
	c, err := New(p, store)
	if err == nil {
		c.small = true
	}
	return c, err
}

// commitBytes is about the most that maintenance gives the store at once.
func (c *Collection) commitBytes() int {
	if c.small {
		return 1 << 18
	}
	return 16 << 20
}

// Footprint is about how many bytes the items take in a small collection. It depends on them alone.
func (c *Collection) Footprint() int { return c.state.Load().bytes }

// Check reports why [Collection.Apply] would refuse a batch now, and otherwise the most
// that it would add to the [Collection.Footprint]. It computes no distance.
func (c *Collection) Check(b Batch) (growth int, err error) {
	c.naming.RLock()
	defer c.naming.RUnlock()
	s := c.state.Load()
	form, gone := s.Form, map[*entry]bool{nil: true}
	remove := func(e *entry) {
		if !gone[e] {
			gone[e], growth = true, growth-e.footprint()
		}
	}
	for _, id := range b.Delete {
		remove(c.byID[id])
	}
	for _, it := range b.Put {
		old := c.byID[it.ID]
		if err = form.Admit(c.profile, it); it.ID == "" {
			err = errNoID
		} else if err == nil && b.KeepExisting && old != nil {
			err = ErrExists
		}
		if err != nil {
			return 0, about(it.ID, err)
		}
		remove(old)
		growth += entryBytes + allocated(len(it.ID)+len(it.Source.Encode())+len(it.Meta))
		for _, w := range it.Windows {
			growth += windowBytes(w.Signature)
		}
	}
	return growth, nil
}

// entryBytes includes a place in the map of IDs.
const entryBytes = int(unsafe.Sizeof(entry{})) + 40

func (e *entry) footprint() int {
	size := entryBytes + allocated(len(e.text))
	for i := range e.windows {
		size += windowBytes(e.windows[i].Packed)
	}
	return size
}

// windowBytes includes a row of the index: a projection, a sketch, bits and a reference.
func windowBytes(p signature.Packed) int {
	return int(unsafe.Sizeof(window{})) + allocated(4*len(p.Words())) + smallRowBytes + 4*p.Dims() + 16
}

// allocated rounds a size up much as Go's allocator does.
func allocated(size int) int {
	step := max(16, 1<<bits.Len(uint(size))/8)
	return (size + step - 1) / step * step
}
