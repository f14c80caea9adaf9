// Command fit finds the projections that turn a detail's descriptor into its word, and writes them for
// internal/detect. The words of image-copy-2 never change, so new ones need a new profile.
//
// It edits photos at random, and pairs the details that the edit leaves in the same place. The
// projections are those that vary most between details for how little they vary within a pair: the
// generalised eigenvectors of the two covariances, as in Strecha and others' LDAHash (2012).
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/detect"
)

type options struct {
	Photos string `arg:"" type:"existingdir" help:"Varied JPEG photos."`
	Edits  int    `default:"2" help:"Edited copies of each."`
	Out    string `default:"internal/detect/projections.bin"`
}

func main() {
	var o options
	kong.Parse(&o)
	var files media.Extractor
	var detector detect.Detector
	var pairs []pair
	random := rand.New(rand.NewPCG(1, 1))
	for _, path := range must.Get(photos.List(o.Photos)) {
		pairs = append(pairs, pairsOf(&detector, must.Get(files.ReadPicture(path)), o.Edits, random)...)
	}
	fmt.Println(len(pairs), "pairs")
	// The even projections give the low half of a word, and the odd ones the bits of MirrorMask.
	rows := slices.Concat(fit(pairs, 1), fit(pairs, -1))
	must.Do(os.WriteFile(o.Out, encode(rows), 0o644))
}

// half is the dimension of the even descriptors, and of the odd ones.
const half = detect.Dims / 2

// fold returns the part of a descriptor that a mirror multiplies by parity.
func fold(d *descriptor, parity float64) []float64 {
	folded := make([]float64, half)
	for i := range folded {
		folded[i] = float64(d[i]) + parity*float64(d[detect.MirroredDim(i)])
	}
	return folded
}

// fit returns the best projections of one parity, each as its weights and then its cut.
func fit(pairs []pair, parity float64) (rows [][]float64) {
	details, errors := mat.NewDense(len(pairs), half, nil), mat.NewDense(len(pairs), half, nil)
	for i := range pairs {
		original, edited := fold(&pairs[i].original, parity), fold(&pairs[i].edited, parity)
		details.SetRow(i, original)
		errors.SetRow(i, floats.SubTo(edited, edited, original))
	}
	directions := discriminants(details, errors)
	for rank := range detect.WordBits / 2 {
		direction := directions.ColView(half - 1 - rank)
		row := make([]float64, detect.Dims+1)
		for i := range half {
			row[i] = direction.AtVec(i)
			row[detect.MirroredDim(i)] = parity * direction.AtVec(i)
		}
		// An odd projection is cut at 0, so that a mirror flips its bit.
		if parity > 0 {
			var sums mat.VecDense
			sums.MulVec(details, direction)
			row[detect.Dims] = slices.Sorted(slices.Values(sums.RawVector().Data))[len(pairs)/2]
		}
		rows = append(rows, row)
	}
	return rows
}

// discriminants returns directions as columns, the best last. The errors have unit variance along each.
func discriminants(details, errors *mat.Dense) *mat.Dense {
	var signal, noise mat.SymDense
	stat.CovarianceMatrix(&signal, details, nil)
	stat.CovarianceMatrix(&noise, errors, nil)
	var whiten, whitened, axes, directions mat.Dense
	must.Do(noise.PowPSD(&noise, -0.5))
	whiten.CloneFrom(&noise)
	whitened.Product(&whiten, &signal, &whiten)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(half, whitened.RawMatrix().Data), true) {
		panic("the covariances have no eigenvectors")
	}
	fmt.Printf("signal to noise: %.1f\n", eigen.Values(nil)[half-detect.WordBits/2:])
	eigen.VectorsTo(&axes)
	directions.Mul(&whiten, &axes)
	return &directions
}

// encode scales all rows alike to fill an int16.
func encode(rows [][]float64) (data []byte) {
	values := slices.Concat(rows...)
	scale := math.MaxInt16 / floats.Norm(values, math.Inf(1))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(math.Round(value*scale))))
	}
	return data
}
