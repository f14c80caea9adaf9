package collection

import (
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Form is what all of a collection's signatures share: the dimensions and total weight
// of the first. It is zero until there has been one.
type Form struct {
	Dims  int
	Total float64
}

// Admit reports why an item cannot be compared with those of a collection. The first sets the form.
func (f *Form) Admit(p profile.Profile, it signature.Item) error {
	next, err := *f, p.Check(it)
	for i := 0; i < len(it.Windows) && err == nil; i++ {
		err = next.fits(p, it.Windows[i].Signature)
	}
	if err == nil {
		*f = next
	}
	return err
}

// fits is Admit for one signature that is known to be of the profile.
func (f *Form) fits(p profile.Profile, s signature.Packed) error {
	if f.Dims == 0 {
		f.Dims, f.Total = s.Dims(), s.Total()
	}
	if s.Dims() != f.Dims {
		return signature.Invalid("points", "have %d dimensions; this collection's have %d", s.Dims(), f.Dims)
	}
	return p.Kernel.CheckTotals(s.Total(), f.Total)
}
