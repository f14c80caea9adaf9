package heif

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
	"github.com/semblance/semblance/internal/bounded"
)

// ffmpeg decodes HEVC many times as quickly as the embedded decoder. Before version 7 it cannot open
// a HEIC, so it is given the tiles as the frames of a stream.

// errNotForFFmpeg leaves a file to the embedded decoder, as every error in this file does.
var errNotForFFmpeg = errors.New("the picture is not plain tiles of HEVC")

// The sizes at which ffmpeg is used.
const (
	// fewestPixels take the embedded decoder about as long as ffmpeg takes to start.
	fewestPixels = 500_000
	mostTiles    = 1024
)

// grid is the tiles of a picture, by rows. Those at the right and bottom may overhang it.
type grid struct {
	tiles    []int
	columns  int
	tileSize image.Point
}

// grid returns the picture's tiles. One that is stored whole is a single tile.
func (f File) grid() (grid, error) {
	g, rows := grid{tiles: []int{f.primary}, columns: 1}, 1
	for item, tiles := range f.references("dimg") {
		if item != f.primary {
			continue
		}
		description := f.content(item)
		if len(description) != 8 && len(description) != 12 { // an overlay, say
			return grid{}, errNotForFFmpeg
		}
		rows = int(description[2]) + 1
		g = grid{tiles: tiles, columns: int(description[3]) + 1}
	}
	if len(g.tiles) != rows*g.columns || len(g.tiles) > mostTiles {
		return grid{}, errNotForFFmpeg
	}
	g.tileSize = f.size(g.tiles[0])
	// The last tile must hold the last pixel, and none may be much larger than the picture.
	lastPixel := f.Size().Sub(image.Pt(1, 1))
	if !lastPixel.In(g.area(len(g.tiles)-1)) || !g.tileSize.In(image.Rectangle{Max: f.Size().Mul(2)}) {
		return grid{}, errNotForFFmpeg
	}
	return g, nil
}

// area is where a tile lies in the picture.
func (g grid) area(index int) image.Rectangle {
	corner := image.Pt(index%g.columns*g.tileSize.X, index/g.columns*g.tileSize.Y)
	return image.Rectangle{corner, corner.Add(g.tileSize)}
}

// decodeTiles returns the whole picture.
func (f File) decodeTiles(ctx context.Context) (image.Image, error) {
	g, err := f.grid()
	if err != nil || f.Size().X*f.Size().Y < fewestPixels {
		return nil, errNotForFFmpeg
	}
	img := image.NewNRGBA(image.Rectangle{Max: f.Size()})
	colours := f.signal(f.primary)
	err = f.decodeFrames(ctx, g.tiles, func(index int, tile *image.YCbCr) {
		colours.draw(img, g.area(index).Intersect(img.Rect), tile)
	})
	return img, err
}

// appendFrame adds an item to a stream in the form of H.265's annex B.
func (f File) appendFrame(stream []byte, item int) ([]byte, error) {
	const start, endOfSequence = "\x00\x00\x00\x01", "\x48\x01"
	config := f.property(item, "hvcC")
	content := bounded.Reader(f.content(item))
	// Tiles may share their bytes, but a small file must not make a vast stream.
	if len(config) <= parameterSetsAt || content == nil || len(stream) > 2*len(f.data)+1<<20 {
		return nil, errNotForFFmpeg
	}
	for _, unit := range parameterSets(config) {
		stream = append(append(stream, start...), unit...)
	}
	lengthSize := int(config[lengthSizeAt]&3) + 1
	for len(content) > 0 {
		stream = append(append(stream, start...), content.Bytes(content.BigEndian(lengthSize))...)
	}
	return append(stream, start+endOfSequence...), nil
}

var subsamplings = map[byte]image.YCbCrSubsampleRatio{
	1: image.YCbCrSubsampleRatio420, 2: image.YCbCrSubsampleRatio422, 3: image.YCbCrSubsampleRatio444,
}

// decodeFrames passes each item to visit, in the size and format of the first. Each overwrites the last.
func (f File) decodeFrames(ctx context.Context, items []int, visit func(index int, frame *image.YCbCr)) (err error) {
	var stream []byte
	largest := 0
	for _, item := range items {
		stream, err = f.appendFrame(stream, item)
		if err != nil {
			return err
		}
		// The coded size is padded to whole blocks.
		size := f.size(item)
		largest = max(largest, (size.X+128)*(size.Y+128))
	}
	config := f.property(items[0], "hvcC")
	ratio, inColour := subsamplings[config[chromaFormatAt]&3]
	extraBits := int(config[lumaDepthAt] & 7)
	if !inColour || extraBits != int(config[chromaDepthAt]&7) {
		return errNotForFFmpeg
	}
	frame := image.NewYCbCr(image.Rectangle{Max: f.size(items[0])}, ratio)
	options := []string{"-nofind_stream_info", "-err_detect", "explode", "-max_pixels", strconv.Itoa(largest)}
	input := ffmpeg.Input{Stream: bytes.NewReader(stream), Demuxer: "hevc", Options: options}
	output := strings.Fields("-xerror -map 0:0 -fps_mode passthrough -f rawvideo -")
	return ffmpeg.Decode(ctx, input, output, func(r io.Reader) error {
		for index := range items {
			for _, plane := range [][]byte{frame.Y, frame.Cb, frame.Cr} {
				if err := readPlane(r, plane, extraBits); err != nil {
					return err
				}
			}
			visit(index, frame)
		}
		// Anything more means that the frames are not the size that the file declares.
		if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
			return errNotForFFmpeg
		}
		return nil
	})
}

// readPlane keeps the highest eight bits of each sample.
func readPlane(r io.Reader, plane []byte, extraBits int) error {
	if extraBits == 0 {
		_, err := io.ReadFull(r, plane)
		return err
	}
	var wide [1 << 16]byte
	for part := range slices.Chunk(plane, len(wide)/2) {
		if _, err := io.ReadFull(r, wide[:2*len(part)]); err != nil {
			return err
		}
		for i := range part {
			part[i] = byte((int(wide[2*i]) | int(wide[2*i+1])<<8) >> extraBits)
		}
	}
	return nil
}

// faithfulThumbnail returns a thumbnail that can stand for the picture, or nil. An editor may
// leave an old one behind, so a few tiles are decoded too, and compared with it.
func (f File) faithfulThumbnail(ctx context.Context, enough func(image.Point) bool) *image.NRGBA {
	const checkedTiles = 3
	item := f.thumbnail(enough)
	g, err := f.grid()
	if item == 0 || err != nil || f.alpha() != 0 || f.property(f.primary, "clap") != nil {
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
	err = f.decodeFrames(ctx, items, func(_ int, planes *image.YCbCr) {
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
