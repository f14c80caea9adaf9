package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/colour"
)

// renamed moves a file to another name in its folder.
func renamed(t *testing.T, path, name string) string {
	t.Helper()
	to := filepath.Join(filepath.Dir(path), name)
	if err := os.Rename(path, to); err != nil {
		t.Fatal(err)
	}
	return to
}

func expectKind(t *testing.T, path string, want profile.Media) File {
	t.Helper()
	f, err := Identify(t.Context(), path)
	if err != nil || f.Kind != want {
		t.Fatalf("%s is %q: %v", filepath.Base(path), f.Kind, err)
	}
	return f
}

func TestOtherPicturesGoToFFmpeg(t *testing.T) {
	const ffmpeg, magick = "ffmpeg -i - ", "convert - "
	scene := testmedia.Scene(1, 96, 64)
	for name, command := range map[string]string{
		"a.jxl": ffmpeg + "-distance 0.3 ", "a.jp2": ffmpeg, "a.qoi": ffmpeg, "a.dpx": ffmpeg, "a.pam": ffmpeg,
		"a.sgi": ffmpeg, "a.ras": ffmpeg + "-pix_fmt bgr24 ", "a.pcx": ffmpeg, "a.xwd": ffmpeg, "a.jls": ffmpeg,
		"a.ppm": magick, "a.psd": magick + "-compress None ", "a.tga": ffmpeg,
		"a.ico":        magick + "( +clone -resize 25% ) +swap ",
		"a.exr":        ffmpeg + "-vf format=rgb48,lutrgb=gammaval(2.2):gammaval(2.2):gammaval(2.2) ",
		"rle.bmp":      magick + "-colors 250 +dither -compress RLE BMP3:",
		"lossless.jpg": ffmpeg + "-c:v ljpeg -pix_fmt bgr24 ",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testmedia.Make(t, testmedia.PNG(scene), command, name)
			// The name is no pattern, and tells nothing, except of a format with no magic.
			if name == "a.tga" {
				path = renamed(t, path, "-%d*.TGA")
			} else {
				path = renamed(t, path, "-%d*")
			}
			expectKind(t, path, profile.Image)
			expectFile(t, path, scene, 3)
		})
	}
}

func TestAJPEGWithNoHuffmanTablesIsRead(t *testing.T) {
	for _, width := range []int{150, 1601} {
		scene := testmedia.Scene(1, width, width*3/4)
		data := jpegOf(t, scene, "")
		for range 4 {
			at := bytes.Index(data, []byte{0xff, 0xc4})
			data = slices.Delete(data, at, at+2+int(binary.BigEndian.Uint16(data[at+2:])))
		}
		expectPicture(t, data, scene, 2.5)
	}
}

func TestRawFilesAreReadByTheirLargestPreview(t *testing.T) {
	const width, height, photometric, offset, orientation, subdirectory, sideways = 256, 257, 262, 273, 274, 330, 6
	scene := testmedia.Scene(1, 150, 102)
	upright := colour.NRGBA(imaging.Rotate270(scene))
	preview := jpegOf(t, scene, "")
	// A thumbnail comes first, and the sensor's noise holds what looks like the start of a JPEG.
	previews := slices.Concat(jpegOf(t, testmedia.Scene(2, 32, 24), ""), []byte("noise\xff\xd8\xff\xe1\x00\x09"),
		preview)
	// A DNG's sensor data may itself be a larger JPEG.
	sensor := tiffDirectory(nil, map[uint16]int{photometric: 34892, offset: 8 + 2 + 2*12 + 4})
	sensor = append(sensor, jpegOf(t, testmedia.Scene(3, 200, 200), "")...)
	turned := map[uint16]int{width: 1, height: 1, offset: 8, orientation: sideways}
	withSensor := map[uint16]int{width: 1, height: 1, offset: 8, orientation: sideways, subdirectory: 8}
	for name, file := range map[string][]byte{
		"dng":   tiffOf(slices.Concat(sensor, previews), withSensor),
		"a.NEF": tiffOf(previews, turned),
		"orf":   append([]byte("IIRO"), tiffOf(previews, turned)[4:]...),
		"raf": append([]byte("FUJIFILMCCD-RAW "),
			withSegment(preview, 0xe1, append([]byte("Exif\x00\x00"), exif(sideways)...))...),
		"cr3": slices.Concat([]byte("\x00\x00\x00\x10ftypcrx \x00\x00\x00\x01....CMT1"), exif(sideways), previews),
	} {
		path := testmedia.Write(t, filepath.Join(t.TempDir(), name), file)
		size, err := expectKind(t, path, profile.Image).Size(t.Context())
		if err != nil || size != upright.Rect.Size() {
			t.Errorf("%s is %v: %v", name, size, err)
		}
		expectFile(t, path, upright, 2.5)
	}
}

