package regions_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/internal/regions"
)

// halves is red on one side and blue on the other, with some grain.
func halves(redOnLeft bool) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 240, 160))
	random := rand.New(rand.NewPCG(1, 2))
	for y := range 160 {
		for x := range 240 {
			strong, weak := uint8(180+random.IntN(60)), uint8(random.IntN(60))
			if (x < 120) == redOnLeft {
				img.SetNRGBA(x, y, color.NRGBA{strong, weak, weak, 255})
			} else {
				img.SetNRGBA(x, y, color.NRGBA{weak, weak, strong, 255})
			}
		}
	}
	return img
}

func enclosed(area regions.Area) (total float64) {
	for _, outline := range area.Outlines {
		for i, from := range outline {
			to := outline[(i+1)%len(outline)]
			total += (from[0]*to[1] - to[0]*from[1]) / 2
		}
	}
	return total
}

func TestAPartIsFoundWhereItHasMovedTo(t *testing.T) {
	for _, name := range []string{profile.Image1, profile.ImagePrivate1, profile.ImageClassic1} {
		p, _ := profile.Named(name)
		pairs, err := regions.Pairs(p, halves(true), halves(false))
		if err != nil || len(pairs) < 2 {
			t.Fatalf("%s: %d pairs, %v", name, len(pairs), err)
		}
		var covered float64
		for _, pair := range pairs {
			covered += pair.A.Share
			isTheSeam := pair.A.Share < 0.25 && math.Abs(pair.A.Middle[0]-0.5) < 0.1
			if !isTheSeam && (pair.A.Middle[0] < 0.5) == (pair.B.Middle[0] < 0.5) {
				t.Errorf("%s: the part at %v answers to the other colour, at %v", name, pair.A.Middle, pair.B.Middle)
			}
			if math.Abs(enclosed(pair.A)-pair.A.Share) > 0.005 {
				t.Errorf("%s: outlines enclose %v of a share of %v", name, enclosed(pair.A), pair.A.Share)
			}
		}
		if covered < 0.9 || covered > 1.001 {
			t.Errorf("%s: the parts cover %v of the picture", name, covered)
		}
	}
}

func TestAProfileWithoutCellsIsRefused(t *testing.T) {
	p, _ := profile.Named(profile.ImageCopy2)
	if _, err := regions.Pairs(p, halves(true), halves(true)); err == nil {
		t.Error("there was no error")
	}
}
