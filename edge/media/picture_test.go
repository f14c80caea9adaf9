package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/edge/media/internal/heif"
)

// difference is the mean gap between two pictures on grey, in levels of 255.
func difference(t *testing.T, a, b *image.NRGBA) (sum float64) {
	t.Helper()
	var e Extractor
	if a, b = e.Shrink(a, 48), e.Shrink(b, 48); a.Rect.Size() != b.Rect.Size() {
		t.Fatalf("the shapes are %v and %v", a.Rect, b.Rect)
	}
	shown := func(img *image.NRGBA, i int) float64 {
		return (float64(img.Pix[i]) - 128) * float64(img.Pix[i|3]) / 255
	}
	for i := range a.Pix {
		sum += math.Abs(shown(a, i) - shown(b, i))
	}
	return sum / float64(len(a.Pix))
}

func expectPicture(t *testing.T, data []byte, want *image.NRGBA, tolerance float64) {
	t.Helper()
	got, err := new(Extractor).DecodePicture(data)
	if err != nil {
		t.Fatal(err)
	}
	if d := difference(t, got, want); d > tolerance {
		t.Errorf("differs by %.2f levels", d)
	}
}

func TestEachFormatMatchesItsPlainConversion(t *testing.T) {
	scene := testmedia.PNG(testmedia.Scene(1, 150, 102))
	const fade = "-alpha set -channel A -fx i/w +channel "
	for _, options := range []string{
		"JPEG:-", "-interlace JPEG JPEG:-", "-colorspace CMYK JPEG:-", "-colorspace Gray JPEG:-",
		"-sampling-factor 3x1 JPEG:-",
		"-sampling-factor 2x2,2x1,1x2 JPEG:-", "PNG48:-", "PNG8:-", fade + "-colorspace Gray PNG:-", fade + "PNG64:-",
		"-repage 200x130+30+20 ( +clone -negate ) GIF:-", "WEBP:-", fade + "WEBP:-",
		"-define webp:lossless=true WEBP:-",
		"TIFF:-", "-depth 16 -compress LZW TIFF:-", "-compress Zip -orient RightTop TIFF:-", "-colorspace CMYK TIFF:-",
		"-compress JPEG TIFF:-",
		"BMP:-", "BMP3:-", "-colors 16 -compress None BMP3:-", "AVIF:-", "HEIC:-", fade + "HEIC:-",
	} {
		t.Run(options, func(t *testing.T) {
			data := testmedia.Pipe(t, scene, "convert - "+options)
			path := testmedia.Write(t, filepath.Join(t.TempDir(),
				"file."+options[strings.LastIndex(options, " ")+1:len(options)-2]), data)
			plain, err := new(Extractor).DecodePicture(testmedia.Pipe(t, nil,
				"convert "+path+"[0] -background none -coalesce -auto-orient -colorspace sRGB -strip PNG32:-"))
			if err != nil {
				t.Fatal(err)
			}
			expectPicture(t, data, plain, 2)
		})
	}
}

func TestAnimationsGiveTheirFirstFrame(t *testing.T) {
	first := testmedia.Scene(1, 96, 64)
	frames := slices.Concat(testmedia.PNG(first), testmedia.PNG(testmedia.Scene(2, 96, 64)))
	for _, output := range []string{"-f apng", "-c:v libwebp_anim -lossless 1 -f webp"} {
		path := filepath.Join(t.TempDir(), "animation")
		testmedia.Pipe(t, frames, "ffmpeg -f png_pipe -i - "+output+" "+path)
		expectPicture(t, testmedia.Pipe(t, nil, "cat "+path), first, 1)
	}
}

func jpegOf(t *testing.T, img image.Image, options string) []byte {
	return testmedia.Pipe(t, testmedia.Pipe(t, testmedia.PNG(img), "convert - -depth 8 PPM:-"),
		"cjpeg -quality 92 "+options)
}

func withSegment(jpeg []byte, marker byte, body []byte) []byte {
	return slices.Concat(jpeg[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body,
		jpeg[2:])
}

func withChunk(png []byte, name string, size uint32, body []byte) []byte {
	chunk := append([]byte(name), body...)
	return slices.Concat(png[:33], binary.BigEndian.AppendUint32(nil, size), chunk,
		binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk)), png[33:])
}

func exif(orientation byte) []byte {
	return []byte{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 18, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0}
}

func TestOrientationTagsGiveTheUprightPicture(t *testing.T) {
	stored := testmedia.Scene(1, 96, 64)
	jpeg := jpegOf(t, stored, "")
	for orientation := byte(1); orientation <= 8; orientation++ {
		tagged := withSegment(jpeg, 0xe1, append([]byte("Exif\x00\x00"), exif(orientation)...))
		upright, _ := new(Extractor).DecodePicture(testmedia.Pipe(t, tagged, "convert - -auto-orient -strip PNG24:-"))
		expectPicture(t, tagged, upright, 3)
		expectPicture(t, withChunk(testmedia.PNG(stored), "eXIf", 26, exif(orientation)), upright, 3)
		expectPicture(t, testmedia.Pipe(t, tagged, "cwebp -quiet -lossless -metadata exif -o - -- -"), upright, 3)
	}
	// A tag that points outside itself is ignored.
	expectPicture(t, withSegment(jpeg, 0xe1, []byte("Exif\x00\x00MM\x00\x2a\xff\xff\xff\xf0")), stored, 3)
}

