package collection

import (
	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
)

// These let a host rule items out before it has fetched them.

// Bits summarizes an item's fields for [Filter.MayAdmit].
func Bits(fields []Field) uint64 { return bitsOf(tagsOf(fields)) }

// MayAdmit returns a test that passes the [Bits] of every item that f admits, and of few others.
func (f Filter) MayAdmit() func(bits uint64) bool { return f.compile().mayAdmit }

// Sketch returns a signature's sketch, or nil if sketches cannot bound its EMD.
func Sketch(p signature.Packed) emd.Sketch { return sketch(p) }
