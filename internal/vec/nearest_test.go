package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearestIsTightUntilItWrapsAndNeverTooHigh(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 1))
	var x Nearest
	for range 400 {
		dims, n, span := 1+r.IntN(45), 1+r.IntN(70), []int{3, 50, 256}[r.IntN(3)]
		low := r.IntN(257 - span)
		bytes := func(n int) []uint32 {
			words := make([]uint32, (dims+3)/4*n)
			for i := range n * dims {
				words[i%dims/4*n+i/dims] |= uint32(low+r.IntN(span)) << (i % dims % 4 * 8)
			}
			for i := dims / 4 * n; i < len(words); i++ {
				words[i] |= r.Uint32() << 24 // a weight
			}
			return words
		}
		var query, set Points
		m, words := 1+r.IntN(70), bytes(n)
		query.SetBytes(m, dims, bytes(m))
		set.SetBytes(n, dims, words)
		x.SetQuery(&query)
		got := x.Squares(n, words)
		for j := range m {
			want := math.Inf(1)
			for i := range n {
				want = min(want, Distance(&query, j, &set, i, L2Squared))
			}
			if gap := want - float64(got[j]); gap < 0 || span < 256 && n > 2 && gap > float64(2*dims) {
				t.Fatalf("%d points of %d dimensions: got %v for %v", n, dims, got[j], want)
			}
		}
		if pairs := (n + 5) / 6 * 3; pairs <= n {
			plain := make([]float32, len(got))
			pairBytesPlain(x.pairs, x.words, n, n-pairs, Padded(pairs))
			nearestSquaresPlain(plain, x.query, x.pairs, dims, pairs, Padded(pairs))
			if !slices.Equal(got, plain) {
				t.Fatalf("got %v; in plain Go, %v", got, plain)
			}
		}
	}
}
