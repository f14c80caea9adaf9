package index

import (
	"errors"
	"math/rand/v2"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/cluster"
)

// Size says how much a basis keeps: more gives tighter bounds, at more cost.
type Size struct {
	Landmarks int
	// Directions is how many follow those of the head. [Train] rounds it up to whole stages.
	Directions int
}

const (
	pointsPerLandmark     = 24
	signaturesPerLandmark = 4
)

// ErrDegenerate means that the signatures' kernel values overflow or vanish, so that
// no basis can be trained. A scan still gives the right answers.
var ErrDegenerate = errors.New("index: the signatures give no usable basis")

// Train returns a basis that suits the signatures, of which it reads a sample.
// Any basis gives exact answers; a good one gives them sooner.
func Train(k sqfd.Kernel, signatures []sqfd.Prepared, size Size) (*Basis, error) {
	stages := (size.Directions + StageDirections - 1) / StageDirections
	size.Directions = stages * StageDirections
	return train(k, signatures, size, stages)
}

// TrainVectors is [Train] for a basis that makes [Vectors].
func TrainVectors(k sqfd.Kernel, signatures []sqfd.Prepared, size Size) (*Basis, error) {
	return train(k, signatures, size, 0)
}

func train(k sqfd.Kernel, signatures []sqfd.Prepared, size Size, stages int) (*Basis, error) {
	random := rand.New(rand.NewPCG(uint64(len(signatures)), 0))
	b := newBasis(k)
	b.setLandmarks(chooseLandmarks(signatures, size.Landmarks, random))
	sample := make([]sqfd.Prepared, min(len(signatures), signaturesPerLandmark*size.Landmarks))
	for i, chosen := range random.Perm(len(signatures))[:len(sample)] {
		sample[i] = signatures[chosen]
	}
	if ok := b.fitDirections(sample, headDirections+size.Directions, random); !ok {
		return nil, ErrDegenerate
	}
	b.stages = b.fitStages(sample, stages)
	b.id = checksum(b.appendBody(nil))
	return b, nil
}

// chooseLandmarks clusters points that are drawn from the signatures.
func chooseLandmarks(signatures []sqfd.Prepared, count int, random *rand.Rand) signature.Packed {
	var samples cluster.Samples
	samples.Reset(count*pointsPerLandmark, signatures[0].Dims())
	allOnGrid := true
	for i := range samples.N {
		s := signatures[random.IntN(len(signatures))]
		point := random.IntN(s.Len())
		for d := range samples.Dims {
			samples.Row(d)[i] = s.Coordinate(point, d)
		}
		samples.Weights[i] = 1
		allOnGrid = allOnGrid && s.OnGrid()
	}
	if allOnGrid {
		samples.MarkGrid()
	}
	centres := new(cluster.KMeans).Run(&samples, count, 6).Centres
	landmarks := signature.Signature{Dims: samples.Dims}
	for c := range centres.N {
		landmarks.Points = centres.AppendPoint(landmarks.Points, c)
		landmarks.Weights = append(landmarks.Weights, 1)
	}
	packed, _ := signature.Pack(landmarks) // means of valid points are valid
	return packed
}
