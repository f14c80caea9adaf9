package evidence_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/peaks"
	"github.com/semblance/semblance/internal/sigtest"
)

const soundRate = 8000

func melody(seed uint64, from, to float64) []float32 {
	return sigtest.Melody{Seed: seed}.Samples(soundRate, from, to)
}

func quiet(seconds float64) []float32 { return make([]float32, int(seconds*soundRate)) }

func steadyTone(hertz, seconds float64) []float32 {
	samples := quiet(seconds)
	for i := range samples {
		samples[i] = float32(0.2 * math.Sin(2*math.Pi*hertz*float64(i)/soundRate))
	}
	return samples
}

func mixed(a, b []float32) []float32 {
	sum := slices.Clone(a)
	for i := range min(len(a), len(b)) {
		sum[i] += b[i]
	}
	return sum
}

func hissing(samples []float32, level float64) []float32 {
	random, hiss := sigtest.Rand(9), make([]float32, len(samples))
	for i := range hiss {
		hiss[i] = float32(level * random.NormFloat64())
	}
	return mixed(samples, hiss)
}

// soundOf is the fingerprint of some parts, end to end.
func soundOf(t testing.TB, parts ...[]float32) fingerprint.Fingerprint {
	t.Helper()
	samples := slices.Concat(parts...)
	e := peaks.NewExtractor(soundRate)
	for part := range slices.Chunk(samples, 4096) {
		e.Write(part)
	}
	f, err := e.Fingerprint(float64(len(samples)) / soundRate)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// soundLibrary is a [evidence.Source] whose keys are places in a list.
type soundLibrary struct {
	evidence.Index
	sounds []fingerprint.Fingerprint
}

func newSoundLibrary(sounds ...fingerprint.Fingerprint) (l soundLibrary) {
	for key, f := range sounds {
		stored, _ := f.Stored()
		l.sounds = append(l.sounds, stored)
		l.Index = l.Joined(indexOf(uint64(key), stored))
	}
	return l
}

func (l soundLibrary) Fingerprints(
	_ context.Context, keys []uint64, visit func(uint64, string, fingerprint.Fingerprint),
) error {
	for _, key := range keys {
		visit(key, strconv.FormatUint(key, 10), l.sounds[key])
	}
	return nil
}

func (l soundLibrary) search(t testing.TB, query fingerprint.Fingerprint) []evidence.Result {
	t.Helper()
	limits := evidence.Limits{Radius: fingerprint.UnrelatedDistance}
	results, err := evidence.Search(t.Context(), l, evidence.Prepare(query), limits)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// heard is what a search finds of a query in one stored sound.
func heard(t *testing.T, query, stored fingerprint.Fingerprint) fingerprint.Evidence {
	t.Helper()
	for _, r := range newSoundLibrary(stored).search(t, query) {
		return r.Evidence
	}
	return fingerprint.Evidence{}
}

// wantSegments takes each segment as its start, end, query start and query end.
func wantSegments(t *testing.T, got []fingerprint.Segment, want ...[4]float64) {
	t.Helper()
	near := func(s fingerprint.Segment, w [4]float64) bool {
		return max(math.Abs(s.Start-w[0]), math.Abs(s.End-w[1])) < 1 &&
			max(math.Abs(s.QueryStart-w[2]), math.Abs(s.QueryEnd-w[3])) < 1
	}
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("the segments are %v, want %v", got, want)
	}
}

func TestAnEditedExcerptIsFoundInItsPlace(t *testing.T) {
	library := newSoundLibrary(soundOf(t, melody(2, 0, 40)), soundOf(t, melody(1, 0, 40)), soundOf(t, melody(3, 0, 40)))
	changed := func(faster, higher float64) []float32 {
		return sigtest.Melody{Seed: 1, Faster: faster, Higher: higher}.Samples(soundRate, 20, 30)
	}
	clean := changed(0, 0)
	for name, samples := range map[string][]float32{
		"clean": clean, "in noise": hissing(clean, 0.08), "under another": mixed(clean, melody(4, 0, 10)),
		"with an echo": mixed(clean, slices.Concat(quiet(0.07), clean)),
		"faster":       changed(0.05, 0.05), "slower": changed(-0.05, -0.05),
		"quicker tempo": changed(0.12, 0), "slower tempo": changed(-0.12, 0),
		"higher": changed(0, 0.06), "lower": changed(0, -0.06),
	} {
		t.Run(name, func(t *testing.T) {
			query := soundOf(t, samples)
			results := library.search(t, query)
			if len(results) != 1 || results[0].Key != 1 || results[0].Relation != fingerprint.Edited {
				t.Fatalf("the results are %+v", results)
			}
			e := results[0].Evidence
			wantSegments(t, e.Segments, [4]float64{20, 30, 0, query.Seconds()})
			if e.QueryCoverage < 0.85 || math.Abs(e.Coverage-0.25) > 0.05 {
				t.Errorf("it covers %.2f of the query and %.2f of the stored sound", e.QueryCoverage, e.Coverage)
			}
			private := library.search(t, query.Private(0x123456789abcdef))
			if len(private) != 1 || !private[0].Relation.IsCopy() {
				t.Errorf("a private query finds %+v", private)
			}
		})
	}
}

func TestRelationsOfSounds(t *testing.T) {
	jingle, song, blip := melody(1, 0, 6), melody(2, 0, 30), melody(5, 0, 1.2)
	episode := soundOf(t, jingle, song)
	framed := func(middle []float32) fingerprint.Fingerprint { return soundOf(t, jingle, middle, jingle) }
	tone := steadyTone(440, 8)
	faster := sigtest.Melody{Seed: 2, Faster: 0.01}.Samples(soundRate, 0, 30)
	voicedOver := mixed(song, slices.Concat(quiet(9), hissing(melody(6, 0, 12), 0.3)))
	for name, c := range map[string]struct {
		query, stored fingerprint.Fingerprint
		want          fingerprint.Relation
	}{
		"another quality":         {soundOf(t, quiet(0.013), hissing(jingle, 1e-4), song), episode, fingerprint.Same},
		"one opening":             {soundOf(t, jingle, melody(3, 0, 30)), episode, fingerprint.Shares},
		"the opening alone":       {soundOf(t, jingle), episode, fingerprint.Edited},
		"the whole in a query":    {episode, soundOf(t, jingle), fingerprint.Edited},
		"one opening and ending":  {framed(melody(3, 0, 30)), framed(song), fingerprint.Shares},
		"a part covered":          {soundOf(t, jingle, voicedOver), episode, fingerprint.Edited},
		"padded":                  {soundOf(t, quiet(60), jingle, song), episode, fingerprint.Edited},
		"a little faster":         {soundOf(t, faster), soundOf(t, song), fingerprint.Edited},
		"silence":                 {soundOf(t, quiet(20)), soundOf(t, quiet(20)), ""},
		"only silence shared":     {soundOf(t, quiet(40), jingle), soundOf(t, quiet(40), melody(3, 0, 6)), ""},
		"one tone":                {soundOf(t, hissing(tone, 1e-4)), soundOf(t, tone), fingerprint.Same},
		"two tones":               {soundOf(t, tone), soundOf(t, steadyTone(494, 8)), ""},
		"two tones after opening": {framed(steadyTone(440, 30)), framed(steadyTone(660, 30)), fingerprint.Shares},
		"one brief sound":         {soundOf(t, quiet(0.03), blip), soundOf(t, blip), fingerprint.Same},
		"two brief sounds":        {soundOf(t, melody(6, 0, 1.2)), soundOf(t, blip), ""},
	} {
		if got := heard(t, c.query, c.stored); got.Relation != c.want {
			t.Errorf("%s: want %q, got %+v", name, c.want, got)
		}
		if got := heard(t, c.query.Private(1<<40), c.stored); got.Relation.IsCopy() != c.want.IsCopy() {
			t.Errorf("%s, in private: want %q, got %+v", name, c.want, got)
		}
	}
}

// chord is four notes whose loudness wavers at random, as that of strings does.
func chord(seed uint64, seconds float64) []float32 {
	random, samples := sigtest.Rand(seed), quiet(seconds)
	for _, hertz := range []float64{523.25, 659.26, 783.99, 1046.5} {
		tone := steadyTone(hertz, seconds)
		for at := 0; at < len(samples); {
			swell := samples[at:min(at+soundRate/8+random.IntN(soundRate/4), len(samples))]
			height := 0.5 + random.Float64()
			for i := range swell {
				swell[i] += tone[at+i] * float32(height*math.Sin(math.Pi*float64(i)/float64(len(swell))))
			}
			at += len(swell)
		}
	}
	return samples
}

func TestTwoPlayingsOfAHeldChordAreNotCopies(t *testing.T) {
	held := chord(1, 100)
	stored := soundOf(t, held)
	for seed := range uint64(2) {
		query := soundOf(t, chord(2+seed, 10))
		for _, form := range []fingerprint.Fingerprint{query, query.Private(0)} {
			if e := heard(t, form, stored); e.Relation.IsCopy() {
				t.Errorf("another playing gives %+v", e)
			}
		}
	}
	wantSegments(t, heard(t, soundOf(t, held[50*soundRate:60*soundRate]), stored).Segments, [4]float64{50, 60, 0, 10})
}

func TestACompilationGivesEachOfItsPieces(t *testing.T) {
	library := newSoundLibrary(soundOf(t, melody(1, 0, 60)), soundOf(t, melody(2, 0, 60)))
	results := library.search(t, soundOf(t, melody(1, 40, 52), melody(2, 10, 18), melody(1, 5, 15)))
	if len(results) != 2 || results[0].Key != 0 {
		t.Fatalf("the results are %+v", results)
	}
	wantSegments(t, results[0].Segments, [4]float64{40, 52, 0, 12}, [4]float64{5, 15, 20, 30})
	wantSegments(t, results[1].Segments, [4]float64{10, 18, 12, 20})
}

func TestARepeatedAdvertGivesEachOfItsTimes(t *testing.T) {
	advert := melody(1, 0, 8)
	broadcast := soundOf(t, melody(2, 0, 11.13), advert, melody(3, 0, 20), advert, advert, melody(4, 0, 5))
	wantSegments(t, heard(t, soundOf(t, advert), broadcast).Segments,
		[4]float64{11.1, 19.1, 0, 8}, [4]float64{39.1, 47.1, 0, 8}, [4]float64{47.1, 55.1, 0, 8})
	wantSegments(t, heard(t, broadcast, soundOf(t, advert)).Segments,
		[4]float64{0, 8, 11.1, 19.1}, [4]float64{0, 8, 39.1, 47.1}, [4]float64{0, 8, 47.1, 55.1})
	// The repeats within a whole copy are not segments of their own.
	wantSegments(t, heard(t, broadcast, broadcast).Segments, [4]float64{0, 60.1, 0, 60.1})
}

func TestAnExactExcerptIsFoundAtEveryOffset(t *testing.T) {
	excerpt, _ := soundOf(t, melody(1, 0, 8)).Stored()
	query := evidence.Prepare(excerpt)
	for delay := uint32(100); delay < 400; delay++ {
		header, marks := excerpt.Header(), excerpt.Marks()
		header.Ticks += delay
		for i := range marks {
			marks[i].Time += delay
		}
		stored, err := fingerprint.New(header, marks)
		if err != nil || !query.Compare(stored).Relation.IsCopy() {
			t.Fatalf("it is not found %d ticks in (%v)", delay, err)
		}
	}
}

func TestAWeakLikenessIsNoSecondSegment(t *testing.T) {
	advert := melody(1, 0, 12)
	stored := soundOf(t, advert, melody(2, 0, 10), advert[:4*soundRate], melody(3, 0, 10))
	wantSegments(t, heard(t, soundOf(t, advert), stored).Segments, [4]float64{0, 12, 0, 12})
}

// looped repeats the marks of one bar, so that an hour needs no extraction.
func looped(t testing.TB, seconds, delay uint32) fingerprint.Fingerprint {
	t.Helper()
	const barTicks = 2 * fingerprint.TicksPerSecond
	stored, _ := soundOf(t, slices.Repeat(melody(1, 0, 2), 5)).Stored()
	var marks []fingerprint.Mark
	for _, m := range stored.All() {
		for bar := uint32(0); m.Time/barTicks == 2 && bar < seconds/2-1; bar++ {
			m := m
			m.Time = bar*barTicks + (m.Time+delay)%barTicks
			marks = append(marks, m)
		}
	}
	header := fingerprint.Header{Kind: fingerprint.Sound, Form: fingerprint.Stored}
	header.Ticks = seconds * fingerprint.TicksPerSecond
	f, err := fingerprint.New(header, marks)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Each moment of these hours is like 1,800 of the other's. To visit every such pair would take minutes.
func TestAnHourOfOneBarIsAlignedWhole(t *testing.T) {
	hour := looped(t, 3600, 0)
	for _, query := range []fingerprint.Fingerprint{hour, looped(t, 3600, 70), looped(t, 20, 70)} {
		e := heard(t, query, hour)
		if !e.Relation.IsCopy() || e.QueryCoverage < 0.95 || e.Coverage < 0.95*query.Seconds()/3600 {
			t.Errorf("%v s: %q covers %.2f and %.2f in %d segments",
				query.Seconds(), e.Relation, e.QueryCoverage, e.Coverage, len(e.Segments))
		}
	}
}

func BenchmarkLoops(b *testing.B) {
	for _, seconds := range []uint32{900, 3600, 14400} {
		query, stored := looped(b, seconds, 70), looped(b, seconds, 0)
		b.Run(strconv.Itoa(int(seconds)), func(b *testing.B) {
			for b.Loop() {
				evidence.Prepare(query).Compare(stored)
			}
		})
	}
}

// A client can send any marks. These have few words, and crowd into a moment or lie at the very ends.
func TestContrivedSoundsGiveSoundEvidence(t *testing.T) {
	random := sigtest.Rand(3)
	contrived := func() fingerprint.Fingerprint {
		header := fingerprint.Header{Kind: fingerprint.Sound, Form: fingerprint.Query}
		header.Ticks = random.Uint32N(1 << random.IntN(14))
		marks := make([]fingerprint.Mark, random.IntN(1<<random.IntN(11)))
		for i := range marks {
			marks[i] = fingerprint.Mark{
				Word: random.Uint32N(4)<<30 | random.Uint32N(8), Weak: random.Uint32N(4),
				Time: min(random.Uint32N(header.Ticks+50), header.Ticks),
				Span: uint8(random.IntN(2) * random.IntN(256)), Pitch: uint8(random.IntN(3)),
			}
		}
		f, err := fingerprint.New(header, marks)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	related := 0
	for range 200 {
		query, stored := contrived(), contrived()
		e := heard(t, query, stored)
		heard(t, query.Private(random.Uint64()), stored)
		if e.Relation == "" {
			continue
		}
		related++
		isValid := func(s fingerprint.Segment) bool {
			return s.Start <= s.End && s.End <= stored.Seconds() &&
				s.QueryStart <= s.QueryEnd && s.QueryEnd <= query.Seconds()
		}
		invalid := slices.DeleteFunc(slices.Clone(e.Segments), isValid)
		if len(invalid) > 0 || !(min(e.Coverage, e.QueryCoverage) >= 0 && max(e.Coverage, e.QueryCoverage) <= 1) {
			t.Fatalf("%v s against %v s gives %+v", query.Seconds(), stored.Seconds(), e)
		}
	}
	if related < 20 {
		t.Errorf("only %d pairs were related", related)
	}
}
