// Package heif reads HEIF (ISO 23008-12), the container of AVIF and HEIC, and decodes HEIC.
// The libraries give pixels and nothing else, so what the file says about them is read here.
package heif

import (
	"bytes"
	"image"
	"io"
	"iter"
	"slices"

	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/internal/bounded"
)

// boxes yields the name and body of each box of ISO 14496-12 in data.
func boxes(data []byte) iter.Seq2[string, []byte] {
	const toTheEnd, wideSize = 0, 1
	return func(yield func(string, []byte) bool) {
		for len(data) >= 8 {
			in := bounded.Reader(data)
			size := in.BigEndian(4)
			name := string(in.Bytes(4))
			switch size {
			case toTheEnd:
				size = len(data)
			case wideSize:
				size = in.BigEndian(8)
			}
			header := len(data) - len(in)
			body := bounded.Slice(data, header, size-header)
			if body == nil || !yield(name, body) {
				return
			}
			data = data[size:]
		}
	}
}

// box returns the body of the first box along a path of names, or nil.
func box(data []byte, path ...string) bounded.Reader {
	if len(path) == 0 {
		return data
	}
	for name, body := range boxes(data) {
		if name == path[0] {
			return box(body, path[1:]...)
		}
	}
	return nil
}

// versionAndFlags takes the start of what the standard calls a full box.
func versionAndFlags(in *bounded.Reader) (version, flags int) {
	return in.BigEndian(1), in.BigEndian(3)
}

// idSize is the size of an item's ID in most boxes of a version.
func idSize(version int) int { return 2 + 2*min(version, 1) }

// File is a set of items, each a picture, a tile or some metadata.
type File struct {
	data, meta []byte
	primary    int
}

// Read finds a file's description. It fails if the file ends inside that or inside its pixels.
func Read(data []byte) (File, error) {
	meta := box(data, "meta")
	if meta == nil || box(data, "mdat") == nil && !bytes.Contains(meta, []byte("idat")) {
		return File{}, io.ErrUnexpectedEOF
	}
	versionAndFlags(&meta)
	primary := box(meta, "pitm")
	version, _ := versionAndFlags(&primary)
	return File{data: data, meta: meta, primary: primary.BigEndian(idSize(version))}, nil
}

type property struct {
	name string
	body bounded.Reader
}

// properties returns those of an item, in the order in which they apply.
func (f File) properties(item int) (own []property) {
	all := []property{{}} // numbered from 1
	for name, body := range boxes(box(f.meta, "iprp", "ipco")) {
		all = append(all, property{name, body})
	}
	in := box(f.meta, "iprp", "ipma")
	version, flags := versionAndFlags(&in)
	indexSize := 1 + flags&1
	essential := 1 << (8*indexSize - 1)
	for entries := in.BigEndian(4); entries > 0 && len(in) > 0; entries-- {
		id := in.BigEndian(idSize(version))
		for range in.BigEndian(1) {
			index := in.BigEndian(indexSize) &^ essential
			if id == item && index < len(all) {
				own = append(own, all[index])
			}
		}
	}
	return own
}

// property returns the body of an item's first property of a name, or nil.
func (f File) property(item int, name string) bounded.Reader {
	for _, p := range f.properties(item) {
		if p.name == name {
			return p.body
		}
	}
	return nil
}

func (f File) size(item int) image.Point {
	extent := f.property(item, "ispe")
	versionAndFlags(&extent)
	return image.Pt(extent.BigEndian(4), extent.BigEndian(4))
}

// Size is that of the picture as it is stored.
func (f File) Size() image.Point { return f.size(f.primary) }

