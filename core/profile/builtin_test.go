package profile

import (
	"slices"
	"strings"
	"testing"
)

// withNewerVersion adds a row as a later release would.
func withNewerVersion(t *testing.T) Profile {
	released := builtins
	t.Cleanup(func() { builtins = released })
	newer := builtin{Profile: Profile{Name: "image-classic-99"}, fingerprints: true, longestSide: 2000}
	builtins = slices.Concat([]builtin{newer}, released)
	return newer.profile()
}

func TestANewVersionDoesNotTakeOverAnExistingCollection(t *testing.T) {
	old, _ := Named(ImageClassic1)
	changed := old
	changed.K = 8
	changed, _ = Define(changed)
	names := len(Names())
	newer := withNewerVersion(t)
	if len(Names()) != names {
		t.Errorf("a name is listed twice: %v", Names())
	}
	for _, c := range []struct {
		name     string
		existing Profile
		want     string
	}{
		{"image-classic", Profile{}, newer.Name},
		{"image-classic", old, old.Name},
		{"image-classic", changed, old.Name},
		{"image-classic", Default(Image), newer.Name},
		{newer.Name, old, newer.Name},
		{"image", old, Image1},
	} {
		if got, err := Resolve(c.name, c.existing); err != nil || got.Name != c.want {
			t.Errorf("%s for %q: got %q, %v; want %s", c.name, c.existing.Name, got.Name, err, c.want)
		}
	}
}

func TestAFingerprintProfileCannotBeChanged(t *testing.T) {
	base := withNewerVersion(t)
	if p, err := Define(base); err != nil || !p.Fingerprints() || p.LongestSide() != 2000 {
		t.Errorf("got %+v, %v", p, err)
	}
	for field, change := range map[string]func(*Profile){
		"k":       func(p *Profile) { p.K = 8 },
		"weights": func(p *Profile) { p.Weights = []float64{1} },
		"profile": func(p *Profile) { p.CopyDistance = 3 },
	} {
		p := base
		change(&p)
		if _, err := Define(p); err == nil || !strings.Contains(err.Error(), field+": cannot be changed") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
