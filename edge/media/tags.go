package media

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"

	"github.com/kovidgoyal/imaging/prism/meta"

	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/edge/media/internal/jpegscan"
	"github.com/semblance/semblance/edge/media/internal/tiffscan"
	"github.com/semblance/semblance/internal/bounded"
)

// These readers find a picture's orientation and colour space, as slices of the file. The metadata
// libraries allocate whatever length a tag declares before they read it. As in a browser, a tag
// that makes no sense is ignored.

// maxTag is the limit in bytes of a colour profile or other tag.
const maxTag = 32 << 20

func hugeTag(name string, size int) error {
	return fmt.Errorf("its %q tag declares %d bytes; the limit is %d", name, size, maxTag)
}

// tiffLook reads a TIFF file, or EXIF data, which is one.
func tiffLook(data []byte) (look, error) {
	first, _ := tiffscan.First(bytes.TrimPrefix(data, []byte("Exif\x00\x00"))) // it has what could be read
	return directoryLook(first)
}

func directoryLook(d tiffscan.Directory) (look, error) {
	profile, declared := d.ICC()
	l := look{turns: []int{d.Orientation()}, space: colour.Space{ICC: profile}}
	if declared > maxTag {
		return l, hugeTag("ICC", declared)
	}
	return l, nil
}

func exifTurns(data []byte) []int {
	l, _ := tiffLook(data) // only the orientation is wanted
	return l.turns
}

func jpegLook(data []byte) (l look) {
	const app1, app2 = 0xe1, 0xe2
	var pieces [256][]byte
	for marker, body := range jpegscan.Headers(data) {
		if marker == app1 && bytes.HasPrefix(body, []byte("Exif\x00")) && l.turns == nil {
			l.turns = exifTurns(body)
		}
		// A piece of the profile begins with its number, and how many there are.
		piece, ok := bytes.CutPrefix(body, []byte("ICC_PROFILE\x00"))
		if marker == app2 && ok && len(piece) > 2 {
			pieces[piece[0]] = piece[2:]
		}
	}
	l.space.ICC = bytes.Join(pieces[:], nil)
	return l
}

func pngLook(data []byte) (l look, err error) {
	in := bounded.Reader(data)
	in.Skip(8) // the signature
	for len(in) >= 8 {
		size := in.BigEndian(4)
		name := string(in.Bytes(4))
		if name == "IDAT" {
			break // browsers read no tag after the pixels
		}
		if size > maxTag {
			return l, hugeTag(name, size)
		}
		l.readPNGChunk(name, in.Bytes(size))
		in.Skip(4) // the checksum
	}
	// Most files give a gamma of 1/2.2, and mean sRGB.
	if l.space.Gamma >= 1/0.48 && l.space.Gamma <= 1/0.43 && l.space.Primaries == (meta.Primaries{}) {
		l.space.Gamma = 0
	}
	return l, nil
}

func (l *look) readPNGChunk(name string, body bounded.Reader) {
	const unit = 1e5
	switch name {
	case "eXIf":
		l.turns = exifTurns(body)
	case "gAMA":
		if value := body.BigEndian(4); value > 0 {
			l.space.Gamma = unit / float64(value)
		}
	case "cHRM":
		next := func() meta.XY {
			return meta.XY{X: float64(body.BigEndian(4)) / unit, Y: float64(body.BigEndian(4)) / unit}
		}
		body.Skip(8) // white
		l.space.Primaries = colour.PrimariesOf(next(), next(), next())
	case "cICP":
		if len(body) == 4 {
			l.space.Codes = colour.Codes{Primaries: body[0], Transfer: body[1]}
		}
	case "iCCP":
		_, packed, _ := bytes.Cut(body, []byte{0, 0})
		if r, err := zlib.NewReader(bytes.NewReader(packed)); err == nil {
			l.space.ICC, _ = io.ReadAll(io.LimitReader(r, maxTag)) // a cut-off profile is ignored later
		}
	}
}

func webpLook(data []byte) (l look, err error) {
	in := bounded.Reader(data)
	in.Skip(len("RIFF....WEBP"))
	for len(in) >= 8 {
		name := string(in.Bytes(4))
		size := in.LittleEndian(4)
		body := in.Bytes(size)
		in.Skip(size % 2)
		switch {
		case size > maxTag && (name == "EXIF" || name == "ICCP"):
			return l, hugeTag(name, size)
		case len(body) < size && name != "EXIF" && name != "XMP ":
			return l, errCutOff
		case name == "EXIF":
			l.turns = exifTurns(body)
		case name == "ICCP":
			l.space.ICC = body
		}
	}
	return l, nil
}
