package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/redraw"
	"github.com/semblance/semblance/internal/vec"
)

type patchesCommand struct {
	Steps int    `default:"3000" help:"Steps of gradient descent."`
	Out   string `default:"internal/redraw/patches.bin"`
}

const patchSamples = detect.PatchSide * detect.PatchSide

// example is a word with the patch that it was made from, brought to a mean of 0 and a spread of 1.
type example struct {
	word  uint32
	patch [patchSamples]float32
}

// Run fits the patch to the word by least squares.
func (cmd patchesCommand) Run(o *options) error {
	var detector detect.Detector
	var examples []example
	random := rand.New(rand.NewPCG(1, 1))
	for picture := range o.pictures(random) {
		marks, descriptions := detector.Describe(picture, detect.ForPictures())
		for i, m := range marks {
			examples = append(examples, example{m.Word, standardised(descriptions[i].Patch)})
		}
	}
	n := network{newLayer(detect.WordBits, redraw.Hidden, random),
		newLayer(redraw.Hidden, vec.Padded(patchSamples), random)}
	var unexplained float32
	for step := 1; step <= cmd.Steps; step++ {
		inputs, wanted := sampleExamples(examples, random)
		hidden := rectified(inputs.times(n.first.matrix), 1)
		errors := hidden.times(n.second.matrix)
		vec.AddScaled(errors.values, wanted.values, -1)
		first, second := n.gradients(inputs, hidden, errors)
		n.descend(first, second, step, cmd.Steps)
		unexplained = vec.Dot(errors.values, errors.values) / (batch * patchSamples)
	}
	fmt.Printf("A word leaves %.0f%% of its patch's variance unexplained.\n", 100*unexplained)
	var data []byte
	for _, rows := range []matrix{n.first.transposed(), n.second.transposed().slice(0, patchSamples)} {
		for _, weight := range rows.values {
			data = appendRounded(data, weight*redraw.WeightUnit)
		}
	}
	return os.WriteFile(cmd.Out, data, 0o644)
}

func standardised(patch [patchSamples]float32) [patchSamples]float32 {
	var sum, squares float64
	for _, value := range patch {
		sum += float64(value)
		squares += float64(value) * float64(value)
	}
	mean := sum / patchSamples
	spread := math.Sqrt(squares/patchSamples - mean*mean + 1e-3)
	vec.Affine(patch[:], patch[:], float32(1/spread), float32(-mean/spread))
	return patch
}

// sampleExamples returns a batch of words, as bits of −1 or 1 and a last column of 1, with their patches.
func sampleExamples(examples []example, random *rand.Rand) (words, patches matrix) {
	words, patches = newMatrix(batch, detect.WordBits+1), newMatrix(batch, vec.Padded(patchSamples))
	for i := range batch {
		e := &examples[random.IntN(len(examples))]
		row := words.row(i)
		for bit := range detect.WordBits {
			row[bit] = float32(e.word>>bit&1)*2 - 1
		}
		row[detect.WordBits] = 1
		copy(patches.row(i), e.patch[:])
	}
	return words, patches
}
