//go:build !goexperiment.simd

package vec

// Bits is the width of the vectors in use, or 0 for plain Go.
func Bits() int { return 0 }

var (
	countAtLeast    = countAtLeastPlain
	convolve        = convolvePlain
	hessian         = hessianPlain
	polarGradients  = polarGradientsPlain
	peaks           = peaksPlain
	spreadGradients = spreadGradientsPlain
	blockDistances  = blockDistancesPlain
	byteDistance    = byteDistancePlain
	rowDistance     = rowDistancePlain
	boxDistances    = boxDistancesPlain
	sketchDistances = sketchDistancesPlain
	atMost          = atMostPlain
	wideDistances   = wideDistancesPlain
	wideSum         = wideSumPlain
	pairBytes       = pairBytesPlain
	nearestSquares  = nearestSquaresPlain
	columnNorms     = columnNormsPlain
	spreadBytes     = spreadBytesPlain
	tileSquared     = tileSquaredPlain
	tileProducts    = tileProductsPlain
	tileL1          = tileL1Plain
	mapOp           = mapOpPlain
	affine          = affinePlain
	addScaled       = addScaledPlain
	round           = roundPlain
	dot             = dotPlain
	fourDots        = fourDotsPlain
	keepNearest     = keepNearestPlain
	combine         = combinePlain
	filters         = filtersPlain
	cheapest        = cheapestPlain
	quantize        = quantizePlain
	largest         = largestPlain
	reduceRows      = reduceRowsPlain
	columnMinima    = columnMinimaPlain
)

// accumulate is no variable, since what is passed through one must be allocated.
func accumulate(dst, tile, weights []float32, s Similarity, c float32) {
	accumulatePlain(dst, tile, weights, s, c)
}
