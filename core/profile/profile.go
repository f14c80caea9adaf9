// Package profile holds the recipes for signatures, as plain data.
//
// A profile fixes everything that a distance depends on. Its name goes with each
// signature, and the output of a released profile never changes.
package profile

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// Profile is a recipe for signatures and the distances between them.
type Profile struct {
	// Name is a built-in name with its version, or ends in a hash of the definition.
	Name string
	// Features names the built-in profile whose features are sampled, or is [Points].
	Features string
	// Weights scales each dimension, the largest by 1. Nil leaves all as they are.
	Weights []float64
	// K is the most points in a signature.
	K int
	// Power is applied to each cluster's share to give its weight: ¼, ½, ¾ or 1.
	Power  float64
	Kernel sqfd.Kernel
	// Spacing, if not 0, divides each weight by the root of the weight that lies within about
	// this distance of its point, so that a large even area does not outweigh all else.
	// It comes with the features, and cannot be changed.
	Spacing float64
	// EMDGround is the ground distance of the Earth Mover's Distance.
	EMDGround signature.Ground
	// CopyDistance is the SQFD up to which two items count as copies, or 0 for none.
	CopyDistance float64
}

const (
	// Points is the Features of a profile for the user's own points, which are
	// neither rounded nor named after the profile.
	Points = "points"
	// Total is the sum of the weights of every signature made from media.
	Total = 1000
	// MaxK is the largest K for media. Beyond it, weights would round to nothing.
	MaxK = 512
)

// Media is a kind of input, and the name of its default collection and profile.
type Media string

// The kinds of media.
const (
	Image  Media = "image"
	Audio  Media = "audio"
	Video  Media = "video"
	Custom Media = "custom" // the user's own points
)

// MediaOf is the kind of media that a profile's name, or a signature's, stands for.
func MediaOf(name string) Media {
	for _, media := range []Media{Image, Audio, Video} {
		if strings.HasPrefix(name, string(media)+"-") {
			return media
		}
	}
	return Custom
}

// Media is the kind of input that p takes.
func (p Profile) Media() Media { return MediaOf(p.Features) }

// Dims is the number of dimensions of p's signatures, or 0 if it is not fixed.
func (p Profile) Dims() int {
	if b, ok := find(p.Features); ok && b.dims > 0 {
		return b.dims
	}
	return len(p.Weights)
}

// SignatureName is the profile name that p's signatures carry.
func (p Profile) SignatureName() string {
	if p.Features == Points && p.Weights == nil {
		return ""
	}
	return p.Name
}

// Check reports why an item cannot have come from p.
func (p Profile) Check(it signature.Item) error {
	if err := it.Validate(); err != nil {
		return err
	}
	if it.Profile != p.SignatureName() {
		return signature.Mismatch(it.Profile, p.SignatureName())
	}
	for _, w := range it.Windows {
		switch s := w.Signature; {
		case p.Dims() > 0 && s.Dims() != p.Dims():
			return signature.Invalid("points", "have %d dimensions; profile %q has %d", s.Dims(), p.Name, p.Dims())
		case p.Features == Points:
		case s.Len() > p.K:
			return signature.Invalid("points", "has %d points; profile %q has at most %d", s.Len(), p.Name, p.K)
		case !s.OnGrid():
			return signature.Invalid("points", "must be whole numbers from 0 to 255, with whole weights, in profile %q", p.Name)
		case s.Total() != Total:
			return signature.Invalid("weights", "sum to %v; in profile %q they sum to %d", s.Total(), p.Name, Total)
		}
	}
	return nil
}

// Define validates a changed copy of a profile and names it. Equal definitions get
// equal names, and that of a built-in profile gets the built-in name.
//
// Dimension weights are divided by the largest, so that points fill the grid, and
// the kernel is rescaled to match.
func Define(p Profile) (Profile, error) {
	base, ok := find(p.Features)
	if !ok {
		return p, unknown("features", p.Features)
	}
	p.Features, p.Spacing = base.Features, base.Spacing
	if err := p.validate(base); err != nil {
		return p, err
	}
	p.normalize()
	if err := p.Kernel.Validate(); err != nil {
		return p, err
	}
	if p.Name = base.Name; p.definition() != base.definition() {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(p.definition())) // a hash never fails
		p.Name = fmt.Sprintf("%s-%012x", base.Name, hash.Sum64()>>16)
	}
	return p, nil
}

func (p Profile) validate(base builtin) error {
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

func (p *Profile) normalize() {
	if len(p.Weights) > 0 && p.Features != Points {
		largest := slices.Max(p.Weights)
		p.Weights = slices.Clone(p.Weights)
		for i := range p.Weights {
			p.Weights[i] /= largest
		}
		if p.Kernel.Ground == signature.L2Squared {
			largest *= largest
		}
		p.Kernel.Sigma, p.Kernel.Alpha = p.Kernel.Sigma/math.Sqrt(largest), p.Kernel.Alpha/largest
	}
	if !slices.ContainsFunc(p.Weights, func(w float64) bool { return w != 1 }) {
		p.Weights = nil
	}
}

// definition is the text that a name's hash is taken from. It must never change.
func (p Profile) definition() string {
	parameter := map[sqfd.Kind]float64{sqfd.Gaussian: p.Kernel.Sigma, sqfd.Inverse: p.Kernel.Alpha}[p.Kernel.Kind]
	return fmt.Sprintf("%s %x %d %x %s %s %x %s %x", p.Features, p.Weights, p.K, p.Power, p.Kernel.Kind, p.Kernel.Ground, parameter, p.EMDGround, p.CopyDistance)
}
