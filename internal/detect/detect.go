// Package detect finds the details of a picture that survive copying, and makes marks of them.
//
// A detail is a peak of the Hessian's determinant in scale space (Lindeberg, 1998), with the
// direction and the descriptor of Lowe's SIFT (2004) on a smaller patch. A small network, fitted so
// that a copy flips few of its 32 bits, turns the descriptor into a word. It is so built that
// mirroring a picture flips a fixed set of bits in every word.
//
// The marks of a picture are the same on every machine, to the bit.
package detect

import (
	"image"
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/raster"
)

// Options says how hard to look.
type Options struct {
	// Pixels is the area to which the picture is resampled. Time is in proportion to it.
	Pixels int
	// Kept is the most marks to store, and Spare the most that a query has besides.
	Kept, Spare int
}

// ForPictures is the options of the profile image-copy-2.
func ForPictures() Options {
	const kept = fingerprint.MaxStoredPictureMarks
	return Options{Pixels: 140_000, Kept: kept, Spare: fingerprint.MaxPictureMarks - kept}
}

// Detector makes marks, reusing its memory. Its zero value is ready. It is not safe for concurrent use.
type Detector struct {
	grey, resampled plane
	resampler
	pyramid
	graphics graphics
	chooser
	describer *describer
}

// Fingerprint returns the query fingerprint of an upright picture that has pixels.
func (d *Detector) Fingerprint(img *image.NRGBA) (fingerprint.Fingerprint, error) {
	h := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Query}
	h.Width = uint16(min(img.Rect.Dx(), math.MaxUint16))
	h.Height = uint16(min(img.Rect.Dy(), math.MaxUint16))
	return fingerprint.New(h, d.Marks(img, ForPictures()))
}

// Marks returns the marks of a picture in a new slice: those to keep, best first, and then the spare ones.
func (d *Detector) Marks(img *image.NRGBA, o Options) []fingerprint.Mark {
	return d.marks(img, o, nil)
}

// Description is what a mark's word was made from.
type Description struct {
	// Patch is the brightness round the detail, by row, turned so that it faces right.
	Patch      [PatchSide * PatchSide]float32
	Descriptor [Dims]float32
}

// Describe returns the marks with the description of each, for fitting networks.
func (d *Detector) Describe(img *image.NRGBA, o Options) ([]fingerprint.Mark, []Description) {
	var all []Description
	marks := d.marks(img, o, func(lane int) {
		var one Description
		for i := range one.Patch {
			one.Patch[i] = d.describer.samples[i*batch+lane]
		}
		for i := range one.Descriptor {
			one.Descriptor[i] = d.describer.descriptors[i*batch+lane]
		}
		all = append(all, one)
	})
	return marks, all
}

func (d *Detector) marks(img *image.NRGBA, o Options, described func(lane int)) []fingerprint.Mark {
	details := d.findDetails(img, o)
	if d.describer == nil {
		d.describer = newDescriber()
	}
	marks := make([]fingerprint.Mark, 0, len(details))
	for len(details) > 0 {
		some := details[:min(batch, len(details))]
		details = details[len(some):]
		for lane, one := range some {
			d.describer.sample(lane, one)
		}
		d.describer.describe()
		d.describer.run(d.describer.descriptors[:])
		for lane, one := range some {
			m := d.place(one)
			m.Word, m.Weak = d.describer.word(lane)
			marks = append(marks, m)
			if described != nil {
				described(lane)
			}
		}
	}
	flagRepeats(marks)
	return marks
}

// Enlarging adds no detail, so a small picture is enlarged by at most mostEnlargement. But an icon
// is brought up to leastPixels, without which it would have too few marks.
const mostEnlargement, leastPixels = 1.6, 128 * 128

func (d *Detector) findDetails(img *image.NRGBA, o Options) []detail {
	width, height := float32(img.Rect.Dx()), float32(img.Rect.Dy())
	zoom := min(max(mostEnlargement, sqrt(leastPixels/(width*height))), sqrt(float32(o.Pixels)/(width*height)))
	columns, rows := int(float32(width*zoom)+0.5), int(float32(height*zoom)+0.5)
	if img.Rect.Empty() || min(columns, rows) < smallestSide {
		return nil
	}
	d.grey.readGrey(raster.NewFrame(img))
	d.graphics.find(&d.grey)
	d.resample(&d.resampled, &d.grey, columns, rows)
	spots := d.findSpots(&d.resampled)
	for i := range spots {
		const reach = 2 // σ
		x, y, sigma := d.fractions(&spots[i])
		spots[i].graphic = d.graphics.at(x, y, reach*sigma)
	}
	return d.choose(spots, columns, rows, o)
}

// fractions returns a spot's position as shares of the picture's width and height, and its σ as a
// share of the root of the area.
func (d *Detector) fractions(s *spot) (x, y, sigma float32) {
	x = (float32(s.x*s.scale) + 0.5) / float32(d.resampled.width)
	y = (float32(s.y*s.scale) + 0.5) / float32(d.resampled.height)
	return x, y, s.sigma * s.scale / sqrt(float32(d.resampled.width*d.resampled.height))
}

// UnitSize is the Size of a mark whose σ would be the root of the picture's area.
const UnitSize = 72

func (d *Detector) place(of detail) fingerprint.Mark {
	x, y, sigma := d.fractions(of.spot)
	return fingerprint.Mark{
		X:       uint16(x * fingerprint.PositionSteps),
		Y:       uint16(y * fingerprint.PositionSteps),
		Size:    uint8(max(0, min(fingerprint.SizeSteps-1, UnitSize+eighthsOfOctaves(sigma)))),
		Angle:   uint8(of.angle),
		Graphic: of.graphic,
		Spare:   of.spare,
	}
}
