package dupes_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// onALine finds groups among single points, whose distance is about their gap.
func onALine(radius float64, places map[string]float32) ([][]string, error) {
	p := profile.Default(profile.Custom)
	p.Kernel = sqfd.Kernel{Kind: sqfd.Minus, Ground: signature.L2Squared}
	var items []signature.Item
	for id, x := range places {
		s, _ := signature.New("", [][]float32{{x}}, []float32{0.7071})
		it, _ := signature.NewItem(id, s)
		items = append(items, it)
	}
	return dupes.Find(context.Background(), p, items, radius, dupes.InOrder)
}

func TestAChainOfNeighboursIsNotOneGroup(t *testing.T) {
	places := map[string]float32{}
	for i := range 20 {
		places[fmt.Sprint(i)] = float32(i)
	}
	groups, err := onALine(1.1, places)
	if err != nil || len(groups) < 6 {
		t.Fatal(groups, err)
	}
	for _, group := range groups {
		for _, id := range group {
			if gap := places[id] - places[group[0]]; gap*gap > 1 {
				t.Errorf("%s is not a copy of its centre in %v", id, group)
			}
		}
	}
}

func TestManyIdenticalItemsAreAllInOneGroup(t *testing.T) {
	places := map[string]float32{"near": 0.5, "far": 9}
	for i := range 3000 {
		places[fmt.Sprint(i)] = 0
	}
	groups, err := onALine(1, places)
	if err != nil || len(groups) != 1 || len(slices.Compact(slices.Sorted(slices.Values(groups[0])))) != 3001 ||
		len(groups[0]) != 3001 {
		t.Errorf("%d groups, %v", len(groups), err)
	}
}

func ExampleFind() {
	fmt.Println(onALine(1, map[string]float32{"darker": 0, "original": 0.8, "lighter": 1.6, "other": 5}))
	// Output: [[original darker lighter]] <nil>
}
