package detect

import (
	_ "embed"
	"os"
)

// MirrorMask has the bits of a word that a mirror flips: those whose projections are odd.
const MirrorMask = 0xffff0000

// fitted has a row for each bit of a word: Dims weights, and the cut above which their sum sets the
// bit, each a little-endian int16. `go run ./bench/copies/fit` writes it.
//
//go:embed projections.bin
var fitted string

// projection gives one bit of a word. Its scale makes a copy's error alike in every bit.
type projection struct {
	weights [Dims]float32
	cut     float32
}

func readProjections() (all [WordBits]projection) {
	fitted := fitted
	if p := os.Getenv("PROJ"); p != "" {
		b, _ := os.ReadFile(p)
		if len(b) > 0 {
			fitted = string(b)
		}
	} //TUNE
	number := func(i int) float32 { return float32(int16(fitted[2*i]) | int16(fitted[2*i+1])<<8) }
	for bit := range all {
		for i := range Dims {
			all[bit].weights[i] = number(bit*(Dims+1) + i)
		}
		all[bit].cut = number(bit*(Dims+1) + Dims)
	}
	return all
}
