package collection

import (
	"sync/atomic"
	"unsafe"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// entry is a stored item. Only removed ever changes.
type entry struct {
	// text is the ID, the source and the metadata, in one allocation.
	text             string
	idEnd, sourceEnd uint32
	windows          []window
	key              uint64
	removed          atomic.Uint64 // the version that removed it, or 0
}

type window struct {
	refine.Window
	end  float64
	item *entry
}

// newEntry leaves the windows to be filled.
func newEntry(it signature.Item, source string) (e *entry) {
	if len(it.Windows) == 1 {
		both := new(struct {
			entry
			only [1]window
		})
		e, both.windows = &both.entry, both.only[:]
	} else {
		e = &entry{windows: make([]window, len(it.Windows))}
	}
	e.idEnd = uint32(len(it.ID))
	e.sourceEnd = e.idEnd + uint32(len(source))
	e.text = it.ID + source + string(it.Meta)
	return e
}

func (e *entry) id() string     { return e.text[:e.idEnd] }
func (e *entry) source() string { return e.text[e.idEnd:e.sourceEnd] }
func (e *entry) meta() []byte   { return view(e.text[e.sourceEnd:]) }

// view returns the bytes of a string, which must not be changed, or nil if there are none.
func view(s string) []byte {
	if s == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

func (e *entry) livesIn(s *state) bool {
	removed := e.removed.Load()
	return removed == 0 || removed > s.version
}

func (w *window) candidate() refine.Candidate {
	return refine.Candidate{ID: w.item.id(), Meta: w.item.meta(), Timed: w.end > 0, Window: &w.Window}
}

func (w *window) shelf() int {
	if w.Part {
		return 1
	}
	return 0
}
