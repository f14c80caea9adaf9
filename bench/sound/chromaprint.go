//go:build unix

package main

import (
	"encoding/json"
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
)

// chromaprint is a raw fingerprint, with a word for each step of time.
type chromaprint []uint32

const chromaprintStep = 1365.0 / 11025 // seconds

var fpcalcOptions = []string{"-raw", "-json", "-length", "0", "-ignore-errors"}

func fpcalc(path string) chromaprint {
	out, _ := run(nil, "fpcalc", append(fpcalcOptions, path)...)
	var result struct{ Fingerprint chromaprint }
	must.Do(json.Unmarshal(out, &result))
	return result.Fingerprint
}

// excerpt returns the words that a file of only the given seconds would have.
func (c chromaprint) excerpt(start, seconds float64) chromaprint {
	// A word describes the 2.6 seconds after its own time.
	const reach = 2.6
	return c[int(math.Round(start/chromaprintStep)):][:int((seconds-reach)/chromaprintStep)]
}

// locate tries the query at every offset of every track. It returns the place with the fewest different
// bits, and their number.
func (c chromaprint) locate(paths []string, tracks []chromaprint) (best place, fewest int) {
	fewest = math.MaxInt
	for i, track := range tracks {
		for at := 0; at+len(c) <= len(track); at++ {
			var different int
			for k, word := range track[at:][:len(c)] {
				different += bits.OnesCount32(word ^ c[k])
			}
			if different < fewest {
				fewest = different
				best = place{track: paths[i], start: float64(at) * chromaprintStep}
			}
		}
	}
	return best, fewest
}

// chromaprintPlaces returns where Chromaprint puts each excerpt after each edit. It has no threshold of its
// own, so for copies it gets the most generous one that no stranger reaches.
func chromaprintPlaces(m *material) (nearest, copied [][]place) {
	var tracks []chromaprint
	for _, path := range m.stored {
		tracks = append(tracks, fpcalc(path))
	}
	nearest = make([][]place, len(edits))
	differences := make([][]int, len(edits))
	threshold := math.MaxInt
	for which, e := range edits {
		all := fpcalc(m.edited(which))
		for i, source := range m.excerpts {
			best, different := all.excerpt(e.startOf(i), excerptSeconds).locate(m.stored, tracks)
			nearest[which] = append(nearest[which], best)
			differences[which] = append(differences[which], different)
			if !slices.Contains(m.stored, source.track) {
				threshold = min(threshold, different)
			}
		}
	}
	for which := range edits {
		copied = append(copied, slices.Clone(nearest[which]))
		for i, different := range differences[which] {
			if different >= threshold {
				copied[which][i] = place{}
			}
		}
	}
	return nearest, copied
}
