// Package wire is the JSON of items, profiles and searches, as the command line and
// the HTTP API both speak it.
package wire

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/semblance/semblance/core/signature"
)

// Item is an item, or a query. A bare signature is read as one too.
type Item struct {
	ID        string          `json:"id,omitempty"`
	Signature *Signature      `json:"signature,omitzero"`
	Windows   objects[Window] `json:"windows,omitempty"`
	Meta      jsontext.Value  `json:"meta,omitzero"`
	// Binary is the whole item in its binary form, in place of all the above.
	Binary []byte `json:"binary,omitempty"`
	// Origin is a note that only administrators see again.
	Origin string `json:"origin,omitempty"`
	bare
}

type bare Signature

// Signature is one signature, with any further views of the same picture.
type Signature struct {
	Profile  string             `json:"profile,omitempty"`
	Points   Points             `json:"points,omitempty"`
	Weights  Numbers            `json:"weights,omitempty"`
	Variants objects[Signature] `json:"variants,omitempty"`
	Parts    objects[Signature] `json:"parts,omitempty"`
}

// Window is a stretch of a recording, in seconds.
type Window struct {
	Start     float64   `json:"start"`
	End       float64   `json:"end"`
	Signature Signature `json:"signature"`
}

// objects is an array that refuses null, which would take room without counting towards maxObjects.
type objects[T any] []T

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (o *objects[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return readArray(d, func() error {
		if d.PeekKind() == 'n' {
			return cmp.Or(d.SkipValue(), errors.New("must be an object"))
		}
		*o = append(*o, *new(T))
		return json.UnmarshalDecode(d, &(*o)[len(*o)-1])
	})
}

// HasSignature reports whether the JSON held a signature in any of its forms.
func (it Item) HasSignature() bool {
	return it.Signature != nil || it.Windows != nil || it.Points != nil || it.Binary != nil
}

// Core validates the item and returns it as core holds it.
func (it Item) Core() (signature.Item, error) {
	out := signature.Item{ID: it.ID, Meta: it.Meta}
	windows, field := it.Windows, func(i int) string { return fmt.Sprintf("windows[%d].signature.", i) }
	switch {
	case it.Binary != nil:
		var rest []byte
		var err error
		if out, rest, err = signature.ReadItem(it.Binary); err != nil {
			return signature.Item{}, err
		} else if len(rest) > 0 || it.ID != "" || it.Meta != nil || it.Signature != nil || it.Windows != nil || it.Points != nil {
			return signature.Item{}, signature.Invalid("binary", "must be one item, with only an origin beside it")
		}
	case it.Signature != nil && it.Windows != nil:
		return signature.Item{}, signature.Invalid("windows", "cannot stand beside signature")
	case it.Signature != nil:
		windows, field = []Window{{Signature: *it.Signature}}, func(int) string { return "signature." }
	case it.Points != nil || it.Weights != nil:
		windows, field = []Window{{Signature: Signature(it.bare)}}, func(int) string { return "" }
	}
	for i, w := range windows {
		if i == 0 {
			out.Profile = w.Signature.Profile
		} else if w.Signature.Profile != out.Profile {
			return signature.Item{}, signature.Mismatch(w.Signature.Profile, out.Profile)
		}
		if it.Windows != nil && w.End <= 0 {
			return signature.Item{}, signature.Invalid(fmt.Sprintf("windows[%d].end", i), "is %v; it must be after start", w.End)
		}
		for view, s := range slices.Concat([]Signature{w.Signature}, w.Signature.Variants, w.Signature.Parts) {
			packed, err := s.pack()
			if err != nil {
				return signature.Item{}, fmt.Errorf("%s%w", field(i), err)
			}
			out.Windows = append(out.Windows, signature.Window{Signature: packed, Start: w.Start, End: w.End, Part: view > len(w.Signature.Variants)})
		}
	}
	out.Source.Origin = it.Origin
	return Clean(out)
}

func (s Signature) pack() (signature.Packed, error) {
	core, err := signature.New(s.Profile, Rows(s.Points), s.Weights)
	if err != nil {
		return signature.Packed{}, err
	}
	return signature.Pack(core)
}

func fromPacked(p signature.Packed, profile string) Signature {
	core := p.Unpack(profile)
	s := Signature{Profile: profile, Weights: core.Weights, Points: make([]Numbers, core.Len())}
	for i := range s.Points {
		s.Points[i] = core.Point(i)
	}
	return s
}

// FromItem returns the JSON form of a valid item.
func FromItem(it signature.Item) Item {
	out := Item{ID: it.ID, Meta: MetaOf(it.Meta)}
	var parts []Signature
	for _, w := range it.Windows {
		switch {
		case it.Timed():
			out.Windows = append(out.Windows, Window{w.Start, w.End, fromPacked(w.Signature, it.Profile)})
		case w.Part:
			parts = append(parts, fromPacked(w.Signature, ""))
		case out.Signature == nil:
			out.Signature = new(fromPacked(w.Signature, it.Profile))
		default:
			out.Signature.Variants = append(out.Signature.Variants, fromPacked(w.Signature, ""))
		}
	}
	if parts != nil {
		out.Signature.Parts = parts
	}
	return out
}
