package track_test

import (
	"image"
	"math"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/sigtest"
	"github.com/semblance/semblance/internal/track"
)

func record(t *testing.T, film sigtest.Film, rate float64) fingerprint.Fingerprint {
	t.Helper()
	var detector detect.Detector
	var recorder track.Recorder
	film.Play(rate, func(frame *image.NRGBA, seconds float64) {
		recorder.Add(&detector, frame, seconds)
		clear(frame.Pix) // a host reuses its buffer
	})
	f, err := recorder.Finish(&detector, film.Seconds)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// bytesAnHour is what is stored of a film's marks, at the length whose times take the most bits.
func bytesAnHour(t *testing.T, film sigtest.Film) float64 {
	t.Helper()
	stored, _ := record(t, film, track.LooksPerSecond).Stored()
	header := stored.Header()
	header.Ticks = 20 * 3600 * fingerprint.TicksPerSecond
	long, err := fingerprint.New(header, stored.Marks())
	if err != nil {
		t.Fatal(err)
	}
	return float64(long.Size()) / film.Seconds * 3600
}

func TestAnHourIsWithinItsSizeAndLessForAFixedCamera(t *testing.T) {
	lively, fixed := bytesAnHour(t, sigtest.Shots(1, 16)), bytesAnHour(t, sigtest.FixedCamera(1, 1, 16, 16))
	if lively > 3.5e6 || lively < 3e6 || fixed > lively/2 {
		t.Errorf("an hour takes %.0f bytes, and %.0f from a fixed camera", lively, fixed)
	}
}

func TestTheHostsFrameRateChangesNothing(t *testing.T) {
	// The video has five frames a second, whatever rate it is played at.
	shots := sigtest.Shots(1, 3)
	film := sigtest.Film{Seconds: 3, Frame: func(at float64) *image.NRGBA {
		return shots.Frame(math.Floor(at*5+1e-9) / 5)
	}}
	want := record(t, film, track.LooksPerSecond)
	for _, rate := range []float64{5, 20, 60} {
		if got := record(t, film, rate); got != want || got.Len() == 0 {
			t.Errorf("%v frames a second give %d marks, which differ from the %d", rate, got.Len(), want.Len())
		}
	}
}

func TestOnlyWhatPassesIsMoving(t *testing.T) {
	// The passer-by is there from 4 to 7 seconds.
	stored, _ := record(t, sigtest.FixedCamera(1, 1, 8, 12).Cut(4, 12), track.LooksPerSecond).Stored()
	moving := 0
	for _, m := range stored.All() {
		if m.Moving {
			moving++
		}
		if seconds := float64(m.Time) / fingerprint.TicksPerSecond; m.Moving && (seconds < 4 || seconds > 7.5) {
			t.Fatalf("%+v moves in an empty scene", m)
		}
	}
	if moving < 50 {
		t.Errorf("%d marks move", moving)
	}
}

func TestALongVideoHasOnlyKeyFrames(t *testing.T) {
	film := sigtest.Shots(1, 2).Then(sigtest.Held(sigtest.Shots(2, 1).Frame(0), 130))
	f := record(t, film, track.LooksPerSecond)
	for _, m := range f.All() {
		if m.Time%(track.LooksPerKey*track.TicksPerLook) != 0 {
			t.Fatalf("%+v begins between two", m)
		}
	}
	if last := f.Reader().Mark(f.Len() - 1); last.Time != 128*fingerprint.TicksPerSecond {
		t.Errorf("the last mark is %+v", last)
	}
}

func TestOddFramesGiveAValidFingerprint(t *testing.T) {
	blank := func(width, height int) sigtest.Film {
		return sigtest.Held(image.NewNRGBA(image.Rect(0, 0, width, height)), 1)
	}
	if f := record(t, blank(1, 1).Then(blank(300, 2)).Then(blank(64, 64)), 4); f.Len() != 0 || f.Seconds() != 3 {
		t.Errorf("blank frames give %d marks in %v seconds", f.Len(), f.Seconds())
	}
	if f := record(t, blank(1, 1).Then(sigtest.Shots(1, 0.001)), 4); f.Len() != 0 {
		t.Errorf("a frame that no look falls on gives %d marks", f.Len())
	}
}
