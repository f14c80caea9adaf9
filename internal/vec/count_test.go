package vec

import "testing"

func TestCountAtLeastCountsEqualsAndTheTail(t *testing.T) {
	var values []float32
	for n := range 70 {
		// They are -2, -1, 0, -2, -1, 0 and so on.
		if got, want := CountAtLeast(values, -1), n-(n+2)/3; got != want {
			t.Errorf("%d of %d, want %d", got, n, want)
		}
		values = append(values, float32(n%3-2))
	}
}
