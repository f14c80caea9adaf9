// Package peaks makes the fingerprint of a sound, for the profile audio-copy-2.
//
// It finds the peaks of a spectrogram whose bands are evenly spaced in pitch. Noise, echoes and a
// voice add peaks, but leave many of the strong ones where they were. A mark joins three or four
// peaks, and its word holds the intervals between their pitches and the ratios of their times. A
// change of pitch keeps the intervals, and a change of tempo the ratios (Six and Leman, "Panako",
// 2014). The word also holds the pitch and the length, so coarsely that such a change moves each by
// one step at most.
//
// Sounds that are too short or too steady for those marks get others: see [Shape].
package peaks

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/spectral"
)

const (
	// A query of up to fullQuerySeconds has every spare mark. A longer one has more to go on, so it
	// gets fewer, and past longestQuerySeconds it is no more than is stored.
	fullQuerySeconds    = 20
	longestQuerySeconds = 120
	// sparePerSecond is about how many that is at most.
	sparePerSecond = 500
)

// Extractor makes the fingerprint of one sound from a stream of samples. It keeps a few seconds of
// the spectrogram, and the peaks so far. How the stream is divided makes no difference.
type Extractor struct {
	spectrogram spectral.Spectrogram
	bands       spectral.Bands
	power       [bandCount]float32
	finder      *finder
}

// NewExtractor starts a sound with the given number of samples a second.
func NewExtractor(rate int) *Extractor {
	return &Extractor{
		spectrogram: spectral.NewQuickSpectrogram(rate, sampleRate, frameSize, frameHop),
		bands:       newBands(),
		finder:      newFinder(),
	}
}

// Write takes the next samples of one channel, which must be finite. Full scale is ±1.
func (e *Extractor) Write(samples []float32) { e.spectrogram.Write(samples, e.addSpectrum) }

func (e *Extractor) addSpectrum(spectrum []float32) {
	e.bands.Sum(e.power[:], spectrum)
	e.finder.add(e.power[:])
}

// Fingerprint ends the sound, which lasted the given time.
func (e *Extractor) Fingerprint(seconds float64) (fingerprint.Fingerprint, error) {
	e.spectrogram.Flush(e.addSpectrum)
	e.finder.finish()
	header := fingerprint.Header{Kind: fingerprint.Sound, Form: fingerprint.Query, Ticks: ticks(seconds)}
	spareShare := min(1, fullQuerySeconds/seconds)
	if seconds > longestQuerySeconds {
		header.Form = fingerprint.Stored
		spareShare = 0
	}

	peaks := e.finder.salient.ranked
	marks := make([]fingerprint.Mark, 0, int(seconds*(mostStoredPerSecond+sparePerSecond*spareShare)))
	marks = appendJoined(marks, peaks, salientQuotas[:], spareShare)
	held := heldMarks(e.finder.tones, marks)
	marks = append(marks, held...)
	marks = append(marks, briefMarks(peaks, held)...)
	if spareShare > 0 {
		marks = appendJoined(marks, e.finder.steady.ranked, steadyQuotas[:], spareShare)
	}
	for i := range marks {
		marks[i].Time = min(marks[i].Time, header.Ticks)
		if header.Form == fingerprint.Stored {
			marks[i].Weak = 0
		}
	}
	return fingerprint.New(header, withoutRepeats(marks))
}

// withoutRepeats drops the spare marks that both rankings made. The first of equal marks is kept.
func withoutRepeats(marks []fingerprint.Mark) []fingerprint.Mark {
	if !slices.ContainsFunc(marks, func(m fingerprint.Mark) bool { return m.Spare }) {
		return marks
	}
	seen := make(map[[2]uint32]bool, len(marks))
	return slices.DeleteFunc(marks, func(m fingerprint.Mark) bool {
		key := [2]uint32{m.Word, m.Time}
		repeated := seen[key] && m.Spare
		seen[key] = true
		return repeated
	})
}

// ticks is a time that may be a little before the start, in a mark's units.
func ticks(seconds float64) uint32 {
	return uint32(math.Round(max(0, seconds) * fingerprint.TicksPerSecond))
}
