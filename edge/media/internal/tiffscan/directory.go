// Package tiffscan reads the directories of a TIFF file, and decodes its first page a row at a time.
//
// The Go decoders know few layouts, and hold a whole strip beside the picture, at its full depth.
// ffmpeg gives a black picture, and no error, for tiles and for JPEG. So the layout is read here:
// strips or tiles, planes or whole pixels, any depth, and BigTIFF. Libraries still decompress.
package tiffscan

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/semblance/semblance/internal/bounded"
)

// The tags of TIFF 6.0 and its supplements.
const (
	tagWidth          = 256
	tagHeight         = 257
	tagDepth          = 258
	tagCompression    = 259
	tagPhotometric    = 262
	tagFillOrder      = 266
	tagStripOffsets   = 273
	tagOrientation    = 274
	tagChannels       = 277
	tagRowsPerStrip   = 278
	tagStripSizes     = 279
	tagPlanar         = 284
	tagGroup3Options  = 292
	tagPredictor      = 317
	tagPalette        = 320
	tagTileWidth      = 322
	tagTileHeight     = 323
	tagTileOffsets    = 324
	tagTileSizes      = 325
	tagSubdirectories = 330
	tagExtraChannels  = 338
	tagSampleFormat   = 339
	tagJPEGTables     = 347
	tagSubsampling    = 530
	tagICC            = 34675
	tagLayers         = 37724 // Photoshop's
)

// Directory describes one picture of a file.
type Directory struct {
	file []byte
	// littleEndian is the order of every number in the file.
	littleEndian bool
	// offsetSize is 4 bytes, or 8 in a BigTIFF.
	offsetSize int
	fields     map[int]field
	// next is the offset of the directory that follows, or 0.
	next int
}

// field is the values of a tag.
type field struct {
	count, valueSize int
	// values is nil if they lie outside the file.
	values []byte
}

// valueSizes has the size in bytes of each type of value.
var valueSizes = map[int]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// First reads the first directory of a TIFF file, or of EXIF data, which is one.
func First(file []byte) (Directory, error) {
	const bigTIFF = 43
	if len(file) < 8 || string(file[:2]) != "II" && string(file[:2]) != "MM" {
		return Directory{}, errors.New("it has no TIFF header")
	}
	d := Directory{file: file, littleEndian: file[0] == 'I', offsetSize: 4}
	header := bounded.Reader(file[2:])
	if d.take(&header, 2) == bigTIFF {
		d.offsetSize = 8
		header.Skip(4)
	}
	return d.directoryAt(d.take(&header, d.offsetSize))
}

func (d Directory) take(r *bounded.Reader, size int) int {
	if d.littleEndian {
		return r.LittleEndian(size)
	}
	return r.BigEndian(size)
}

func (d Directory) byteOrder() binary.ByteOrder {
	if d.littleEndian {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// directoryAt reads another directory of the same file. If that is cut off, it still returns
// the tags that are there.
func (d Directory) directoryAt(offset int) (Directory, error) {
	d.fields = map[int]field{}
	if bounded.Slice(d.file, offset, 2) == nil {
		return d, io.ErrUnexpectedEOF
	}
	entries := bounded.Reader(d.file[offset:])
	countSize := 2
	if d.offsetSize == 8 {
		countSize = 8
	}
	for range min(d.take(&entries, countSize), 1<<16) {
		if len(entries) < 4+2*d.offsetSize {
			return d, io.ErrUnexpectedEOF
		}
		tag := d.take(&entries, 2)
		f := field{valueSize: valueSizes[d.take(&entries, 2)]}
		f.count = min(max(d.take(&entries, d.offsetSize), 0), 1<<32)
		// Values that fit stand in the place of their offset.
		place := bounded.Reader(entries.Bytes(d.offsetSize))
		if size := f.count * f.valueSize; size <= d.offsetSize {
			f.values = place[:size]
		} else {
			f.values = bounded.Slice(d.file, d.take(&place, d.offsetSize), size)
		}
		d.fields[tag] = f
	}
	d.next = d.take(&entries, d.offsetSize)
	return d, nil
}

// count is how many values of a tag are in the file.
func (d Directory) count(tag int) int {
	f := d.fields[tag]
	return len(f.values) / max(f.valueSize, 1)
}

// numberAt returns one value of a tag, or fallback if the file lacks it.
func (d Directory) numberAt(tag, index, fallback int) int {
	if index >= d.count(tag) {
		return fallback
	}
	f := d.fields[tag]
	value := bounded.Reader(f.values[index*f.valueSize:])
	return d.take(&value, f.valueSize)
}

func (d Directory) number(tag, fallback int) int { return d.numberAt(tag, 0, fallback) }

// Orientation is EXIF's number for how the picture is turned, or 0 if none is given.
func (d Directory) Orientation() int { return d.number(tagOrientation, 0) }

// ICC returns the colour profile, if the file holds it, and the size that is declared for it.
func (d Directory) ICC() (profile []byte, declared int) {
	return d.fields[tagICC].values, d.fields[tagICC].count
}

// HasOthers reports whether the file holds more than this picture: further pages, layers or a sensor's data.
func (d Directory) HasOthers() bool {
	_, hasLayers := d.fields[tagLayers]
	return d.next != 0 || d.count(tagSubdirectories) > 0 || hasLayers || d.IsSensorData()
}

// IsSensorData reports whether the picture is what a camera's sensor recorded, undeveloped.
func (d Directory) IsSensorData() bool {
	const colourFilterArray, linearRaw = 32803, 34892
	kind := d.number(tagPhotometric, 0)
	return kind == colourFilterArray || kind == linearRaw
}

// SensorOffsets returns where the pieces of a camera's sensor data begin. It is empty for a
// file that is not raw.
func (d Directory) SensorOffsets() map[int]bool {
	const mostSubdirectories = 16
	all := []Directory{d}
	for i := range min(d.count(tagSubdirectories), mostSubdirectories) {
		if below, err := d.directoryAt(d.numberAt(tagSubdirectories, i, 0)); err == nil {
			all = append(all, below)
		}
	}
	offsets := map[int]bool{}
	for _, each := range all {
		if !each.IsSensorData() {
			continue
		}
		for _, tag := range []int{tagStripOffsets, tagTileOffsets} {
			for i := range min(each.count(tag), 1<<16) {
				offsets[each.numberAt(tag, i, 0)] = true
			}
		}
	}
	return offsets
}
