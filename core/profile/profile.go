// Package profile holds the recipes for signatures, as plain data.
//
// A profile fixes everything that a distance depends on. Its name goes with each
// signature, and the output of a released profile never changes.
package profile

import (
	"cmp"
	"strings"

	"github.com/semblance/semblance/core/fingerprint"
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
	// PictureSide and FrameSide are the [Profile.LongestSide] of every profile with signatures.
	PictureSide, FrameSide = 768, 128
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
	row, _ := find(p.Features)
	return cmp.Or(row.dims, len(p.Weights))
}

// Fingerprints reports whether p's items hold a fingerprint, which is matched by evidence,
// and no signatures. Such a profile has nothing that can be changed.
func (p Profile) Fingerprints() bool {
	row, _ := find(p.Features)
	return row.fingerprints
}

// LongestSide is how many pixels p wants on the longer side of a picture, or of a video's
// frame. A host may shrink anything larger to this size before it extracts.
func (p Profile) LongestSide() int {
	row, _ := find(p.Features)
	if p.Media() == Video {
		return cmp.Or(row.longestSide, FrameSide)
	}
	return cmp.Or(row.longestSide, PictureSide)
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
	if p.Fingerprints() || !it.Fingerprint.IsZero() {
		return p.checkFingerprint(it.Fingerprint)
	}
	for _, w := range it.Windows {
		if err := p.checkSignature(w.Signature); err != nil {
			return err
		}
	}
	return nil
}

func (p Profile) checkFingerprint(f fingerprint.Fingerprint) error {
	mediaOfKind := [...]Media{fingerprint.Picture: Image, fingerprint.Sound: Audio, fingerprint.Video: Video}
	switch {
	case !p.Fingerprints():
		return signature.Invalid("fingerprint", "cannot be used with profile %q, which has signatures", p.Name)
	case f.IsZero():
		return signature.Invalid("fingerprint", "is missing; profile %q has no signatures", p.Name)
	case mediaOfKind[f.Kind()] != p.Media():
		return signature.Invalid("fingerprint", "is of %v, which profile %q does not make", f.Kind(), p.Name)
	}
	return nil
}

func (p Profile) checkSignature(s signature.Packed) error {
	switch dims := p.Dims(); {
	case dims > 0 && s.Dims() != dims:
		return signature.Invalid("points", "have %d dimensions; profile %q has %d", s.Dims(), p.Name, dims)
	case p.Features == Points:
		return nil
	case s.Len() > p.K:
		return signature.Invalid("points", "has %d points; profile %q has at most %d", s.Len(), p.Name, p.K)
	case !s.OnGrid():
		const problem = "must be whole numbers from 0 to 255, with whole weights, in profile %q"
		return signature.Invalid("points", problem, p.Name)
	case s.Total() != Total:
		return signature.Invalid("weights", "sum to %v; in profile %q they sum to %d", s.Total(), p.Name, Total)
	}
	return nil
}
