package collection

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Shape is what all of a collection's signatures share: the dimensions and total weight
// of the first. It is zero until there has been one.
type Shape struct {
	Dims  int
	Total float64
}

// Admit reports why an item cannot be stored among those of a collection. The first sets the shape.
func (s *Shape) Admit(p profile.Profile, it signature.Item) error {
	if err := checkStorable(p, it); err != nil {
		return about(it.ID, err)
	}
	next := *s
	if err := next.fitAll(p, it.Windows); err != nil {
		return about(it.ID, err)
	}
	*s = next
	return nil
}

// CheckQuery reports why a valid item cannot be compared with those of a collection.
func (s Shape) CheckQuery(p profile.Profile, it signature.Item) error { return s.fitAll(p, it.Windows) }

// checkStorable is the part of Admit that needs no other item.
func checkStorable(p profile.Profile, it signature.Item) error {
	if it.ID == "" {
		return signature.Invalid("id", "is missing")
	}
	if it.Fingerprint.Form() == fingerprint.Private {
		return signature.Invalid("fingerprint", "%v", fingerprint.ErrPrivate)
	}
	return p.Check(it)
}

func (s *Shape) fitAll(p profile.Profile, windows []signature.Window) error {
	for _, w := range windows {
		if err := s.fit(p, w.Signature); err != nil {
			return err
		}
	}
	return nil
}

// fit checks a signature that is known to be of the profile. The first sets the shape.
func (s *Shape) fit(p profile.Profile, packed signature.Packed) error {
	if s.Dims == 0 {
		*s = Shape{Dims: packed.Dims(), Total: packed.Total()}
	}
	if packed.Dims() != s.Dims {
		return signature.Invalid("points", "have %d dimensions; this collection's have %d", packed.Dims(), s.Dims)
	}
	return p.Kernel.CheckTotals(packed.Total(), s.Total)
}
