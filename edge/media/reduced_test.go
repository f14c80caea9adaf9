package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/colour"
)

// bigEndian joins strings, bytes and numbers of fixed sizes.
func bigEndian(values ...any) (data []byte) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		data, _ = binary.Append(data, binary.BigEndian, value)
	}
	return data
}

func isoBox(name string, values ...any) []byte {
	body := bigEndian(values...)
	return bigEndian(uint32(8+len(body)), name, body)
}

// hevcOf codes a picture in video's limited range, and returns its hvcC box and its data.
func hevcOf(t *testing.T, img image.Image, format string) (config, data []byte) {
	command := "ffmpeg -i - -pix_fmt " + format + " -c:v libx265 -preset ultrafast -x265-params info=0:qp=16 "
	movie := testmedia.Read(t, testmedia.Make(t, testmedia.PNG(img), command, "a.mp4"))
	whole := func(name string) []byte {
		at := bytes.Index(movie, []byte(name)) - 4
		return movie[at:][:binary.BigEndian.Uint32(movie[at:])]
	}
	return whole("hvcC"), whole("mdat")[8:]
}

// phoneHEIC stores a picture as a phone does: in tiles that overhang it, with a thumbnail.
func phoneHEIC(t *testing.T, tiled *image.NRGBA, size image.Point, thumbnail image.Image, format string) []byte {
	const columns, rows, fullBox = 3, 3, uint32(0)
	const gridItem, thumbnailItem, firstTile = uint16(1), uint16(2), uint16(3)
	extent := func(size image.Point) []byte { return isoBox("ispe", fullBox, uint32(size.X), uint32(size.Y)) }
	tileSize := image.Pt(tiled.Rect.Dx()/columns, tiled.Rect.Dy()/rows)
	thumbnailConfig, thumbnailData := hevcOf(t, thumbnail, format)
	contents := [][]byte{bigEndian([]byte{0, 0, rows - 1, columns - 1}, uint16(size.X), uint16(size.Y)), thumbnailData}
	associations := bigEndian(gridItem, []byte{1, 1}, thumbnailItem, []byte{2, 2, 3})
	var tiles []uint16
	var tileConfig []byte
	for i := range columns * rows {
		corner := image.Pt(i%columns*tileSize.X, i/columns*tileSize.Y)
		var data []byte
		tileConfig, data = hevcOf(t, tiled.SubImage(image.Rectangle{corner, corner.Add(tileSize)}), format)
		contents = append(contents, data)
		tiles = append(tiles, firstTile+uint16(i))
		associations = bigEndian(associations, tiles[i], []byte{2, 4, 5})
	}
	start := isoBox("ftyp", "heic", uint32(0), "mif1heic")
	var names, places []byte
	at := len(start) + 8
	for i, content := range contents {
		kind := map[bool]string{true: "grid", false: "hvc1"}[i == 0]
		names = append(names, isoBox("infe", uint32(2<<24), uint16(i+1), uint16(0), kind, "\x00")...)
		places = bigEndian(places, uint16(i+1), uint16(0), uint16(1), uint32(at), uint32(len(content)))
		at += len(content)
	}
	properties := isoBox("ipco", extent(size), thumbnailConfig, extent(thumbnail.Bounds().Size()), tileConfig,
		extent(tileSize))
	return slices.Concat(start, isoBox("mdat", bytes.Join(contents, nil)), isoBox("meta", fullBox,
		isoBox("hdlr", fullBox, uint32(0), "pict", make([]byte, 13)),
		isoBox("pitm", fullBox, gridItem),
		isoBox("iinf", fullBox, uint16(len(contents)), names),
		isoBox("iloc", fullBox, uint16(0x4400), uint16(len(contents)), places),
		isoBox("iref", fullBox,
			isoBox("dimg", gridItem, uint16(len(tiles)), tiles), isoBox("thmb", thumbnailItem, uint16(1), gridItem)),
		isoBox("iprp", properties, isoBox("ipma", fullBox, uint32(len(contents)), associations)),
	))
}

func TestAHEICsThumbnailServesOnlyIfItIsFaithfulAndLargeEnough(t *testing.T) {
	tiled := testmedia.Scene(1, 1536, 1152)
	size := image.Pt(1440, 1080)
	scene := tiled.SubImage(image.Rectangle{Max: size}).(*image.NRGBA)
	var e Extractor
	for name, c := range map[string]struct {
		thumbnail image.Image
		format    string
		wantWidth int
	}{
		"faithful":    {e.Shrink(scene, 320), "yuv420p", 320},
		"stale":       {testmedia.Scene(2, 320, 240), "yuv420p", profile.PictureSide},
		"small, deep": {e.Shrink(scene, 160), "yuv422p10le", profile.PictureSide},
	} {
		t.Run(name, func(t *testing.T) {
			file := phoneHEIC(t, tiled, size, c.thumbnail, c.format)
			expect := func(want detail, width int) {
				t.Helper()
				img, err := e.decodePicture(t.Context(), file, formatOf(file, ""), want)
				if err != nil {
					t.Fatal(err)
				}
				if d := difference(t, img, scene); d > 2 || img.Rect.Dx() != width {
					t.Errorf("it is %v, and differs by %.1f levels", img.Rect, d)
				}
			}
			expect(signatureDetail, c.wantWidth)
			if name == "faithful" {
				expect(detail{side: 400, minSide: 400}, 400)
				t.Setenv("PATH", "")
				expect(signatureDetail, profile.PictureSide)
			}
		})
	}
}

func TestALargeAVIFIsTheSameWithOrWithoutFFmpeg(t *testing.T) {
	scene := testmedia.Scene(1, 1441, 1081)
	for _, options := range []string{
		"-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p ",
		"-vf scale=out_range=pc -color_range pc -colorspace smpte170m -pix_fmt yuv444p10le ",
	} {
		command := "ffmpeg -i - -usage realtime -cpu-used 8 -crf 10 " + options
		data := testmedia.Read(t, testmedia.Make(t, testmedia.PNG(scene), command, "a.avif"))
		p, err := openAVIF(data, signatureDetail)
		if err != nil || p.fallback == nil {
			t.Fatal(err)
		}
		for _, way := range []picture{p, *p.fallback} {
			img, err := way.decode(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if d := difference(t, colour.NRGBA(img), scene); d > 1.5 {
				t.Errorf("%s differs by %.1f levels", options, d)
			}
		}
	}
}

func TestJPEGsAreReducedOnlyAsFarAsTheProfileAllows(t *testing.T) {
	scene := testmedia.Scene(1, 1800, 1200)
	ppm := testmedia.Pipe(t, testmedia.PNG(scene), "convert - -depth 8 PPM:-")
	copies, _ := profile.Named("image-copy-2")
	side := copies.LongestSide()
	want := new(Extractor).Shrink(scene, side)
	for _, options := range []string{"", "-progressive", "-progressive -restart 2", "-progressive -arithmetic"} {
		data := testmedia.Pipe(t, ppm, "cjpeg -quality 90 "+options)
		img, err := new(Extractor).decodePicture(t.Context(), data, formatOf(data, ""), detailFor(copies))
		if err != nil || img.Rect != want.Rect {
			t.Fatal(options, err)
		}
		var squares float64
		for i, value := range img.Pix {
			gap := float64(value) - float64(want.Pix[i])
			squares += gap * gap
		}
		if mean := squares / float64(len(img.Pix)); mean > 4 {
			t.Errorf("%q: the mean squared error is %.1f", options, mean)
		}
	}
}
