package extract_test

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"image"
	"image/color"
	"math"
	"os"
	"testing"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

// frozen pins each profile that was ever built in. A server has no originals, so a change here
// strands every stored signature: add a new version of the profile instead.
var frozen = map[string]struct {
	definition string
	output     func(*testing.T, profile.Profile)
}{
	"image-1": {"dims 19, k 48, power 0.5, spacing 30, gaussian l2sq 30 1, emd l2, copy 0, []",
		picturesGive("27cd904ace29d872")},
	"image-classic-1": {
		"dims 7, k 64, power 1, spacing 0, gaussian l2 3 1, emd l2, copy 0, [0.0625 0.125 0.25 1 1 0.375 0.5]",
		picturesGive("cdbbfb260d777b39"),
	},
	"image-copy-1": {"dims 10, k 16, power 1, spacing 0, gaussian l2sq 60 1, emd l2, copy 76, []",
		picturesGive("23bbec3800d4531f")},
	"image-copy-2": {"dims 0, k 0, power 0, spacing 0, gaussian l2sq 1 1, emd l2, copy 0.5, []",
		picturesGive("3182ac69baa92ff9")},
	"image-private-1": {"dims 17, k 48, power 0.5, spacing 30, gaussian l2sq 30 1, emd l2, copy 0, []",
		picturesGive("dfb79ddf5ef16cb7")},
	"video-1": {
		"dims 18, k 48, power 0.5, spacing 0, gaussian l2sq 28 1, emd l2, copy 0, [0.25 0.25 0.1875 0.125 0.25 0.25 1 1 1 1 1 1 1 1 1 1 1 1]",
		videoGives(0x77544698ff981322),
	},
	"video-classic-1": {
		"dims 8, k 100, power 1, spacing 0, gaussian l2 3 1, emd l2, copy 0, [0.25 0.25 0.125 0.375 1 1 0.5 0.5]",
		videoGives(0xc32e001baae89dcc),
	},
	"video-copy-1": {
		"dims 15, k 48, power 1, spacing 0, gaussian l2sq 50 1, emd l2, copy 120, [0.75 1 0.25 0.125 0.25 0.25 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5]",
		videoGives(0xd05e08be83ff0473),
	},
	"video-copy-2": {"dims 0, k 0, power 0, spacing 0, gaussian l2sq 1 1, emd l2, copy 0.5, []",
		videoMarksGive(0x9c0d6526694dd583)},
	"audio-1":      {"dims 41, k 20, power 0.5, spacing 0, gaussian l2sq 52 1, emd l2, copy 0, []", soundIsAsKept},
	"audio-copy-1": {"dims 31, k 16, power 1, spacing 0, gaussian l2sq 12 1, emd l2, copy 90, []", soundIsAsKept},
	"audio-copy-2": {"dims 0, k 0, power 0, spacing 0, gaussian l2sq 1 1, emd l2, copy 0.5, []",
		soundMarksAreAsKept},
	"points": {"dims 0, k 64, power 1, spacing 0, gaussian l2sq 1 1, emd l2, copy 0, []",
		vectorsClusterAsBefore},
}

func TestEveryBuiltInProfileIsFrozen(t *testing.T) {
	for _, name := range profile.Names() {
		if p, _ := profile.Named(name); frozen[p.Name].output == nil {
			t.Errorf("%s is not in frozen", p.Name)
		}
	}
}

func TestProfilesNeverChange(t *testing.T) {
	for name, want := range frozen {
		t.Run(name, func(t *testing.T) {
			p, err := profile.Named(name)
			if err != nil {
				t.Fatal(err)
			}
			k := p.Kernel
			if got := fmt.Sprintf("dims %d, k %d, power %v, spacing %v, %s %s %v %v, emd %s, copy %v, %v", p.Dims(),
				p.K, p.Power,
				p.Spacing, k.Kind, k.Ground, k.Sigma, k.Alpha, p.EMDGround, p.CopyDistance,
				p.Weights); got != want.definition {
				t.Errorf("%s is now %q", name, got)
			}
			want.output(t, p)
		})
	}
}

