package collection

import (
	"cmp"
	"math"

	"github.com/semblance/semblance/core/index"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// These let a host that keeps its items in a database follow the rules of a [Collection].

// Form is what all of a collection's signatures share: the dimensions and total weight
// of the first. It is zero until there has been one.
type Form struct {
	Dims  int
	Total float64
}

// Admit reports why an item cannot be compared with those of a collection. The first sets the form.
func (f *Form) Admit(p profile.Profile, it signature.Item) error {
	if err := p.Check(it); err != nil {
		return err
	}
	c, s := Collection{profile: p}, state{dims: f.Dims, total: f.Total}
	for _, w := range it.Windows {
		if err := c.fits(&s, w.Signature); err != nil {
			return err
		}
	}
	f.Dims, f.Total = s.dims, s.total
	return nil
}

// Resolve checks a query's settings, and returns them with their defaults.
func (q Query) Resolve() (metric refine.Metric, n int, radius float64, err error) {
	if n, radius = cmp.Or(q.N, DefaultN), math.Inf(1); q.Radius != nil {
		n, radius = cmp.Or(q.N, math.MaxInt32), *q.Radius
	}
	return cmp.Or(q.Metric, refine.SQFD), n, radius, q.validate()
}

// FieldTags returns the hash of each field.
func FieldTags(fields []Field) []uint64 { return tagsOf(fields) }

// EachClause calls do for each field of a filter. An item that it admits has one of the
// tags among its [FieldTags], and all of one of the masks in its [Bits].
func (f Filter) EachClause(do func(tags, masks []uint64)) {
	for _, c := range f.compile() {
		do(c.tags, c.bits)
	}
}

// TrainingDue reports whether a basis that was trained for some number of windows, or 0, is outgrown.
func TrainingDue(windows, trainedAt int) bool {
	return (&state{windows: windows, trainedAt: trainedAt}).needsTraining()
}

// BasisSize is the size of the basis for so many windows, given their mean length in words.
func BasisSize(windows, signatureWords int) index.Size { return sizeFor(windows, signatureWords) }
