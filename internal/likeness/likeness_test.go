package likeness_test

import (
	"math"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/likeness"
)

func TestNoProfileForLikenessLacksAScale(t *testing.T) {
	for _, name := range profile.Names() {
		p, _ := profile.Named(name)
		wanted := p.CopyDistance == 0 && p.Media() != profile.Custom
		for _, metric := range []refine.Metric{refine.SQFD, refine.EMD} {
			s, ok, err := likeness.ScaleOf(p, metric, nil)
			if ok != wanted || err != nil || ok && (s[0] <= 0 || s[0] >= s[1] || s[1] >= s[2] || s[2] >= s[3]) {
				t.Errorf("%s by %s: %v, %v, %v; run make bench-likeness", name, metric, s, ok, err)
			}
		}
	}
}

func TestAChangedProfileDoesNotBorrowAScaleAsItIs(t *testing.T) {
	p := profile.Default(profile.Image)
	p.K = 5
	p, _ = profile.Define(p)
	if s, ok, _ := likeness.ScaleOf(p, refine.SQFD, nil); ok {
		t.Errorf("it has the scale %v", s)
	}
}

func TestStrengthAndGradeFallTogether(t *testing.T) {
	s := likeness.Scale{10, 20, 40, 80}
	for _, c := range []struct {
		distance, strength float64
		grade              likeness.Grade
	}{
		{0, 1, likeness.Very},
		{10, 0.75, likeness.Very},
		{15, 0.625, likeness.Alike},
		{40, 0.25, likeness.Somewhat},
		{60, 0.125, likeness.Unlike},
		{500, 0, likeness.Unlike},
	} {
		if grade, strength := s.Judge(c.distance); grade != c.grade || math.Abs(strength-c.strength) > 1e-9 {
			t.Errorf("%v is %s, with a strength of %v", c.distance, grade, strength)
		}
	}
}