func picturesGive(want string) func(*testing.T, profile.Profile) {
	return func(t *testing.T, p profile.Profile) {
		hash, host := sha256.New(), pictures{t, p, new(extract.Extractor)}
		for _, img := range []*image.NRGBA{
			discs(1, 384, 256), discs(2, 1000, 801), discs(3, 37, 91), flat(5, 5, color.NRGBA{1, 200, 3, 100}),
			product(4, 300, 120, color.NRGBA{}),
		} {
			hash.Write(signature.AppendItem(nil, host.item(img)))
		}
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("the hash is %s", got)
		}
	}
}

func videoGives(want uint64) func(*testing.T, profile.Profile) {
	return func(t *testing.T, p profile.Profile) {
		hash := fnv.New64a()
		hash.Write(signature.AppendItem(nil, landscape(1, 128, 56).edited(inBars(0, 8, videoBlack)).item(t, p, 5, 4)))
		if hash.Sum64() != want {
			t.Errorf("the hash is %#x", hash.Sum64())
		}
	}
}

// videoMarksGive has details that move, and then some that stay past the end of a block.
func videoMarksGive(want uint64) func(*testing.T, profile.Profile) {
	return func(t *testing.T, p profile.Profile) {
		film := sigtest.Shots(1, 4).Then(sigtest.FixedCamera(1, 1, 4, 6))
		hash := fnv.New64a()
		hash.Write(signature.AppendItem(nil, footage(film.Frame).item(t, p, film.Seconds, 4)))
		if hash.Sum64() != want {
			t.Errorf("the hash is %#x", hash.Sum64())
		}
	}
}

// soundTolerance is an SQFD. Sound goes through sines and logarithms, which differ between machines.
const soundTolerance = 15

func soundIsAsKept(t *testing.T, p profile.Profile) {
	data, err := os.ReadFile("testdata/" + p.Name + ".bin")
	if err != nil {
		t.Fatal(err)
	}
	want, _, err := signature.ReadItem(data)
	got := soundItem(t, p, 22050, withHiss(tune(8, 22050, 7), 1, 0.003, 0))
	if err != nil || len(got.Windows) != len(want.Windows) {
		t.Fatalf("%d windows, want %d (%v)", len(got.Windows), len(want.Windows), err)
	}
	for i, w := range got.Windows {
		was := want.Windows[i]
		d, err := sqfd.Distance(w.Signature.Unpack(""), was.Signature.Unpack(""), p.Kernel)
		if err != nil || d > soundTolerance || w.Start != was.Start || w.End != was.End {
			t.Errorf("window %d starts at %v, not %v, and has moved by %.1f (%v)", i, w.Start, was.Start, d, err)
		}
	}
}

// The vectors are whole numbers in 200 tight groups, so rounding cannot move one to another cluster.
func vectorsClusterAsBefore(t *testing.T, p profile.Profile) {
	random, vectors := sigtest.Rand(1), [][]float32{}
	for range 200 {
		x, y := float32(random.IntN(1000)), float32(random.IntN(1000))
		vectors = append(vectors, []float32{x, y}, []float32{x + 2, y})
	}
	it, err := new(extract.Extractor).Vectors(vectors, p)
	if err != nil {
		t.Fatal(err)
	}
	d, err := sqfd.Distance(it.Windows[0].Signature.Unpack(""),
		signature.Signature{Dims: 2, Points: []float32{0, 0}, Weights: []float32{1}},
		sqfd.Kernel{Kind: sqfd.Minus, Ground: signature.L2, Sigma: 1, Alpha: 1})
	if want := 31.3394975; err != nil || math.Abs(d-want) > 1e-6*want {
		t.Errorf("the signature is %.7f from the origin (%v)", d, err)
	}
}
