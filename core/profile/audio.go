package profile

import "github.com/semblance/semblance/core/signature"

// The profiles for sound, by their versioned names.
const (
	Audio1     = "audio-1"
	AudioCopy1 = "audio-copy-1"
)

var audioProfiles = []builtin{
	{dims: 41, Profile: Profile{Name: Audio1, K: 20, Power: 0.5, Kernel: gaussian(signature.L2Squared, 52)}},
	{dims: 31, fixedK: true, Profile: Profile{Name: AudioCopy1, K: 16, Power: 1, Kernel: gaussian(signature.L2Squared, 12), CopyDistance: 90}},
}
