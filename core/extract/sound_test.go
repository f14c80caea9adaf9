package extract_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/draw"
)

var (
	audio, _      = profile.Named(profile.Audio1)
	audioCopy, _  = profile.Named(profile.AudioCopy1)
	soundProfiles = []profile.Profile{audio, audioCopy}
)

// tune plays plucked notes, the same at any rate.
func tune(seed uint64, rate int, seconds float64) []float32 {
	r, samples := rand.New(rand.NewPCG(seed, 0)), make([]float32, int(seconds*float64(rate)))
	for start := 0.0; start < seconds; start += 0.1 + 0.3*r.Float64() {
		hertz, level, overtone := 150*math.Exp2(2.5*r.Float64()), 0.1+0.2*r.Float64(), r.Float64()
		for i := int(start*float64(rate)) + 1; i < min(len(samples), int((start+0.8)*float64(rate))); i++ {
			t := float64(i)/float64(rate) - start
			wave := math.Sin(2*math.Pi*hertz*t) + overtone*math.Sin(6*math.Pi*hertz*t)
			samples[i] += float32(level * min(1, 100*t) * math.Exp(-8*t) * wave)
		}
	}
	return samples
}

func heldNote(hertz float64, n int) []float32 {
	samples := make([]float32, n)
	for i := range samples {
		samples[i] = float32(0.2 * math.Sin(2*math.Pi*hertz*float64(i)/8000))
	}
	return samples
}

// withHiss returns samples at another level, with white noise.
func withHiss(samples []float32, level, hiss float32, seed uint64) []float32 {
	r, out := rand.New(rand.NewPCG(seed, 1)), make([]float32, len(samples))
	for i, x := range samples {
		out[i] = level * (x + hiss*float32(r.NormFloat64()))
	}
	return out
}

func soundItem(t testing.TB, p profile.Profile, rate int, channels ...[]float32) signature.Item {
	t.Helper()
	s, err := extract.NewSound(p, rate)
	if err != nil {
		t.Fatal(err)
	}
	written := s.Write(channels...)
	it, err := s.Item()
	if err := errors.Join(written, err, p.Check(it)); err != nil {
		t.Fatal(err)
	}
	return it
}

