package quality_test

import (
	"fmt"
	"testing"

	"github.com/semblance/semblance/internal/quality"
)

func TestAConstantDistanceRanksMatesLast(t *testing.T) {
	if got := quality.Of(0, make([]float64, 5), []int{1, 1, 2, 3, 4}); got.MAP != 0.25 || got.First != 0 {
		t.Errorf("got %+v", got)
	}
}

func Example() {
	groups := []int{7, 7, 8, 7}
	// The mates of item 0 are first and third. Item 2 has none, and does not count.
	score := quality.Mean([]quality.Score{
		quality.Of(0, []float64{0, 1, 2, 3}, groups),
		quality.Of(2, []float64{2, 1, 0, 1}, groups),
	})
	fmt.Printf("%d %.3f %.1f\n", score.Queries, score.MAP, score.PrecisionAt10)
	// Output: 1 0.833 0.2
}
