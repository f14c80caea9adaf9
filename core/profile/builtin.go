package profile

import (
	"slices"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

type builtin struct {
	Profile
	dims   int
	fixedK bool
}

func gaussian(ground signature.Ground, sigma float64) sqfd.Kernel {
	return sqfd.Kernel{Kind: sqfd.Gaussian, Ground: ground, Sigma: sigma, Alpha: 1}
}

// builtins lists the newest version of each name first.
var builtins = slices.Concat(imageProfiles, audioProfiles, videoProfiles,
	[]builtin{{Profile: Profile{Name: Points, K: 64, Power: 1, Kernel: sqfd.Default}}})

func find(name string) (builtin, bool) {
	for _, b := range builtins {
		if name == b.Name || name == unversioned(b.Name) {
			b.Features, b.EMDGround, b.Weights = b.Name, signature.L2, append([]float64(nil), b.Weights...)
			return b, true
		}
	}
	return builtin{}, false
}

func unversioned(name string) string { return strings.TrimRight(name, "-0123456789") }

// Named returns a built-in profile. A name without a version means the newest.
func Named(name string) (Profile, error) {
	b, ok := find(name)
	if !ok {
		return Profile{}, unknown("profile", name)
	}
	return b.Profile, nil
}

// Default returns the default profile for a kind of media.
func Default(media Media) Profile {
	b, ok := find(string(media))
	if !ok {
		b, _ = find(Points)
	}
	return b.Profile
}

// Of returns the profile that a signature names, if that is built in or none.
func Of(signatureName string) (Profile, error) {
	if signatureName == "" {
		return Default(Custom), nil
	}
	if p, err := Named(signatureName); err == nil {
		return p, nil
	}
	return Profile{}, signature.Invalid("profile", "%q is not built in, so its definition is needed too", signatureName)
}

// Names lists the built-in profiles.
func Names() (names []string) {
	for _, b := range builtins {
		names = append(names, unversioned(b.Name))
	}
	return names
}

func unknown(field, name string) error {
	return signature.Invalid(field, "%q is not one of %s", name, strings.Join(Names(), ", "))
}
