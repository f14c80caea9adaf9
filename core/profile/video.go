package profile

import "github.com/semblance/semblance/core/signature"

// The profiles for video, by their versioned names.
const (
	Video1        = "video-1"
	VideoClassic1 = "video-classic-1"
	VideoCopy1    = "video-copy-1"
)

var videoProfiles = []builtin{
	{dims: 18, Profile: Profile{Name: Video1, K: 48, Power: 0.5, Kernel: gaussian(signature.L2Squared, 28),
		Weights: []float64{0.25, 0.25, 0.1875, 0.125, 0.25, 0.25, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}},
	{dims: 8, Profile: Profile{Name: VideoClassic1, K: 100, Power: 1, Kernel: gaussian(signature.L2, 3),
		Weights: []float64{0.25, 0.25, 0.125, 0.375, 1, 1, 0.5, 0.5}}},
	{dims: 15, Profile: Profile{Name: VideoCopy1, K: 48, Power: 1, Kernel: gaussian(signature.L2Squared, 50), CopyDistance: 120,
		Weights: []float64{0.75, 1, 0.25, 0.125, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}}},
}
