package cluster_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/semblance/semblance/internal/cluster"
	"github.com/semblance/semblance/internal/sigtest"
)

func line(weights []float32, xs ...float32) *cluster.Samples {
	s := new(cluster.Samples)
	s.Reset(len(xs), 1)
	copy(s.Row(0), xs)
	copy(s.Weights, weights)
	return s
}

func TestConvergedCentresAreTheMeansOfTheirNearestSamples(t *testing.T) {
	r := sigtest.Rand(1)
	for trial := range 40 {
		var samples cluster.Samples
		signature, tolerance := sigtest.Floats(r, 20+r.IntN(300), 1+r.IntN(9)), 1e-5
		if trial%2 == 0 {
			signature, tolerance = sigtest.Grid(r, signature.Len(), signature.Dims), 0.5
		}
		samples.Load(sigtest.Pack(signature))
		k := 1 + r.IntN(20)
		got := new(cluster.KMeans).Run(&samples, k, 1000)
		squared := func(i, c int) (sum float64) {
			for d, x := range signature.Point(i) {
				sum += math.Pow(float64(x-got.Centres.Row(d)[c]), 2)
			}
			return sum
		}
		masses, sums := make([]float64, k), make([]float64, k)
		for i, label := range got.Labels {
			for c := range got.Centres.N {
				if squared(i, c) < squared(i, int(label))-1e-6 {
					t.Fatalf("trial %d: sample %d is nearer to %d than to its own %d", trial, i, c, label)
				}
			}
			masses[label] += float64(signature.Weights[i])
			sums[label] += float64(signature.Weights[i] * signature.Point(i)[0])
		}
		for c, mass := range got.Masses {
			centre := float64(got.Centres.Row(0)[c])
			if math.Abs(mass-masses[c]) > 1e-6 || mass > 0 && math.Abs(sums[c]/mass-centre) > tolerance {
				t.Fatalf("trial %d: cluster %d is not its samples' mean", trial, c)
			}
		}
		if again := new(cluster.KMeans).Run(&samples, k, 1000); !slices.Equal(again.Labels, got.Labels) {
			t.Fatal("a second run differs")
		}
	}
}

func TestSeedingFindsSmallFarClusters(t *testing.T) {
	xs := slices.Repeat([]float32{0, 0.1, 0.2}, 300)
	for i := range 9 {
		xs[i*100] = float32(1000 * (i + 1))
	}
	got := new(cluster.KMeans).Run(line(slices.Repeat([]float32{1}, len(xs)), xs...), 10, 0)
	slices.Sort(got.Masses)
	if got.Masses[8] != 1 || got.Masses[9] != 891 {
		t.Errorf("masses %v", got.Masses)
	}
}

func ExampleKMeans_Run() {
	// Two distinct values give two clusters, whatever k is.
	clusters := new(cluster.KMeans).Run(line([]float32{1, 1, 3}, 4, 4, 9), 5, 10)
	slices.Sort(clusters.Masses)
	fmt.Println(clusters.Masses)
	// Output: [2 3]
}
