package profile_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestDefiningABuiltInProfileChangesNothing(t *testing.T) {
	for _, name := range profile.Names() {
		want, err := profile.Named(name)
		if got, defineErr := profile.Define(want); err != nil || defineErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, %v", name, got, err, defineErr)
		}
	}
}

func TestEveryChangeGivesItsOwnStableName(t *testing.T) {
	names := map[string]bool{profile.ImageClassic1: true}
	for _, change := range []func(*profile.Profile){
		func(p *profile.Profile) { p.K++ },
		func(p *profile.Profile) { p.Power = 0.5 },
		func(p *profile.Profile) { p.Weights = nil },
		func(p *profile.Profile) { p.Weights[0] = 3 },
		func(p *profile.Profile) { p.Kernel.Sigma++ },
		func(p *profile.Profile) { p.Kernel.Kind = "minus" },
		func(p *profile.Profile) { p.Kernel.Ground = signature.L1 },
		func(p *profile.Profile) { p.EMDGround = signature.L1 },
		func(p *profile.Profile) { p.CopyDistance = 5 },
	} {
		p, _ := profile.Named("image-classic")
		change(&p)
		p, err := profile.Define(p)
		again, _ := profile.Define(p)
		if err != nil || names[p.Name] || !reflect.DeepEqual(p, again) || profile.MediaOf(p.Name) != profile.Image {
			t.Errorf("%+v, then %+v: %v", p, again, err)
		}
		names[p.Name] = true
	}
}

func TestBadDefinitionsAreRefusedByField(t *testing.T) {
	for want, change := range map[string]func(*profile.Profile){
		"k: is 0":               func(p *profile.Profile) { p.K = 0 },
		"power":                 func(p *profile.Profile) { p.Power = 0.3 },
		"weights: has 2 values": func(p *profile.Profile) { p.Weights = []float64{1, 1} },
		"weights: must":         func(p *profile.Profile) { p.Weights[1] = math.NaN() },
		"weights: are all zero": func(p *profile.Profile) { clear(p.Weights) },
		"sigma":                 func(p *profile.Profile) { p.Kernel.Sigma = -1 },
		`features: "smell"`:     func(p *profile.Profile) { p.Features = "smell" },
	} {
		p, _ := profile.Named("image-classic")
		change(&p)
		if _, err := profile.Define(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCheckRefusesWhatTheProfileCannotHaveMade(t *testing.T) {
	p, _ := profile.Named("image-classic")
	for want, change := range map[string]func(*signature.Signature){
		"": func(*signature.Signature) {},
		`"image-1" cannot be mixed with "image-classic-1"`: func(s *signature.Signature) { s.Profile = "image-1" },
		"whole numbers": func(s *signature.Signature) { s.Points[0] = 0.5 },
		"sum to 1001":   func(s *signature.Signature) { s.Weights[0]++ },
		"at most 64":    func(s *signature.Signature) { *s = sigtest.Grid(sigtest.Rand(1), 65, 7); s.Profile = p.Name },
	} {
		s := sigtest.Grid(sigtest.Rand(1), 5, 7)
		s.Profile = p.Name
		change(&s)
		it, _ := signature.NewItem("a", s)
		if err := p.Check(it); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func ExampleDefine() {
	p, _ := profile.Named("image")
	p.K = 16
	p, _ = profile.Define(p)
	fmt.Println(len(p.Name) > len(profile.Image1), p.Features)
	// Output: true image-1
}
