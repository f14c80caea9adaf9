package heif

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
	"github.com/semblance/semblance/internal/bounded"
)

// ffmpeg cannot open a HEIC, or an AVIF in tiles, before version 7. So it is given the tiles as the
// frames of a stream.

var errNotForFFmpeg = errors.New("the picture is not plain tiles of HEVC or AV1")

const mostTiles = 1024

// DecodeByFFmpeg returns the picture as it is stored, or its thumbnail if that shows the same and
// enough accepts its size. The caller limits [File.Size] first. After any error, an embedded
// decoder may still read the file.
func (f File) DecodeByFFmpeg(ctx context.Context, enough func(image.Point) bool) (image.Image, error) {
	g, err := f.grid()
	if err != nil {
		return nil, err
	}
	isAV1 := f.property(g.tiles[0], "av1C") != nil
	colours := f.signal(f.primary)
	// A matrix of 0 is RGB itself, or means that only AV1's stream says what it is.
	knownMatrix := slices.Contains([]uint8{colour.BT709, colour.Unspecified, 5, 6, colour.BT2020}, colours.matrix)
	if isAV1 && (!knownMatrix || f.alpha() != 0) {
		return nil, errNotForFFmpeg
	}
	if !isAV1 {
		if thumbnail := f.faithfulThumbnail(ctx, g, enough); thumbnail != nil {
			return thumbnail, nil
		}
	}
	img := image.NewNRGBA(image.Rectangle{Max: f.Size()})
	err = f.decodeFrames(ctx, g.tiles, func(index int, tile *image.YCbCr) {
		colours.draw(img, g.area(index).Intersect(img.Rect), tile)
	})
	if err != nil || isAV1 {
		return img, err
	}
	return f.finishHEIC(img), nil
}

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

// coding is how an item's pixels are stored.
type coding struct {
	demuxer string
	ratio   image.YCbCrSubsampleRatio
	// extraBits is how many a sample has beyond eight.
	extraBits int
	// appendFrame adds an item's content to a stream.
	appendFrame func(stream []byte, content bounded.Reader) []byte
}

// coding returns false for grey, and for what is neither HEVC nor AV1.
func (f File) coding(item int) (coding, bool) {
	if config := f.property(item, "hvcC"); len(config) > parameterSetsAt {
		return hevcCoding(config)
	}
	if config := f.property(item, "av1C"); len(config) >= 4 {
		return av1Coding(config)
	}
	return coding{}, false
}

// hevcCoding makes a stream in the form of H.265's annex B.
func hevcCoding(config []byte) (coding, bool) {
	const start, endOfSequence = "\x00\x00\x00\x01", "\x48\x01"
	ratio, inColour := map[byte]image.YCbCrSubsampleRatio{
		1: image.YCbCrSubsampleRatio420, 2: image.YCbCrSubsampleRatio422, 3: image.YCbCrSubsampleRatio444,
	}[config[chromaFormatAt]&3]
	c := coding{demuxer: "hevc", ratio: ratio, extraBits: int(config[lumaDepthAt] & 7)}
	c.appendFrame = func(stream []byte, content bounded.Reader) []byte {
		for _, unit := range parameterSets(config) {
			stream = append(append(stream, start...), unit...)
		}
		lengthSize := int(config[lengthSizeAt]&3) + 1
		for len(content) > 0 {
			stream = append(append(stream, start...), content.Bytes(content.BigEndian(lengthSize))...)
		}
		return append(stream, start+endOfSequence...)
	}
	return c, inColour && c.extraBits == int(config[chromaDepthAt]&7)
}

func av1Coding(config []byte) (coding, bool) {
	const deep, twelveBits, grey, halfWidth, halfHeight = 0x40, 0x20, 0x10, 0x08, 0x04
	const temporalDelimiter = "\x12\x00"
	flags := config[2]
	c := coding{demuxer: "obu"}
	c.extraBits = map[byte]int{deep: 2, deep | twelveBits: 4}[flags&(deep|twelveBits)]
	c.ratio = map[byte]image.YCbCrSubsampleRatio{
		0: image.YCbCrSubsampleRatio444, halfWidth: image.YCbCrSubsampleRatio422,
		halfWidth | halfHeight: image.YCbCrSubsampleRatio420,
	}[flags&(halfWidth|halfHeight)]
	c.appendFrame = func(stream []byte, content bounded.Reader) []byte {
		return append(append(stream, temporalDelimiter...), bytes.TrimPrefix(content, []byte(temporalDelimiter))...)
	}
	return c, flags&grey == 0
}

// decodeFrames passes each item to visit, in the size and format of the first. Each overwrites the last.
func (f File) decodeFrames(ctx context.Context, items []int, visit func(index int, frame *image.YCbCr)) error {
	const largestBlock = 128 // to which the coded size is padded
	var stream []byte
	mostPixels := 0
	for _, item := range items {
		c, ok := f.coding(item)
		content := f.content(item)
		// Tiles may share their bytes, but a small file must not make a vast stream.
		if !ok || content == nil || len(stream) > 2*len(f.data)+1<<20 {
			return errNotForFFmpeg
		}
		stream = c.appendFrame(stream, content)
		size := f.size(item)
		mostPixels = max(mostPixels, (size.X+largestBlock)*(size.Y+largestBlock))
	}
	first, _ := f.coding(items[0])
	frame := image.NewYCbCr(image.Rectangle{Max: f.size(items[0])}, first.ratio)
	options := []string{"-nofind_stream_info", "-err_detect", "explode", "-max_pixels", strconv.Itoa(mostPixels)}
	input := ffmpeg.Input{Stream: bytes.NewReader(stream), Demuxer: first.demuxer, Options: options}
	output := strings.Fields("-xerror -map 0:0 -fps_mode passthrough -f rawvideo -")
	return ffmpeg.Decode(ctx, input, output, func(r io.Reader) error {
		for index := range items {
			for _, plane := range [][]byte{frame.Y, frame.Cb, frame.Cr} {
				if err := readPlane(r, plane, first.extraBits); err != nil {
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

// readPlane rounds each sample to eight bits.
func readPlane(r io.Reader, plane []byte, extraBits int) error {
	if extraBits == 0 {
		_, err := io.ReadFull(r, plane)
		return err
	}
	wide := make([]byte, 1<<16)
	half := 1 << (extraBits - 1)
	for part := range slices.Chunk(plane, len(wide)/2) {
		if _, err := io.ReadFull(r, wide[:2*len(part)]); err != nil {
			return err
		}
		for i := range part {
			sample := int(binary.LittleEndian.Uint16(wide[2*i:]))
			part[i] = byte(min((sample+half)>>extraBits, 255))
		}
	}
	return nil
}
