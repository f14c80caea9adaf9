package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// expectFile is expectPicture for a file, which may go to ffmpeg.
func expectFile(t *testing.T, path string, want *image.NRGBA, tolerance float64) {
	t.Helper()
	got, err := new(Extractor).ReadPicture(path)
	if err != nil {
		t.Fatal(err)
	}
	if d := difference(t, got, want); d > tolerance {
		t.Errorf("%s differs by %.2f levels", filepath.Base(path), d)
	}
}

func plainConversion(t *testing.T, path string) *image.NRGBA {
	t.Helper()
	plain := testmedia.Pipe(t, nil, "convert "+path+"[0] -auto-orient -colorspace sRGB -strip PNG32:-")
	img, err := new(Extractor).DecodePicture(plain)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestEveryLayoutOfTIFFIsReadWithoutFFmpeg(t *testing.T) {
	const (
		fade   = "-alpha set -channel A -fx i/w +channel "
		tiles  = "-define tiff:tile-geometry=32x48 "
		floats = "-define quantum:format=floating-point "
	)
	scene := testmedia.PNG(testmedia.Scene(1, 75, 51))
	for _, options := range []string{
		"-interlace plane TIFF:", "-interlace plane -depth 16 -compress LZW -define tiff:endian=msb TIFF:",
		"-interlace plane -colorspace CMYK -compress RLE TIFF:", "-interlace plane -compress JPEG TIFF:",
		tiles + "-interlace plane -compress Zip TIFF:", tiles + "-compress JPEG TIFF64:",
		"-define tiff:rows-per-strip=7 -depth 16 -compress Zip TIFF64:", "-define tiff:endian=msb TIFF64:",
		fade + "-colorspace Gray TIFF:", fade + "-define tiff:alpha=associated -depth 16 TIFF:",
		fade + "-colorspace CMYK TIFF:", "-colorspace CMYK -depth 16 TIFF:", "-colorspace CMYK -compress JPEG TIFF:",
		floats + "-depth 32 -compress Zip TIFF:", floats + "-depth 16 -compress LZW TIFF:",
		floats + "-depth 64 -compress Zip TIFF:",
		"-depth 32 TIFF:", "-depth 12 -compress None TIFF:", "-colorspace Gray -depth 4 TIFF:",
		"-colors 12 -type palette TIFF:",
		"-colorspace YCbCr TIFF:", "-colorspace Lab TIFF:", "-define tiff:fill-order=lsb -compress LZW TIFF:",
		"-colorspace Gray -define quantum:polarity=min-is-white TIFF:",
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			path := testmedia.Make(t, scene, "convert - "+options, "a.tif")
			tolerance := 1.0
			if strings.Contains(options, "Lab") {
				tolerance = 3 // TIFF's white is D50, and ImageMagick's D65
			}
			expectPicture(t, testmedia.Read(t, path), plainConversion(t, path), tolerance)
		})
	}
}

// tiffDirectory appends a directory, whose tags have one value each, to a little-endian file.
func tiffDirectory(file []byte, tags map[uint16]int) []byte {
	const long = 4
	file = binary.LittleEndian.AppendUint16(file, uint16(len(tags)))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		file, _ = binary.Append(file, binary.LittleEndian, []uint32{uint32(tag) | long<<16, 1, uint32(tags[tag])})
	}
	return append(file, 0, 0, 0, 0)
}

// tiffOf is a file with some data at offset 8, and then its first directory.
func tiffOf(data []byte, tags map[uint16]int) []byte {
	header := binary.LittleEndian.AppendUint32([]byte("II*\x00"), uint32(8+len(data)))
	return tiffDirectory(append(header, data...), tags)
}

// withPhotometric changes which of 0 and 1 is black in a little-endian file.
func withPhotometric(t *testing.T, file []byte, value byte) []byte {
	t.Helper()
	at := bytes.LastIndex(file, []byte("\x06\x01\x03\x00\x01\x00\x00\x00"))
	if at < 0 {
		t.Fatal("the file has no photometric tag")
	}
	file = bytes.Clone(file)
	file[at+8] = value
	return file
}

