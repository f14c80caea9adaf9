// Package signature defines feature signatures: weighted point sets that stand
// for a picture, a sound or a video. It also holds their binary form.
//
// A [Signature] is the value that users read and write. A [Packed] signature is a
// valid one in the compact form that distances are computed from.
package signature

import (
	"errors"
	"fmt"
	"math"
)

// The limits of one signature.
const (
	MaxPoints = 4096
	MaxDims   = 1024
	// MaxValue bounds coordinates and weights, so that squared distances fit a float32.
	MaxValue = 1e15
	// MaxProfileName is in bytes.
	MaxProfileName = 64
)

// ErrInvalid is wrapped by every error about a signature or item that breaks the
// rules of its form. The message names the field.
var ErrInvalid = errors.New("invalid input")

type invalidError string

func (e invalidError) Error() string { return string(e) }
func (invalidError) Unwrap() error   { return ErrInvalid }

// Invalid returns an error that wraps [ErrInvalid] and reads "field: reason".
func Invalid(field, reason string, args ...any) error {
	return invalidError(field + ": " + fmt.Sprintf(reason, args...))
}

// Signature is a set of points with a weight each.
type Signature struct {
	// Profile names the recipe that made the signature. It is empty for the user's own points.
	Profile string
	Dims    int
	Points  []float32 // len(Weights) rows of Dims
	Weights []float32
}

// New makes a valid signature from rows of points.
func New(profile string, points [][]float32, weights []float32) (Signature, error) {
	s := Signature{Profile: profile, Weights: weights}
	for i, point := range points {
		if i == 0 {
			s.Dims = len(point)
		}
		if len(point) != s.Dims {
			return Signature{}, Invalid(fmt.Sprintf("points[%d]", i), "has %d dimensions, but points[0] has %d",
				len(point), s.Dims)
		}
		s.Points = append(s.Points, point...)
	}
	return s, s.Validate()
}

// Len is the number of points.
func (s Signature) Len() int { return len(s.Weights) }

// Point returns point i, sharing memory with s.
func (s Signature) Point(i int) []float32 { return s.Points[i*s.Dims:][:s.Dims:s.Dims] }

// Validate reports the first rule that s breaks.
func (s Signature) Validate() error {
	if len(s.Points) == 0 {
		return Invalid("points", "is empty")
	}
	if err := checkShape(s.Profile, len(s.Points)/max(s.Dims, 1), s.Dims); err != nil {
		return err
	}
	if len(s.Points) != s.Len()*s.Dims {
		return Invalid("weights", "has %d values for %d points", s.Len(), len(s.Points)/s.Dims)
	}
	for i, x := range s.Points {
		if !(math.Abs(float64(x)) <= MaxValue) {
			return Invalid(fmt.Sprintf("points[%d][%d]", i/s.Dims, i%s.Dims), "is %v; it must be finite and within ±%g",
				x, MaxValue)
		}
	}
	var total float32
	for i, w := range s.Weights {
		if !(w >= 0 && w <= MaxValue) {
			return Invalid(fmt.Sprintf("weights[%d]", i), "is %v; it must be from 0 to %g", w, MaxValue)
		}
		total += w
	}
	if total == 0 {
		return errNoWeight
	}
	return nil
}

var errNoWeight = Invalid("weights", "are all zero")

func checkShape(profile string, n, dims int) error {
	switch {
	case len(profile) > MaxProfileName:
		return Invalid("profile", "is longer than the limit of %d bytes", MaxProfileName)
	case dims < 1 || dims > MaxDims:
		return Invalid("points", "have %d dimensions; the limit is 1 to %d", dims, MaxDims)
	case n < 1 || n > MaxPoints:
		return Invalid("points", "has %d points; the limit is 1 to %d", n, MaxPoints)
	}
	return nil
}
