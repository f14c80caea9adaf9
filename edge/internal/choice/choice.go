// Package choice turns the flags --profile, -k and --weights into a profile.
package choice

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// Flags holds what the user said of the profile. Any part may be missing.
type Flags struct {
	// Profile is the name of a built-in profile, or of a file that defines one.
	Profile string
	Weights []float64
	K       *int

	existing profile.Profile
}

// Chooser returns the profile to extract a kind of media with. It is safe for concurrent use.
type Chooser func(profile.Media) (profile.Profile, error)

// Only chooses one profile for every kind of media.
func Only(p profile.Profile) Chooser {
	return func(profile.Media) (profile.Profile, error) { return p, nil }
}

// Given reports whether the user said anything.
func (f Flags) Given() bool { return f.Profile != "" || f.Weights != nil || f.K != nil }

// Resolve returns the named profile, or else base, as K and Weights change it.
func (f Flags) Resolve(base profile.Profile) (p profile.Profile, err error) {
	p = base
	if f.Profile != "" {
		p, err = f.read()
		if err != nil {
			return p, err
		}
	}
	if f.K != nil {
		p.K = *f.K
	}
	if f.Weights != nil {
		p.Weights = f.Weights
	}
	return profile.Define(p)
}

// Beside returns the flags for what must go with a collection or signature that exists. A built-in
// profile that was named with no version then means the version that exists.
func (f Flags) Beside(existing profile.Profile) Flags {
	f.existing = existing
	return f
}

// ForCollection returns the profile that the user wants for a collection that has one.
func (f Flags) ForCollection(has profile.Profile) (profile.Profile, error) {
	return f.Beside(has).Resolve(has)
}

// Chooser chooses the named profile for all media. With none named, it starts from each kind's base.
func (f Flags) Chooser(base func(profile.Media) profile.Profile) (Chooser, error) {
	if f.Profile == "" {
		return func(kind profile.Media) (profile.Profile, error) { return f.Resolve(base(kind)) }, nil
	}
	p, err := f.Resolve(profile.Profile{})
	return Only(p), err
}

// OfSignature returns the profile that gives the distances of signatures with a profile name.
func (f Flags) OfSignature(name string) (profile.Profile, error) {
	builtin, err := profile.Of(name)
	if !f.Given() {
		if err != nil {
			err = fmt.Errorf("%w: pass the --profile, -k and --weights that made it", err)
		}
		return builtin, err
	}
	p, err := f.Beside(builtin).Resolve(profile.Default(profile.MediaOf(name)))
	if err == nil && p.SignatureName() != name {
		return p, signature.Mismatch(name, p.SignatureName())
	}
	return p, err
}

// read returns the named built-in profile, or the one that the named file defines.
func (f Flags) read() (profile.Profile, error) {
	name := f.Profile
	p, unknown := profile.Resolve(name, f.existing)
	if unknown == nil {
		return p, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return p, fmt.Errorf("%w, or a file", unknown)
	}
	if err != nil {
		return p, err
	}
	defer file.Close()
	definition, err := io.ReadAll(wire.Text(file))
	if err == nil {
		p, err = wire.ParseProfile(definition)
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}
