//go:build unix

package main

import (
	"encoding/json"
	"math"
	"math/bits"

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

// locate tries the query at every offset of every track, for the fewest different bits.
func (query chromaprint) locate(tracks []track) (id string, start float64) {
	fewest := math.MaxInt
	for _, t := range tracks {
		for at := 0; at+len(query) <= len(t.chromaprint); at++ {
			var different int
			for i, word := range query {
				different += bits.OnesCount32(word ^ t.chromaprint[at+i])
			}
			if different < fewest {
				fewest, id, start = different, t.path, float64(at)*chromaprintStep
			}
		}
	}
	return id, start
}
