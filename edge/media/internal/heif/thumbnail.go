package heif

import (
	"context"
	"image"
	"math"
	"slices"
)

// faithfulThumbnail returns a thumbnail that can stand for the picture, or nil. An editor may
// leave an old one behind, so a few tiles are decoded too, and compared with it.
func (f File) faithfulThumbnail(ctx context.Context, g grid, enough func(image.Point) bool) *image.NRGBA {
	const checkedTiles = 2
	item := f.thumbnail(enough)
	if item == 0 || f.alpha() != 0 || f.property(f.primary, "clap") != nil {
		return nil
	}
	var inside []int
	for index := range g.tiles {
		if g.area(index).In(image.Rectangle{Max: f.Size()}) {
			inside = append(inside, index)
		}
	}
	if len(inside) <= checkedTiles {
		return nil
	}
	items := []int{item}
	var areas []image.Rectangle
	for i := range checkedTiles {
		index := inside[(2*i+1)*len(inside)/(2*checkedTiles)]
		items = append(items, g.tiles[index])
		areas = append(areas, g.area(index))
	}
	var frames []*image.NRGBA
	colours := f.signal(item) // ffmpeg brings the tiles to the thumbnail's range
	err := f.decodeFrames(ctx, items, func(_ int, planes *image.YCbCr) {
		frame := image.NewNRGBA(planes.Rect)
		colours.draw(frame, frame.Rect, planes)
		frames = append(frames, frame)
	})
	if err != nil {
		return nil
	}
	thumbnail := frames[0]
	for i, area := range areas {
		if !showsTile(thumbnail, scaleArea(area, f.Size(), thumbnail.Rect.Size()), frames[i+1]) {
			return nil
		}
	}
	return thumbnail
}

// thumbnail returns an item that is a smaller picture of the same shape, and large enough, or 0.
func (f File) thumbnail(enough func(image.Point) bool) int {
	whole := f.Size()
	for item, owners := range f.references("thmb") {
		size := f.size(item)
		if !slices.Contains(owners, f.primary) || !size.In(image.Rectangle{Max: whole}) {
			continue
		}
		const roundingPixels = 2
		misfit := math.Abs(float64(size.Y) - float64(size.X)*float64(whole.Y)/float64(whole.X))
		if misfit <= roundingPixels && enough(size) {
			return item
		}
	}
	return 0
}

// scaleArea moves an area from a picture of one size to the same place in one of another.
func scaleArea(area image.Rectangle, from, to image.Point) image.Rectangle {
	scale := func(p image.Point) image.Point {
		return image.Pt((p.X*to.X+from.X/2)/from.X, (p.Y*to.Y+from.Y/2)/from.Y)
	}
	return image.Rectangle{scale(area.Min), scale(area.Max)}
}

// showsTile reports whether an area of a thumbnail has the colours of a tile, cell by cell.
func showsTile(thumbnail *image.NRGBA, area image.Rectangle, tile *image.NRGBA) bool {
	const cells, mostLevels = 4, 5 // across the tile, and the mean difference out of 255
	if min(area.Dx(), area.Dy()) < cells {
		return false
	}
	var difference float64
	for i := range cells * cells {
		cell := image.Rect(i%cells, i/cells, i%cells+1, i/cells+1)
		small := meanColour(thumbnail, scaleArea(cell, image.Pt(cells, cells), area.Size()).Add(area.Min))
		large := meanColour(tile, scaleArea(cell, image.Pt(cells, cells), tile.Rect.Size()))
		for c := range small {
			difference += math.Abs(small[c] - large[c])
		}
	}
	return difference/(3*cells*cells) <= mostLevels
}

func meanColour(img *image.NRGBA, area image.Rectangle) (mean [3]float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for pixel := range slices.Chunk(img.Pix[img.PixOffset(area.Min.X, y):][:4*area.Dx()], 4) {
			for c := range mean {
				mean[c] += float64(pixel[c])
			}
		}
	}
	for c := range mean {
		mean[c] /= float64(area.Dx() * area.Dy())
	}
	return mean
}
