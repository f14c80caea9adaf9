package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// The built-in profiles, by their versioned names.
const (
	Image1        = "image-1"
	ImagePrivate1 = "image-private-1"
	ImageCopy1    = "image-copy-1"
	ImageCopy2    = "image-copy-2"
	ImageClassic1 = "image-classic-1"

	Audio1     = "audio-1"
	AudioCopy1 = "audio-copy-1"
	AudioCopy2 = "audio-copy-2"

	Video1        = "video-1"
	VideoClassic1 = "video-classic-1"
	VideoCopy1    = "video-copy-1"
	VideoCopy2    = "video-copy-2"
)

// builtin is a row of the table of profiles.
type builtin struct {
	Profile
	dims int
	// fixedK says that the features come as K points, with no clustering.
	fixedK bool
	// fingerprints says that items hold a fingerprint and no signatures.
	fingerprints bool
	// longestSide, if not 0, replaces the usual result of [Profile.LongestSide].
	longestSide int
}

// builtins lists the newest version of each name first. The code that extracts and
// draws each of them is in the table of internal/recipe.
var builtins = []builtin{
	{dims: 19, Profile: Profile{
		Name: Image1, K: 48, Power: 0.5, Spacing: 30, Kernel: gaussian(signature.L2Squared, 30),
	}},
	{dims: 17, Profile: Profile{
		Name: ImagePrivate1, K: 48, Power: 0.5, Spacing: 30, Kernel: gaussian(signature.L2Squared, 30),
	}},
	{fingerprints: true, Profile: Profile{
		Name: ImageCopy2, Kernel: sqfd.Default(), CopyDistance: fingerprint.CopyDistance,
	}},
	{dims: 10, fixedK: true, Profile: Profile{
		Name: ImageCopy1, K: 16, Power: 1, Kernel: gaussian(signature.L2Squared, 60), CopyDistance: 76,
	}},
	{dims: 7, Profile: Profile{
		Name: ImageClassic1, K: 64, Power: 1, Kernel: gaussian(signature.L2, 3),
		Weights: []float64{0.0625, 0.125, 0.25, 1, 1, 0.375, 0.5},
	}},

	{dims: 41, Profile: Profile{
		Name: Audio1, K: 20, Power: 0.5, Kernel: gaussian(signature.L2Squared, 52),
	}},
	{fingerprints: true, Profile: Profile{
		Name: AudioCopy2, Kernel: sqfd.Default(), CopyDistance: fingerprint.CopyDistance,
	}},
	{dims: 31, fixedK: true, Profile: Profile{
		Name: AudioCopy1, K: 16, Power: 1, Kernel: gaussian(signature.L2Squared, 12), CopyDistance: 90,
	}},

	{dims: 18, Profile: Profile{
		Name: Video1, K: 48, Power: 0.5, Kernel: gaussian(signature.L2Squared, 28),
		Weights: []float64{0.25, 0.25, 0.1875, 0.125, 0.25, 0.25, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
	}},
	{dims: 8, Profile: Profile{
		Name: VideoClassic1, K: 100, Power: 1, Kernel: gaussian(signature.L2, 3),
		Weights: []float64{0.25, 0.25, 0.125, 0.375, 1, 1, 0.5, 0.5},
	}},
	{fingerprints: true, longestSide: 384, Profile: Profile{
		Name: VideoCopy2, Kernel: sqfd.Default(), CopyDistance: fingerprint.CopyDistance,
	}},
	{dims: 15, Profile: Profile{
		Name: VideoCopy1, K: 48, Power: 1, Kernel: gaussian(signature.L2Squared, 50), CopyDistance: 120,
		Weights: []float64{0.75, 1, 0.25, 0.125, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5},
	}},

	{Profile: Profile{Name: Points, K: 64, Power: 1, Kernel: sqfd.Default()}},
}

func gaussian(ground signature.Ground, sigma float64) sqfd.Kernel {
	return sqfd.Kernel{Kind: sqfd.Gaussian, Ground: ground, Sigma: sigma, Alpha: 1}
}

// find returns the row for a name, with or without its version. For an unknown name it
// returns an empty row.
func find(name string) (row *builtin, ok bool) {
	for i := range builtins {
		if name == builtins[i].Name || name == unversioned(builtins[i].Name) {
			return &builtins[i], true
		}
	}
	return new(builtin), false
}

// profile returns a copy that the caller may change.
func (b *builtin) profile() Profile {
	p := b.Profile
	p.Features = p.Name
	p.EMDGround = signature.L2
	p.Weights = slices.Clone(p.Weights)
	return p
}

func unversioned(name string) string { return strings.TrimRight(name, "-0123456789") }

// Named returns a built-in profile. A name without a version means the newest.
func Named(name string) (Profile, error) {
	row, ok := find(name)
	if !ok {
		return Profile{}, unknown("profile", name)
	}
	return row.profile(), nil
}

// Resolve is [Named] for a collection that exists already. A name without a version means the
// version that the collection has, so that a new release does not change what a command does.
// With the zero Profile, it means the newest.
func Resolve(name string, existing Profile) (Profile, error) {
	if name == unversioned(existing.Features) {
		name = existing.Features
	}
	return Named(name)
}

// Default returns the default profile for a kind of media.
func Default(media Media) Profile {
	row, ok := find(string(media))
	if !ok {
		row, _ = find(Points)
	}
	return row.profile()
}

// Of returns the profile that a signature names, if that is built in or none.
func Of(signatureName string) (Profile, error) {
	row, ok := find(cmp.Or(signatureName, Points))
	if !ok {
		const problem = "%q is not built in, so its definition is needed too"
		return Profile{}, signature.Invalid("profile", problem, signatureName)
	}
	return row.profile(), nil
}

// Names lists the built-in profiles without their versions, each once.
func Names() (names []string) {
	for _, row := range builtins {
		if name := unversioned(row.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func unknown(field, name string) error {
	return signature.Invalid(field, "%q is not one of %s", name, strings.Join(Names(), ", "))
}