func TestFaxesAreNotNegatives(t *testing.T) {
	page := image.NewNRGBA(image.Rect(0, 0, 75, 51))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(page, image.Rect(5, 5, 40, 20), image.NewUniform(color.Black), image.Point{}, draw.Src)
	files := map[string][]byte{}
	for _, coding := range []string{"Fax", "Group4"} {
		command := "convert - -monochrome -define tiff:endian=lsb -compress " + coding + " TIFF:-"
		files[coding] = testmedia.Pipe(t, testmedia.PNG(page), command)
	}
	// Rows of 8 "white" pixels, then 8 "black", in the coding that has no line ends.
	files["runs"] = withShortPhotometric(tiffOf(bytes.Repeat([]byte{0b10011_000, 0b101_00000}, 8),
		map[uint16]int{256: 16, 257: 8, 259: 2, 262: 0, 273: 8, 279: 16}))
	for coding, file := range files {
		// Pillow says that zero is black, and fax machines that it is white.
		for photometric := range byte(2) {
			path := testmedia.Write(t, filepath.Join(t.TempDir(), coding+".tif"), withPhotometric(t, file, photometric))
			expectFile(t, path, plainConversion(t, path), 0)
		}
	}
}

func withShortPhotometric(file []byte) []byte {
	return bytes.Replace(file, []byte("\x06\x01\x04\x00"), []byte("\x06\x01\x03\x00"), 1)
}

func TestTIFFCodecsThatOnlyFFmpegHas(t *testing.T) {
	scene := testmedia.PNG(testmedia.Scene(1, 75, 51))
	turned := testmedia.Make(t, scene, "convert - -compress LZMA -orient RightTop TIFF:", "a.tif")
	expectFile(t, turned, plainConversion(t, turned), 1)

	// Two-dimensional fax coding: each row is a line end, a 1 for "on its own", 8 white and 8 black.
	row := []byte{0, 0b0001_1_100, 0b11_000101}
	fax := tiffOf(bytes.Repeat(row, 8), map[uint16]int{256: 16, 257: 8, 259: 3, 262: 0, 273: 8, 279: 24, 292: 1})
	path := testmedia.Write(t, filepath.Join(t.TempDir(), "fax.tif"), fax)
	expectFile(t, path, plainConversion(t, path), 0)

	// ffmpeg would give a black picture for this one.
	tiled := testmedia.Make(t, scene, "convert - -compress LZMA -define tiff:tile-geometry=32x32 TIFF:", "a.tif")
	_, err := new(Extractor).ReadPicture(tiled)
	if err == nil || !strings.Contains(err.Error(), "LZMA; ImageMagick can convert it") {
		t.Errorf("tiles of LZMA: %v", err)
	}
}

func TestTIFFsThatAskForTooMuchAreRefused(t *testing.T) {
	for want, tags := range map[string]map[uint16]int{
		"the limit is 268435456": {256: 1 << 20, 257: 1 << 20, 273: 8},
		"the limit is 64":        {256: 8, 257: 8, 277: 60000, 273: 8},
		"samples a row":          {256: 8, 257: 8, 322: 1 << 30, 323: 8, 324: 8},
		"more samples than":      {256: 8, 257: 1 << 20, 322: 1 << 20, 323: 1 << 20, 324: 8},
		"too few strips":         {256: 8, 257: 8, 278: 1, 273: 8},
	} {
		_, err := new(Extractor).DecodePicture(tiffOf(make([]byte, 8), tags))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedTIFFsDoNotPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	scene := testmedia.PNG(testmedia.Scene(1, 20, 12))
	for _, options := range []string{"-compress RLE -interlace plane TIFF:-", "-depth 16 -compress LZW TIFF64:-"} {
		whole := testmedia.Pipe(t, scene, "convert - -strip "+options)
		for range 1000 {
			damaged := bytes.Clone(whole)
			damaged[len(damaged)-1-random.IntN(400)] = byte(random.IntN(20))
			_, err := new(Extractor).DecodePicture(damaged)
			if err != nil && strings.Contains(err.Error(), "its decoder failed") {
				t.Fatal(err)
			}
		}
	}
}
