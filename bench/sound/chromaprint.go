//go:build unix

package main

import (
	"encoding/json"
	"math"
	"math/bits"
)

// chromaprint is a raw fingerprint, with a word for each step of time.
type chromaprint []uint32

const chromaprintStep = 1365.0 / 11025 // seconds

func fpcalc(path string) (chromaprint, error) {
	out, err := output(nil, "fpcalc", "-raw", "-json", "-length", "0", "-ignore-errors", path)
	if err != nil {
		return nil, err
	}
	var result struct{ Fingerprint chromaprint }
	return result.Fingerprint, json.Unmarshal(out, &result)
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
