package collection

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// entry is a stored item. Only removed ever changes.
type entry struct {
	// text is the ID, the source and the metadata, in one allocation.
	text             string
	idEnd, sourceEnd uint32
	// An entry has windows or a fingerprint.
	windows     []window
	fingerprint *fingerprint.Fingerprint
	key         uint64
	removed     atomic.Uint64 // the version that removed it, or 0
}

type window struct {
	refine.Window
	item *entry
}

// Each kind of view has rows of its own, since a query's parts are compared only with whole views.
const (
	wholeViews = iota
	partViews
	kindsOfView
)

// newEntry leaves the windows to be filled.
func newEntry(it signature.Item, encodedSource string) *entry {
	var e *entry
	if len(it.Windows) == 1 {
		// A search then finds the window and its entry in one place in memory.
		both := new(struct {
			entry
			only [1]window
		})
		both.windows = both.only[:]
		e = &both.entry
	} else {
		e = &entry{windows: make([]window, len(it.Windows))}
	}
	if !it.Fingerprint.IsZero() {
		e.fingerprint = new(it.Fingerprint)
	}
	e.idEnd = uint32(len(it.ID))
	e.sourceEnd = e.idEnd + uint32(len(encodedSource))
	e.text = it.ID + encodedSource + string(it.Meta)
	return e
}

func (e *entry) id() string     { return e.text[:e.idEnd] }
func (e *entry) source() string { return e.text[e.idEnd:e.sourceEnd] }

// meta returns bytes that must not be changed, or nil if there are none.
func (e *entry) meta() []byte {
	text := e.text[e.sourceEnd:]
	if text == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// item returns a copy that the caller may change.
func (e *entry) item(p profile.Profile) signature.Item {
	it := signature.Item{
		ID: e.id(), Profile: p.SignatureName(), Meta: bytes.Clone(e.meta()), Source: signature.DecodeSource(e.source()),
	}
	if e.fingerprint != nil {
		it.Fingerprint = *e.fingerprint
	}
	it.Windows = slices.Grow(it.Windows, len(e.windows))
	for _, w := range e.windows {
		it.Windows = append(it.Windows, signature.Window{Signature: w.Packed, Start: w.Start, End: w.End, Part: w.Part})
	}
	return it
}

func (e *entry) livesIn(s *state) bool {
	removed := e.removed.Load()
	return removed == 0 || removed > s.version
}

func (w *window) candidate() refine.Candidate {
	return refine.Candidate{ID: w.item.id(), Meta: w.item.meta(), Timed: w.End > 0, Window: &w.Window}
}

func (w *window) kindOfView() int {
	if w.Part {
		return partViews
	}
	return wholeViews
}