func TestAVIFRotationIsApplied(t *testing.T) {
	stored := testmedia.Scene(1, 96, 64)
	avif := testmedia.Pipe(t, testmedia.PNG(stored), "convert - -quality 90 AVIF:-")
	// The count of channels, which nothing needs, becomes a quarter turn to the left.
	at := bytes.Index(avif, []byte("pixi"))
	copy(avif[at:], "irot\x01")
	expectPicture(t, avif, colour.NRGBA(imaging.Rotate90(stored)), 4)
}

// displayP3 is an ICC profile with P3's primaries and a gamma of 2.2.
func displayP3() []byte {
	number := func(values ...float64) (b []byte) {
		for _, v := range values {
			b = binary.BigEndian.AppendUint32(b, uint32(int32(math.Round(v*65536))))
		}
		return b
	}
	xyz := func(x, y, z float64) []byte { return append([]byte("XYZ \x00\x00\x00\x00"), number(x, y, z)...) }
	curve := []byte("curv\x00\x00\x00\x00\x00\x00\x00\x01\x02\x33\x00\x00")
	header := slices.Concat(make([]byte, 8), []byte("\x02\x40\x00\x00mntrRGB XYZ "), make([]byte, 12), []byte("acsp"),
		make([]byte, 28), number(0.9642, 1, 0.8249), make([]byte, 48))
	table, bodies := []byte{0, 0, 0, 7}, []byte{}
	for i, body := range [][]byte{xyz(0.9642, 1, 0.8249), xyz(0.5151, 0.2412, -0.0011), xyz(0.292, 0.6922, 0.0419),
		xyz(0.1571, 0.0666, 0.7841), curve, curve, curve} {
		table = append(table, "wtptrXYZgXYZbXYZrTRCgTRCbTRC"[4*i:][:4]...)
		table = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(table, uint32(128+4+7*12+len(bodies))),
			uint32(len(body)))
		bodies = append(bodies, body...)
	}
	all := slices.Concat(header, table, bodies)
	binary.BigEndian.PutUint32(all, uint32(len(all)))
	return all
}

func TestWideGamutMatchesItsSRGBConversion(t *testing.T) {
	stored, want := testmedia.Scene(3, 96, 64), image.NewNRGBA(image.Rect(0, 0, 96, 64))
	for i := 0; i < len(stored.Pix); i += 4 {
		light := func(c int) float64 { return math.Pow(float64(stored.Pix[i+c])/255, 2.2) }
		encode := func(x float64) uint8 {
			return uint8(255*max(1.055*math.Pow(min(max(x, 0), 1), 1/2.4)-0.055, 0) + 0.5)
		}
		want.SetNRGBA(i/4%96, i/4/96, color.NRGBA{
			encode(1.2249*light(0) - 0.2249*light(1)), encode(1.0421*light(1) - 0.0421*light(0)),
			encode(1.0983*light(2) - 0.0196*light(0) - 0.0786*light(1)), 255,
		})
	}
	if d := difference(t, stored, want); d < 3 {
		t.Fatalf("the conversion changes only %.1f levels, so the test shows nothing", d)
	}
	jpeg := withSegment(jpegOf(t, stored, "-sample 1x1"), 0xe2,
		append([]byte("ICC_PROFILE\x00\x01\x01"), displayP3()...))
	expectPicture(t, jpeg, want, 1.3)
	for _, format := range []string{"PNG", "TIFF", "WEBP"} {
		t.Run(format, func(t *testing.T) {
			expectPicture(t, testmedia.Pipe(t, jpeg, "convert - -quality 95 "+format+":-"), want, 2.5)
		})
	}
	avif := filepath.Join(t.TempDir(), "p3.avif")
	testmedia.Pipe(t, testmedia.PNG(stored), "ffmpeg -i - -pix_fmt yuv444p -crf 4 -cpu-used 8 -color_primaries "+
		"smpte432 -color_trc iec61966-2-1 -colorspace smpte170m -color_range tv "+avif)
	expectPicture(t, testmedia.Pipe(t, nil, "cat "+avif), want, 2)
	expectPicture(t, withChunk(testmedia.PNG(stored), "cICP", 4, []byte{12, 13, 0, 1}), want, 1.5)
	primaries, _ := binary.Append(nil, binary.BigEndian,
		[]uint32{31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000})
	gamma := binary.BigEndian.AppendUint32(nil, 45455)
	expectPicture(t, withChunk(withChunk(testmedia.PNG(stored), "cHRM", 32, primaries), "gAMA", 4, gamma), want, 1.5)
}

