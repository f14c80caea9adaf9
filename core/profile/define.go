package profile

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// Define validates a changed copy of a profile and names it. Equal definitions get
// equal names, and that of a built-in profile gets the built-in name.
//
// Dimension weights are divided by the largest, so that points fill the grid, and
// the kernel is rescaled to match.
func Define(p Profile) (Profile, error) {
	row, ok := find(p.Features)
	if !ok {
		return p, unknown("features", p.Features)
	}
	base := row.profile()
	p.Features, p.Spacing = base.Features, base.Spacing
	if row.fingerprints {
		return base, p.checkUnchanged(base)
	}
	if err := p.validate(row); err != nil {
		return p, err
	}
	p.normalize()
	if err := p.Kernel.Validate(); err != nil {
		return p, err
	}
	p.Name = base.Name
	if p.definition() != base.definition() {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(p.definition())) // a hash never fails
		p.Name = fmt.Sprintf("%s-%012x", base.Name, hash.Sum64()>>16)
	}
	return p, nil
}

// checkUnchanged reports how p departs from the fingerprint profile that it is based on.
func (p Profile) checkUnchanged(base Profile) error {
	const problem = "cannot be changed in %s, whose items hold a fingerprint and no signatures"
	switch {
	case p.K != base.K:
		return signature.Invalid("k", problem, base.Name)
	case len(p.Weights) > 0:
		return signature.Invalid("weights", problem, base.Name)
	case p.definition() != base.definition():
		return signature.Invalid("profile", problem, base.Name)
	}
	return nil
}

func (p Profile) validate(base *builtin) error {
	maxK := MaxK
	if p.Features == Points {
		maxK = signature.MaxPoints
	}
	switch {
	case p.K < 1 || p.K > maxK:
		return signature.Invalid("k", "is %d; it must be from 1 to %d", p.K, maxK)
	case base.fixedK && p.K != base.K:
		return signature.Invalid("k", "is fixed at %d by the features of %s", base.K, base.Name)
	case !slices.Contains([]float64{0.25, 0.5, 0.75, 1}, p.Power):
		return signature.Invalid("power", "is %v; it must be 0.25, 0.5, 0.75 or 1", p.Power)
	case !(p.CopyDistance >= 0 && p.CopyDistance <= signature.MaxValue):
		return signature.Invalid("copyDistance", "is %v; it must be a distance", p.CopyDistance)
	case len(p.Weights) > signature.MaxDims:
		return signature.Invalid("weights", "has %d values; the limit is %d", len(p.Weights), signature.MaxDims)
	case len(p.Weights) > 0 && len(p.Weights) != p.Dims():
		return signature.Invalid("weights", "has %d values; %s has %d dimensions", len(p.Weights), base.Name, p.Dims())
	case slices.ContainsFunc(p.Weights, func(w float64) bool { return !(w >= 0 && w <= 1e6) }):
		return signature.Invalid("weights", "must each be from 0 to 1e6")
	case len(p.Weights) > 0 && slices.Max(p.Weights) == 0:
		return signature.Invalid("weights", "are all zero")
	}
	if err := p.Kernel.Validate(); err != nil {
		return err
	}
	return p.EMDGround.Validate()
}

// normalize makes the largest dimension weight 1, and drops weights that change nothing.
func (p *Profile) normalize() {
	if len(p.Weights) > 0 && p.Features != Points {
		largest := slices.Max(p.Weights)
		p.Weights = slices.Clone(p.Weights)
		for i := range p.Weights {
			p.Weights[i] /= largest
		}
		shrinkage := largest // of the ground distances
		if p.Kernel.Ground == signature.L2Squared {
			shrinkage *= largest
		}
		p.Kernel.Sigma /= math.Sqrt(shrinkage)
		p.Kernel.Alpha /= shrinkage
	}
	if !slices.ContainsFunc(p.Weights, func(w float64) bool { return w != 1 }) {
		p.Weights = nil
	}
}

// definition is the text that a name's hash is taken from. It must never change.
func (p Profile) definition() string {
	var parameter float64
	switch p.Kernel.Kind {
	case sqfd.Gaussian:
		parameter = p.Kernel.Sigma
	case sqfd.Inverse:
		parameter = p.Kernel.Alpha
	}
	return fmt.Sprintf("%s %x %d %x %s %s %x %s %x", p.Features, p.Weights, p.K, p.Power,
		p.Kernel.Kind, p.Kernel.Ground, parameter, p.EMDGround, p.CopyDistance)
}