// references yields each item that refers to others in some role, with those others.
func (f File) references(role string) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		in := box(f.meta, "iref")
		version, _ := versionAndFlags(&in)
		for name, body := range boxes(in) {
			if name != role {
				continue
			}
			fields := bounded.Reader(body)
			from := fields.BigEndian(idSize(version))
			var to []int
			for count := fields.BigEndian(2); count > 0 && len(fields) > 0; count-- {
				to = append(to, fields.BigEndian(idSize(version)))
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// alpha returns the item that holds the picture's transparency, or 0.
func (f File) alpha() int {
	for item, owners := range f.references("auxl") {
		if !slices.Contains(owners, f.primary) {
			continue
		}
		purpose := f.property(item, "auxC")
		if bytes.Contains(purpose, []byte("auxid:1\x00")) || bytes.Contains(purpose, []byte("auxiliary:alpha")) {
			return item
		}
	}
	return 0
}

// content returns the bytes of an item, or nil if they are not all in the file.
func (f File) content(item int) []byte {
	const inDescription = 1
	in := box(f.meta, "iloc")
	version, _ := versionAndFlags(&in)
	sizes := in.BigEndian(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15*min(version, 1)
	numberSize := idSize(version / 2)
	for count := in.BigEndian(numberSize); count > 0 && len(in) > 0; count-- {
		id := in.BigEndian(numberSize)
		source := f.data
		if version > 0 && in.BigEndian(2)&15 == inDescription {
			source = box(f.meta, "idat")
		}
		in.Skip(2) // which file it is in
		base := in.BigEndian(baseSize)
		extentCount := in.BigEndian(2)
		extents := bounded.Reader(in.Bytes(extentCount * (indexSize + offsetSize + lengthSize)))
		if id != item {
			continue
		}
		var content []byte
		for range extentCount {
			extents.Skip(indexSize)
			extent := bounded.Slice(source, base+extents.BigEndian(offsetSize), extents.BigEndian(lengthSize))
			if extent == nil || len(content)+len(extent) > len(f.data) {
				return nil
			}
			content = append(content, extent...)
		}
		return content
	}
	return nil
}

// signal is how an item's samples stand for colours, by the numbers of H.273.
type signal struct {
	colour.Codes
	matrix    uint8
	fullRange bool
}

// declaredSignal reads a colour property of the kind that has no ICC profile.
func (p property) declaredSignal() (s signal, ok bool) {
	in := p.body
	if p.name != "colr" || len(in) < 11 || string(in.Bytes(4)) != "nclx" {
		return signal{}, false
	}
	s.Primaries = uint8(in.BigEndian(2))
	s.Transfer = uint8(in.BigEndian(2))
	s.matrix = uint8(in.BigEndian(2))
	s.fullRange = in.BigEndian(1)>>7 == 1
	return s, true
}

// signal returns what an item declares, or else what its HEVC stream does. A grid of tiles has no
// stream of its own, so the file's first stream speaks for it.
func (f File) signal(item int) signal {
	stream := box(f.meta, "iprp", "ipco", "hvcC")
	for _, p := range f.properties(item) {
		if declared, ok := p.declaredSignal(); ok {
			return declared
		}
		if p.name == "hvcC" {
			stream = p.body
		}
	}
	return streamSignal(stream)
}

// Space is the picture's colour space.
func (f File) Space() (space colour.Space) {
	if codes := f.signal(f.primary).Codes; codes.IsHDR() {
		return colour.Space{Codes: codes}
	}
	for _, p := range f.properties(f.primary) {
		if declared, ok := p.declaredSignal(); ok {
			space.Codes = declared.Codes
		} else if p.name == "colr" && len(p.body) > 4 {
			return colour.Space{ICC: p.body[4:]}
		}
	}
	return space
}

// Turns are the EXIF orientations that set the picture upright, to be applied in order.
func (f File) Turns() (turns []int) {
	rotations, mirrorings := [...]int{1, 8, 3, 6}, [...]int{4, 2}
	for _, p := range f.properties(f.primary) {
		switch {
		case len(p.body) == 0:
		case p.name == "irot":
			turns = append(turns, rotations[p.body[0]&3])
		case p.name == "imir":
			turns = append(turns, mirrorings[p.body[0]&1])
		}
	}
	return turns
}

// aperture is the part of the stored picture that is to be shown.
func (f File) aperture(stored image.Rectangle) image.Rectangle {
	in := f.property(f.primary, "clap")
	if in == nil {
		return stored
	}
	ratio := func() float64 { return float64(int32(in.BigEndian(4))) / float64(max(1, in.BigEndian(4))) }
	width, height := ratio(), ratio()
	left := int(ratio() + (float64(stored.Dx())-width)/2)
	top := int(ratio() + (float64(stored.Dy())-height)/2)
	return image.Rect(left, top, left+int(width), top+int(height))
}
