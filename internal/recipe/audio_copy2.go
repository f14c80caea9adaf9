package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/peaks"
)

type audioCopy2 struct{}

func (audioCopy2) NewSound(p profile.Profile, rate int) SoundStream {
	return soundMarks{Extractor: peaks.NewExtractor(rate), profile: p.Name}
}

// Reveal draws the peaks of the first half minute, with time to the right and pitch upwards.
func (audioCopy2) Reveal(_ profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	const width, height, longestSeconds = 720, 160, 30
	// A peak is drawn as a dash, as a note is in a piano roll.
	const dashSeconds, dashShare = 0.1, 0.3

	points := peaks.Recover(it.Fingerprint, longestSeconds)
	seconds := 1.0
	for _, p := range points {
		seconds = max(seconds, p.Seconds+dashSeconds)
	}
	var loudness [height][width]float64
	for _, p := range points {
		y := min(max(int((1-p.Height)*height), 0), height-1)
		for x := int(p.Seconds / seconds * width); x < int((p.Seconds+dashSeconds)/seconds*width); x++ {
			loudness[y][x] += dashShare * (1 - loudness[y][x])
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetNRGBA(x, y, glow(loudness[y][x]))
		}
	}
	return img, image.Pt(720, 240)
}

type soundMarks struct {
	*peaks.Extractor
	profile string
}

func (s soundMarks) Item(seconds float64) (signature.Item, error) {
	f, err := s.Fingerprint(seconds)
	return signature.Item{Profile: s.profile, Fingerprint: f}, err
}
