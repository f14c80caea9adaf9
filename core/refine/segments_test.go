package refine_test

import (
	"slices"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

func TestASegmentPlacesTheWholeQueryAndNotOnlyItsNearestWindow(t *testing.T) {
	// recording has a window of 6 s at every 3 s, each of one point.
	recording := func(points ...float32) (it signature.Item) {
		for i, point := range points {
			packed, err := signature.Pack(signature.Signature{Dims: 1, Points: []float32{point}, Weights: []float32{1}})
			if err != nil {
				t.Fatal(err)
			}
			start := 3 * float64(i)
			it.Windows = append(it.Windows, signature.Window{Signature: packed, Start: start, End: start + 6})
		}
		return it
	}
	untimed := recording(4)
	untimed.Windows[0].End = 0
	long := recording(1, 2, 3, 4, 5, 6)
	for _, c := range []struct {
		query, stored signature.Item
		want          []fingerprint.Segment
	}{
		{recording(3.5, 4, 5.5), long, []fingerprint.Segment{{Start: 6, End: 18, QueryEnd: 12}}},
		{recording(9, 9, 1), long, []fingerprint.Segment{{End: 6, QueryStart: 6, QueryEnd: 12}}},
		{untimed, long, []fingerprint.Segment{{Start: 9, End: 15, QueryEnd: 6}}},
		{long, untimed, []fingerprint.Segment{{End: 6, QueryStart: 9, QueryEnd: 15}}},
		{untimed, untimed, nil},
	} {
		r, err := refine.Compare(c.query, c.stored, profile.Default(""), refine.SQFD)
		if err != nil || !slices.Equal(r.Segments(), c.want) {
			t.Errorf("got %+v (%v), want %+v", r.Segments(), err, c.want)
		}
	}
}
