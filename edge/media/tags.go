package media

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/kovidgoyal/imaging/prism/meta"

	"github.com/semblance/semblance/edge/media/internal/jpegscan"
)

// These readers find two tags, orientation and colour profile, as slices of the file.
// The metadata libraries allocate whatever length a tag declares before they read it.

// maxTag is the limit in bytes of a colour profile or other tag.
const maxTag = 32 << 20

// slice is data[at:at+n], or nil if that is not inside data.
func slice(data []byte, at, n int) []byte {
	if at < 0 || n < 0 || n > len(data)-at {
		return nil
	}
	return data[at : at+n]
}

func hugeTag(name string, size int) error {
	return fmt.Errorf("its %q tag declares %d bytes; the limit is %d", name, size, maxTag)
}

// tiffLook reads the first directory of a TIFF file, or of EXIF data, which is one.
func tiffLook(data []byte) (l look, err error) {
	data = bytes.TrimPrefix(data, []byte("Exif\x00\x00"))
	if len(data) < 8 {
		return l, nil
	}
	var order binary.ByteOrder = binary.BigEndian
	if data[0] == 'I' {
		order = binary.LittleEndian
	}
	at := int(order.Uint32(data[4:]))
	count := slice(data, at, 2)
	for i := 0; count != nil && i < int(order.Uint16(count)); i++ {
		const orientation, colourProfile, long = 274, 34675, 4
		switch entry := slice(data, at+2+12*i, 12); {
		case entry == nil:
		case order.Uint16(entry) == orientation && order.Uint16(entry[2:]) == long:
			l.turns = []int{int(order.Uint32(entry[8:]))}
		case order.Uint16(entry) == orientation:
			l.turns = []int{int(order.Uint16(entry[8:]))}
		case order.Uint16(entry) == colourProfile:
			size := int(order.Uint32(entry[4:]))
			if size > maxTag {
				return l, hugeTag("ICC", size)
			}
			l.icc = slice(data, int(order.Uint32(entry[8:])), size)
		}
	}
	return l, nil
}

func exifTurns(data []byte) []int {
	l, _ := tiffLook(data) // only the orientation is wanted
	return l.turns
}

func jpegLook(data []byte) (l look, err error) {
	const app1, app2 = 0xe1, 0xe2
	var pieces [256][]byte
	for marker, body := range jpegscan.Headers(data) {
		if marker == app1 && bytes.HasPrefix(body, []byte("Exif\x00")) && l.turns == nil {
			l.turns = exifTurns(body)
		} else if piece, ok := bytes.CutPrefix(body, []byte("ICC_PROFILE\x00")); marker == app2 && ok && len(piece) > 2 {
			pieces[piece[0]] = piece[2:]
		}
	}
	l.icc = bytes.Join(pieces[:], nil)
	return l, nil
}

func pngLook(data []byte) (l look, err error) {
	for at := 8; at+8 <= len(data); {
		size, name := int(binary.BigEndian.Uint32(data[at:])), string(data[at+4:at+8])
		if name == "IDAT" {
			break // browsers read no tag after the pixels
		} else if size > maxTag {
			return l, hugeTag(name, size)
		}
		switch body := slice(data, at+8, size); name {
		case "eXIf":
			l.turns = exifTurns(body)
		case "gAMA":
			stored := numbers(body)
			if value := stored.next(4); value > 0 {
				l.gamma = 1e5 / float64(value)
			}
		case "cHRM":
			l.primaries = pngPrimaries(body)
		case "cICP":
			if len(body) == 4 {
				l.cicp = codePoints(body[0], body[1])
			}
		case "iCCP":
			_, packed, _ := bytes.Cut(body, []byte{0, 0})
			if r, err := zlib.NewReader(bytes.NewReader(packed)); err == nil {
				l.icc, _ = io.ReadAll(io.LimitReader(r, maxTag)) // a cut-off profile is ignored later
			}
		}
		at += 12 + size
	}
	// Most files give a gamma of 1/2.2, and mean sRGB.
	if l.gamma >= 1/0.48 && l.gamma <= 1/0.43 && l.primaries == (meta.Primaries{}) {
		l.gamma = 0
	}
	return l, nil
}

// pngPrimaries returns zero for sRGB's, and for any that make no sense. White stays white.
func pngPrimaries(chunk numbers) meta.Primaries {
	next := func() meta.XY { return meta.XY{X: float64(chunk.next(4)) / 1e5, Y: float64(chunk.next(4)) / 1e5} }
	_, r, g, b := next(), next(), next(), next()
	near := func(p, q meta.XY) bool { return max(math.Abs(p.X-q.X), math.Abs(p.Y-q.Y)) <= 0.01 }
	area := (g.X-r.X)*(b.Y-r.Y) - (g.Y-r.Y)*(b.X-r.X)
	if s := srgbPrimaries; near(r, s.Red) && near(g, s.Green) && near(b, s.Blue) || math.Abs(area) < 0.01 || min(r.Y, g.Y, b.Y) <= 0 || max(r.Y, g.Y, b.Y) > 1 {
		return meta.Primaries{}
	}
	return meta.Primaries{Red: r, Green: g, Blue: b, White: srgbPrimaries.White}
}

func webpLook(data []byte) (l look, err error) {
	for at := 12; at+8 <= len(data); {
		name, size := string(data[at:at+4]), int(binary.LittleEndian.Uint32(data[at+4:]))
		switch {
		case size > maxTag && (name == "EXIF" || name == "ICCP"):
			return l, hugeTag(name, size)
		case size > len(data)-at-8 && name != "EXIF" && name != "XMP ":
			return l, errCutOff
		case name == "EXIF":
			l.turns = exifTurns(slice(data, at+8, size))
		case name == "ICCP":
			l.icc = slice(data, at+8, size)
		}
		at += 8 + size + size%2
	}
	return l, nil
}

// codePoints describes RGB by the numbers of ITU-T H.273.
func codePoints(primaries, transfer uint8) meta.CodingIndependentCodePoints {
	const bt709, unspecified, bt601, srgb = 1, 2, 6, 13
	if primaries == unspecified {
		primaries = bt709
	}
	// Browsers show video's curves as sRGB's.
	if transfer == bt709 || transfer == unspecified || transfer == bt601 {
		transfer = srgb
	}
	return meta.CodingIndependentCodePoints{ColorPrimaries: primaries, TransferCharacteristics: transfer, VideoFullRange: 1, IsSet: true}
}
