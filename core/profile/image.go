package profile

import "github.com/semblance/semblance/core/signature"

// The profiles for pictures, by their versioned names.
const (
	Image1        = "image-1"
	ImageClassic1 = "image-classic-1"
	ImageCopy1    = "image-copy-1"
	ImagePrivate1 = "image-private-1"
)

var imageProfiles = []builtin{
	{dims: 19, Profile: Profile{Name: Image1, K: 48, Power: 0.5, Spacing: 30, Kernel: gaussian(signature.L2Squared, 30)}},
	{dims: 17, Profile: Profile{Name: ImagePrivate1, K: 48, Power: 0.5, Spacing: 30, Kernel: gaussian(signature.L2Squared, 30)}},
	{dims: 10, fixedK: true, Profile: Profile{Name: ImageCopy1, K: 16, Power: 1, Kernel: gaussian(signature.L2Squared, 60), CopyDistance: 76}},
	{dims: 7, Profile: Profile{Name: ImageClassic1, K: 64, Power: 1, Kernel: gaussian(signature.L2, 3),
		Weights: []float64{0.0625, 0.125, 0.25, 1, 1, 0.375, 0.5}}},
}