func TestOtherSoundAndVideoAreFoundByContent(t *testing.T) {
	original := encodeSound(t, "original.wav", "")
	for name, options := range map[string]string{
		"a.eac3": "", "a.tta": "", "a.dts": "-strict -2", "a.thd": "-strict -2", "a.w64": "", "a.voc": "", "a.sox": "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := renamed(t, encodeSound(t, name, options), "sound")
			expectKind(t, path, profile.Audio)
			if d := soundDistance(t, path, original); d > 1 {
				t.Errorf("it is %.2f copy distances away", d)
			}
		})
	}
	for _, name := range []string{"a.h264", "a.nut", "a.mxf", "a.rm", "a.y4m"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := renamed(t, renderVideo(t, name, "-f lavfi -i testsrc=s=64x64:d=1 -pix_fmt yuv420p"), "video")
			expectKind(t, path, profile.Video)
			videoItem(t, path, profile.Default(profile.Video))
		})
	}
}

// readingError is what goes wrong in identifying a file and making its item.
func readingError(t *testing.T, path string) error {
	f, err := Identify(t.Context(), path)
	if err != nil {
		return err
	}
	_, err = new(Extractor).Item(t.Context(), f, profile.Default(f.Kind))
	return err
}

func TestMediaThatNothingReadsIsNamed(t *testing.T) {
	video := testmedia.Read(t, renderVideo(t, "a.avi", "-f lavfi -i testsrc=s=64x64:d=1 -c:v ffv1"))
	jxl := testmedia.Read(t, testmedia.Make(t, testmedia.PNG(testmedia.Scene(1, 96, 64)), "ffmpeg -i - ", "a.jxl"))
	expect := func(want string, file []byte) {
		t.Helper()
		err := readingError(t, testmedia.Write(t, filepath.Join(t.TempDir(), "file"), file))
		if err == nil || errors.Is(err, ErrNotMedia) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect("it is GIMP's XCF, which needs an export from GIMP", []byte("gimp xcf v011\x00\x00\x00"))
	expect("raw file: it holds no preview; a raw developer", []byte("FUJIFILMCCD-RAW \x00\x00"))
	expect(`coded as "ZZZZ", which needs a newer or fuller build`,
		bytes.ReplaceAll(video, []byte("FFV1"), []byte("ZZZZ")))
	expect("cannot decode JPEG XL", jxl[:len(jxl)/2])
	expect("the limit is 268435456", []byte("P6\n20000 20000\n255\n\x00\x00\x00"))
	t.Setenv("PATH", "")
	expect("it is JPEG XL, and this format needs ffmpeg", jxl)
	expect("needs ffmpeg", []byte("TTA1\x01\x00\x01\x00"))
}

func TestOtherFilesAreSkippedWithoutAskingFFmpeg(t *testing.T) {
	t.Setenv("PATH", "") // so that asking is another error
	files := map[string][]byte{
		"a.mts": []byte("export const a = 1\n"), "a.dts": []byte("/dts-v1/;\n"), "notes": []byte("BIKE for sale\n"),
		"a.pcd": []byte("# .PCD v.7\n"), "a.pdf": []byte("%PDF-1.4\n\x00"), "a.m3u8": []byte("#EXTM3U\na.ts\n"),
		"empty": nil,
		"a.bin": []byte("\x00\x00\x01\x00\x00\x00\x00\x00"),
	}
	random := rand.NewChaCha8([32]byte{})
	for i := range 100 {
		noise := make([]byte, 500)
		_, _ = random.Read(noise)
		files[fmt.Sprint(i, ".dat")] = noise
	}
	folder := t.TempDir()
	for name, data := range files {
		_, err := Identify(t.Context(), testmedia.Write(t, filepath.Join(folder, name), data))
		if !errors.Is(err, ErrNotMedia) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFileCannotMakeFFmpegReadAnother(t *testing.T) {
	other := renderVideo(t, "other.ts", "-f lavfi -i testsrc=s=64x64:d=1")
	folder := filepath.Dir(other)
	for name, text := range map[string]string{
		"list.mp4": "ffconcat version 1.0\nfile other.ts\n",
		"list.tta": "ffconcat version 1.0\nfile other.ts\n#\x00",
		"hls.mp4":  "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
	} {
		path := testmedia.Write(t, filepath.Join(folder, name), []byte(text))
		if _, err := new(Extractor).File(t.Context(), path, profile.Default(profile.Video)); err == nil {
			t.Errorf("%s was played", name)
		}
	}

	picture := testmedia.Write(t, filepath.Join(folder, "other.png"), testmedia.PNG(testmedia.Scene(1, 32, 32)))
	drawing := `<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32">` +
		`<rect width="32" height="32" fill="#f00"/>` +
		`<image href="other.png" width="32" height="32"/>` +
		`<image href="file://` + picture + `" width="32" height="32"/></svg>`
	red := image.NewNRGBA(image.Rect(0, 0, 32, 32))
	red.Pix = bytes.Repeat([]byte{255, 0, 0, 255}, 32*32)
	expectFile(t, testmedia.Write(t, filepath.Join(folder, "a.svg"), []byte(drawing)), red, 0)
}