func compareSounds(t *testing.T, p profile.Profile, query, stored signature.Item) refine.Result {
	t.Helper()
	result, err := refine.Compare(query, stored, p, refine.SQFD)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestASoundMatchesAtAnyRateLevelChannelCountOrDelay(t *testing.T) {
	for _, seconds := range []float64{0.7, 5, 12} {
		original := tune(1, 16000, seconds)
		for _, p := range soundProfiles {
			stored := soundItem(t, p, 16000, original)
			limit := compareSounds(t, p, soundItem(t, p, 16000, tune(2, 16000, seconds)), stored).Distance / 2
			if p.CopyDistance > 0 {
				limit = p.CopyDistance
			}
			for name, it := range map[string]signature.Item{
				"8 kHz":    soundItem(t, p, 8000, tune(1, 8000, seconds)),
				"44.1 kHz": soundItem(t, p, 44100, tune(1, 44100, seconds)),
				"quiet":    soundItem(t, p, 16000, withHiss(original, 1e-3, 0, 0)),
				"loud":     soundItem(t, p, 16000, withHiss(original, 1<<31, 0, 0)),
				"one side": soundItem(t, p, 16000, make([]float32, len(original)), original),
				"delayed":  soundItem(t, p, 16000, slices.Concat(make([]float32, 401), original, make([]float32, 300))),
			} {
				if d := compareSounds(t, p, it, stored).Distance; d > limit {
					t.Errorf("%s, %v s, %s: distance %.0f, want at most %.0f", p.Name, seconds, name, d, limit)
				}
			}
		}
	}
}

func TestHowAStreamIsDividedChangesNothing(t *testing.T) {
	r, samples := rand.New(rand.NewPCG(1, 1)), tune(3, 11025, 20)
	for _, p := range soundProfiles {
		s, _ := extract.NewSound(p, 11025)
		for rest := samples; len(rest) > 0; {
			n := min(len(rest), r.IntN(1<<r.IntN(15)))
			if err := s.Write(rest[:n]); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if it, err := s.Item(); err != nil || !reflect.DeepEqual(it, soundItem(t, p, 11025, samples)) {
			t.Errorf("%s: the item differs (%v)", p.Name, err)
		}
	}
}

func TestAnExcerptFindsItsPlace(t *testing.T) {
	r, track := rand.New(rand.NewPCG(1, 1)), tune(4, 8000, 60)
	for i, p := range soundProfiles {
		stored, stranger := soundItem(t, p, 8000, track), soundItem(t, p, 8000, tune(5, 8000, 60))
		for range 5 {
			at := r.IntN(50 * 8000)
			query := soundItem(t, p, 8000, withHiss(track[at:][:10*8000], 0.3, []float32{0, 0.01}[i], 0))
			found, other := compareSounds(t, p, query, stored), compareSounds(t, p, query, stranger)
			miss := found.Start - found.QueryStart - float64(at)/8000
			if math.Abs(miss) > []float64{3, 0.1}[i] || found.Distance >= other.Distance {
				t.Errorf("%s: off by %.2f s at distance %.0f, with a stranger at %.0f",
					p.Name, miss, found.Distance, other.Distance)
			}
			if p.CopyDistance > 0 && (found.Distance > p.CopyDistance || other.Distance < 2*p.CopyDistance) {
				t.Errorf("the copy is at %.0f and the stranger at %.0f", found.Distance, other.Distance)
			}
		}
	}
}

func TestSoundsThatOnlyShareAPauseANoteOrNoiseAreNotCopies(t *testing.T) {
	pause := make([]float32, 8*8000)
	for name, sound := range map[string]func(seed uint64) []float32{
		"pause": func(seed uint64) []float32 { return slices.Concat(tune(seed, 8000, 12), pause) },
		"note":  func(seed uint64) []float32 { return slices.Concat(tune(seed, 8000, 40), heldNote(440, 8*8000)) },
		"noise": func(seed uint64) []float32 { return withHiss(pause, 1, 0.1, seed) },
		"pitch": func(seed uint64) []float32 { return heldNote(220*float64(seed*seed), 10*8000) },
	} {
		a, b := soundItem(t, audioCopy, 8000, sound(1)), soundItem(t, audioCopy, 8000, sound(2))
		if d := compareSounds(t, audioCopy, a, b).Distance; d <= audioCopy.CopyDistance {
			t.Errorf("%s: distance %.0f", name, d)
		}
	}
}

func TestSilenceAndBriefSoundsHaveOneSmallSignature(t *testing.T) {
	for _, p := range soundProfiles {
		for name, samples := range map[string][]float32{
			"one sample": {0.5}, "brief silence": make([]float32, 100), "long silence": make([]float32, 30*8000),
			"half a second": tune(1, 8000, 0.5), "two seconds": withHiss(tune(1, 8000, 2), 1, 0.1, 0),
		} {
			it := soundItem(t, p, 8000, samples)
			if size := len(signature.AppendItem(nil, it)); it.Timed() || size > 1000 {
				t.Errorf("%s, %s: %d windows in %d bytes", p.Name, name, len(it.Windows), size)
			}
		}
	}
}

func TestASoundOfAnyLengthIsValid(t *testing.T) {
	r, samples := rand.New(rand.NewPCG(1, 1)), tune(6, 2000, 15)
	for range 40 {
		n := 1 + r.IntN(len(samples))
		for _, p := range soundProfiles {
			for _, w := range soundItem(t, p, 2000, samples[:n]).Windows {
				if w.End > float64(n)/2000 {
					t.Errorf("%s: a window of %d samples ends at %v s", p.Name, n, w.End)
				}
			}
		}
	}
}

func TestALongSoundKeepsLittleButItsSignatures(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	halfMinute := tune(7, 2000, 30)
	for _, p := range soundProfiles {
		s, _ := extract.NewSound(p, 2000)
		_ = s.Write(halfMinute)
		before := live()
		for range 4 {
			_ = s.Write(halfMinute)
		}
		if grown := live() - before; grown > 120*2000 {
			t.Errorf("%s: two minutes took %d bytes", p.Name, grown)
		}
		if _, err := s.Item(); err != nil {
			t.Error(err)
		}
	}
}

func TestBadSoundIsRefusedWithItsCause(t *testing.T) {
	for want, c := range map[string]struct {
		p        profile.Profile
		rate     int
		channels [][]float32
	}{
		"the limit is 1000 to 768000": {audio, 1 << 30, nil},
		"is not for sound":            {profile.Default(profile.Image), 8000, nil},
		"has no samples":              {audioCopy, 8000, nil},
		"different lengths":           {audio, 8000, [][]float32{{0, 0}, {0}}},
		"NaN":                         {audio, 8000, [][]float32{{float32(math.NaN())}}},
		"limit of 12 hours":           {audio, 1000, [][]float32{make([]float32, 12*3600*1000+1)}},
	} {
		s, err := extract.NewSound(c.p, c.rate)
		if err == nil {
			_ = s.Write(c.channels...)
			_, err = s.Item()
		}
		if !errors.Is(err, signature.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHissIsDrawnAboveAndLeftOfALowNote(t *testing.T) {
	place := func(samples []float32) (x, y float64) {
		spots, err := draw.Spots(audio, soundItem(t, audio, 16000, samples).Windows[0].Signature)
		if err != nil {
			t.Fatal(err)
		}
		return spots[0][0].X, spots[0][0].Y
	}
	noteX, noteY := place(heldNote(200, 8000))
	if x, y := place(withHiss(make([]float32, 8000), 1, 1, 0)); x > noteX-0.3 || y > noteY-0.05 {
		t.Errorf("hiss is at %.2f, %.2f and the note at %.2f, %.2f", x, y, noteX, noteY)
	}
}

func BenchmarkSound(b *testing.B) {
	samples := tune(1, 44100, 60)
	for _, p := range soundProfiles {
		b.Run(p.Name, func(b *testing.B) {
			for b.Loop() {
				soundItem(b, p, 44100, samples)
			}
			b.ReportMetric(60*float64(b.N)/b.Elapsed().Seconds(), "×realtime")
		})
	}
}

func ExampleNewSound() {
	s, _ := extract.NewSound(profile.Default(profile.Audio), 8000)
	for second := range 9 {
		left, right := tune(uint64(second), 8000, 1), make([]float32, 8000)
		_ = s.Write(left, right) // Item repeats any error
	}
	it, _ := s.Item()
	for _, w := range it.Windows {
		fmt.Println(w.Start, w.End)
	}
	// Output:
	// 0 6
	// 3 9
}