func TestJPEGsThatGoRefusesAreRead(t *testing.T) {
	scene := testmedia.Scene(1, 150, 102)
	plain := jpegOf(t, scene, "")
	end := len(plain) - 2
	restarts := jpegOf(t, scene, "-restart 1")
	for name, data := range map[string][]byte{
		"arithmetic":          jpegOf(t, scene, "-arithmetic"),
		"arithmetic, restart": jpegOf(t, scene, "-arithmetic -restart 2 -sample 1x1"),
		"short":               slices.Concat(plain[:end-20], plain[end:]),
		"padded":              slices.Concat(plain[:end], make([]byte, 99), plain[end:], []byte("trailer")),
		"padded restart":      bytes.Replace(restarts, []byte{0xff, 0xd1}, []byte{0, 0, 0, 0xff, 0xff, 0xd1}, 1),
		"no end marker":       plain[:end],
	} {
		t.Run(name, func(t *testing.T) { expectPicture(t, data, scene, 2.5) })
	}
}

func TestLargeJPEGsAreReadAtAReducedSize(t *testing.T) {
	for _, width := range []int{803, 1601, 3001} {
		scene := testmedia.Scene(1, width, width*3/4)
		ppm := testmedia.Pipe(t, testmedia.PNG(scene), "convert - -depth 8 PPM:-")
		for _, options := range []string{"", "-progressive", "-restart 3B -sample 2x1 -optimize", "-rgb"} {
			data := testmedia.Pipe(t, ppm, "cjpeg "+options)
			img, err := new(Extractor).DecodePicture(data)
			if err != nil || img.Bounds().Dx() > 402 && options != "-progressive" {
				t.Fatal(width, options, err)
			}
			expectPicture(t, data, scene, 2.5)
			if _, err := new(Extractor).DecodePicture(data[:len(data)/2]); !errors.Is(err, errCutOff) {
				t.Errorf("half of %d %s: %v", width, options, err)
			}
		}
	}
}

func TestBadPicturesNameTheCause(t *testing.T) {
	scene := testmedia.Scene(1, 96, 64)
	png, jpeg := testmedia.PNG(scene), jpegOf(t, scene, "")
	hugeJPEG := bytes.Clone(jpeg)
	copy(hugeJPEG[bytes.Index(jpeg, []byte{0xff, 0xc0})+5:], "\xff\xff\xff\xff")
	hugePNG := bytes.Clone(png)
	copy(hugePNG[16:], "\x00\x10\x00\x00\x00\x10\x00\x00")
	binary.BigEndian.PutUint32(hugePNG[29:], crc32.ChecksumIEEE(hugePNG[12:29]))
	half := func(format string) []byte {
		data := testmedia.Pipe(t, png, "convert - "+format+":-")
		return data[:len(data)/2]
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty.jpg": {nil, "empty"}, "text.png": {[]byte("<html>not found</html>"), "text/html"},
		"cut.jpg": {half("JPEG"), "cut off"}, "cut.png": {half("PNG"), "cut off"},
		"cut.webp": {half("WEBP"), "cut off"},
		"cut.gif":  {half("GIF"), "cut off"}, "cut.bmp": {half("BMP"), "cut off"}, "cut.tif": {half("TIFF"), "cut off"},
		"cut.avif": {half("AVIF"), "cut off"}, "cut.heic": {half("HEIC"), "cut off"},
		"huge.jpg": {hugeJPEG, "the limit is 268435456"}, "huge.png": {hugePNG, "the limit is 268435456"},
		"huge.gif": {[]byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"), "the limit is 268435456"},
		"tag.png":  {withChunk(png, "iCCP", 1<<31-1, nil), "the limit is 33554432"},
	} {
		path := testmedia.Write(t, filepath.Join(t.TempDir(), name), c.data)
		_, err := Identify(t.Context(), path)
		if err == nil {
			_, err = new(Extractor).File(t.Context(), path, profile.Default(profile.Image))
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func FuzzTags(f *testing.F) {
	f.Add(exif(6))
	f.Add(withChunk(testmedia.PNG(testmedia.Scene(1, 4, 4)), "eXIf", 26, exif(6)))
	f.Add([]byte("\x00\x00\x00\x1ameta\x00\x00\x00\x00\x00\x00\x00\x0epitm\x00\x00\x00\x00\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		looks := []look{jpegLook(data)}
		for _, read := range []func([]byte) (look, error){tiffLook, pngLook, webpLook} {
			l, _ := read(data)
			looks = append(looks, l)
		}
		if file, err := heif.Read(data); err == nil {
			looks = append(looks, look{file.Turns(), file.Space()})
		}
		for _, l := range looks {
			if len(l.space.ICC) > max(maxTag, len(data)) {
				t.Errorf("a profile of %d bytes", len(l.space.ICC))
			}
		}
	})
}
