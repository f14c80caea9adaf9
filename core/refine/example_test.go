package refine_test

import (
	"fmt"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

func at(x float32) signature.Item {
	it, _ := signature.NewItem(fmt.Sprint("at ", x),
		signature.Signature{Dims: 1, Points: []float32{x}, Weights: []float32{1}})
	return it
}

func ExampleCompare() {
	result, _ := refine.Compare(at(1), at(4), profile.Default(profile.Custom), refine.EMD)
	fmt.Println(result.Distance)
	// Output: 3
}

// A source of candidates in order of a lower bound may stop once that passes the limit.
func ExampleLoop() {
	loop, _ := refine.NewLoop(profile.Default(profile.Custom))
	loop.Start(loop.Prepare(at(0)), false, refine.EMD, 2, math.Inf(1))
	for _, x := range []float32{1, 1.5, 5, 9} {
		if bound := float64(x) / 2; bound > loop.Limit() {
			break
		}
		it := at(x)
		loop.Offer(refine.Candidate{ID: it.ID, Window: &loop.Prepare(it)[0]})
	}
	for _, result := range loop.Results() {
		fmt.Println(result.ID)
	}
	fmt.Println(loop.Distances, "distances")
	// Output:
	// at 1
	// at 1.5
	// 2 distances
}
