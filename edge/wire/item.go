// Package wire is the JSON of items, profiles and searches, as the command line and
// the HTTP API both speak it.
package wire

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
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

// bare is a signature whose fields stand directly in the item.
type bare Signature

// Signature is what a profile made of a file: points with any further views of the same picture,
// or a fingerprint.
type Signature struct {
	Profile  string             `json:"profile,omitempty"`
	Points   Points             `json:"points,omitempty"`
	Weights  Numbers            `json:"weights,omitempty"`
	Variants objects[Signature] `json:"variants,omitempty"`
	Parts    objects[Signature] `json:"parts,omitempty"`
	// Fingerprint is in its binary form, which JSON holds as base64.
	Fingerprint []byte `json:"fingerprint,omitempty"`
}

// Window is a stretch of a recording, in seconds.
type Window struct {
	Start     float64   `json:"start"`
	End       float64   `json:"end"`
	Signature Signature `json:"signature"`
}

// objects is an array that refuses null, which would take memory without counting towards maxObjects.
type objects[T any] []T

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (o *objects[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return readArray(d, func() error {
		if d.PeekKind() == 'n' {
			if err := d.SkipValue(); err != nil {
				return err
			}
			return errors.New("must be an object")
		}
		*o = append(*o, *new(T))
		return json.UnmarshalDecode(d, &(*o)[len(*o)-1])
	})
}

// HasSignature reports whether the JSON held a signature or a fingerprint, in any of its forms.
func (it Item) HasSignature() bool { return it.hasSignatureInJSON() || it.Binary != nil }

func (it Item) hasSignatureInJSON() bool {
	return it.Signature != nil || it.Windows != nil || it.Points != nil || it.Fingerprint != nil
}

// Core validates the item and returns it as core holds it.
func (it Item) Core() (signature.Item, error) {
	out := signature.Item{ID: it.ID, Meta: it.Meta}
	var err error
	switch {
	case it.Binary != nil:
		out, err = it.fromBinary()
	case it.Signature != nil && it.Windows != nil:
		err = signature.Invalid("windows", "cannot stand beside signature")
	case it.Signature != nil:
		err = inField("signature", it.Signature.addTo(&out, 0, 0))
	case it.Points != nil || it.Weights != nil || it.Fingerprint != nil:
		err = Signature(it.bare).addTo(&out, 0, 0)
	default:
		err = addWindows(&out, it.Windows)
	}
	if err != nil {
		return signature.Item{}, err
	}
	out.Source.Origin = it.Origin
	return Clean(out)
}

// inField says where the field that an error begins with is.
func inField(outer string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s.%w", outer, err)
}

func (it Item) fromBinary() (signature.Item, error) {
	out, rest, err := signature.ReadItem(it.Binary)
	if err == nil && (len(rest) > 0 || it.ID != "" || it.Meta != nil || it.hasSignatureInJSON()) {
		err = signature.Invalid("binary", "must be one item, with only an origin beside it")
	}
	return out, err
}

func addWindows(out *signature.Item, windows []Window) error {
	for i, w := range windows {
		switch {
		case i > 0 && w.Signature.Profile != out.Profile:
			return signature.Mismatch(w.Signature.Profile, out.Profile)
		case w.End <= 0:
			return signature.Invalid(fmt.Sprintf("windows[%d].end", i), "is %v; it must be after start", w.End)
		case w.Signature.Fingerprint != nil:
			return signature.Invalid(fmt.Sprintf("windows[%d]", i), "has a fingerprint, which is of a whole recording")
		}
		if err := w.Signature.addTo(out, w.Start, w.End); err != nil {
			return inField(fmt.Sprintf("windows[%d].signature", i), err)
		}
	}
	return nil
}

// addTo gives an item the fingerprint, or a window for each view.
func (s Signature) addTo(out *signature.Item, start, end float64) (err error) {
	out.Profile = s.Profile
	if s.Fingerprint != nil {
		out.Fingerprint, err = s.parseFingerprint()
		return err
	}
	for i, view := range slices.Concat([]Signature{s}, s.Variants, s.Parts) {
		points, err := signature.New(view.Profile, Rows(view.Points), view.Weights)
		if err != nil {
			return err
		}
		packed, err := signature.Pack(points)
		if err != nil {
			return err
		}
		isPart := i > len(s.Variants)
		out.Windows = append(out.Windows, signature.Window{Signature: packed, Start: start, End: end, Part: isPart})
	}
	return nil
}

func (s Signature) parseFingerprint() (fingerprint.Fingerprint, error) {
	if s.Points != nil || s.Weights != nil || s.Variants != nil || s.Parts != nil {
		return fingerprint.Fingerprint{}, signature.Invalid("fingerprint", "cannot stand beside points")
	}
	parsed, err := fingerprint.Parse(s.Fingerprint)
	if err != nil {
		return parsed, signature.Invalid("fingerprint", "%v", err)
	}
	return parsed, nil
}

func fromPacked(p signature.Packed, profile string) Signature {
	unpacked := p.Unpack(profile)
	s := Signature{Profile: profile, Weights: unpacked.Weights, Points: make([]Numbers, unpacked.Len())}
	for i := range s.Points {
		s.Points[i] = unpacked.Point(i)
	}
	return s
}

// FromItem returns the JSON form of a valid item.
func FromItem(it signature.Item) Item {
	out := Item{ID: it.ID, Meta: MetaOf(it.Meta)}
	if !it.Fingerprint.IsZero() {
		out.Signature = &Signature{Profile: it.Profile, Fingerprint: it.Fingerprint.Append(nil)}
		return out
	}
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
