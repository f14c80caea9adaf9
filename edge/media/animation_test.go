package media

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/colour"
)

// allFrames returns the frame that shows at each tick, and how long the file plays.
func allFrames(t *testing.T, path string) (frames []*image.NRGBA, seconds float64) {
	t.Helper()
	holdUntil := func(at float64) {
		for float64(len(frames))/4 < at-0.001 {
			frames = append(frames, frames[len(frames)-1])
		}
	}
	seconds, err := VideoFrames(t.Context(), path, func(frame *image.NRGBA, at float64) error {
		holdUntil(at)
		frames = append(frames, colour.NRGBA(imaging.Clone(frame)))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	holdUntil(seconds)
	return frames, seconds
}

func TestAnimationsPlayAsTheirVideoDoes(t *testing.T) {
	// A patch moves over a still background, so that encoders store only part of most frames.
	const patch = "-f lavfi -i smptebars=s=128x72:r=10:d=3 -f lavfi -i rgbtestsrc=s=24x24:r=10:d=3 " +
		"-filter_complex overlay=t*30:t*12:format=rgb,format=rgb24 -c:v ffv1"
	source := renderVideo(t, "a.mkv", patch)
	want, _ := allFrames(t, source)
	var paths []string
	for name, options := range map[string]string{
		"a.gif": "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse", "a.apng": "",
		"palette.apng":  "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse",
		"lossless.webp": "-c:v libwebp_anim -lossless 1", "lossy.webp": "-c:v libwebp_anim -quality 95",
	} {
		paths = append(paths, renderVideo(t, name, "-i IN "+options, source))
	}
	t.Setenv("PATH", "")
	for _, path := range paths {
		name := filepath.Base(path)
		expectKind(t, path, profile.Video)
		got, seconds := allFrames(t, path)
		if math.Abs(seconds-3) > 0.11 || len(got) < len(want) {
			t.Fatalf("%s has %d frames in %v seconds", name, len(got), seconds)
		}
		for i := range want {
			if d := difference(t, got[i], want[i]); d > 3 {
				t.Errorf("%s: frame %d differs by %.1f levels", name, i, d)
			}
		}
		p := profile.Default(profile.Video)
		fromBytes, err := new(Extractor).Decode(testmedia.Read(t, path), p)
		if err != nil || !sameItem(fromBytes, videoItem(t, path, p)) {
			t.Errorf("%s gives another item from its bytes: %v", name, err)
		}
	}
}

func sameItem(a, b signature.Item) bool {
	return bytes.Equal(signature.AppendItem(nil, a), signature.AppendItem(nil, b))
}

// stripes is a GIF whose frames each paint one pixel of a row white.
func stripes(t *testing.T, delay int, disposals ...byte) []byte {
	t.Helper()
	all := &gif.GIF{Disposal: disposals,
		Config: image.Config{Width: 4, Height: 1, ColorModel: color.Palette(palette.Plan9)}}
	for x := range disposals {
		frame := image.NewPaletted(image.Rect(x, 0, x+1, 1), palette.Plan9)
		draw.Draw(frame, frame.Rect, image.White, image.Point{}, draw.Src)
		all.Image = append(all.Image, frame)
		all.Delay = append(all.Delay, delay)
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, all); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFramesAreDisposedOfAndTimedAsInABrowser(t *testing.T) {
	write := func(data []byte) string { return testmedia.Write(t, filepath.Join(t.TempDir(), "a.gif"), data) }
	file := stripes(t, 25, gif.DisposalNone, gif.DisposalBackground, gif.DisposalPrevious, gif.DisposalNone)
	frames, _ := allFrames(t, write(file[:len(file)-1])) // with no trailer, as some writers leave it
	for i, want := range [][]byte{{255, 0, 0, 0}, {255, 255, 0, 0}, {255, 0, 255, 0}, {255, 0, 0, 255}} {
		pix := frames[i].Pix
		if got := []byte{pix[3], pix[7], pix[11], pix[15]}; !slices.Equal(got, want) {
			t.Errorf("frame %d has the opacities %v", i, got)
		}
	}
	if _, seconds := allFrames(t, write(stripes(t, 0, 0, 0))); seconds != 0.2 {
		t.Errorf("two frames with no delay last %v seconds", seconds)
	}
	expectKind(t, write(stripes(t, 25, 0)), profile.Image)
}

func TestACutOffAnimationIsAnError(t *testing.T) {
	for _, name := range []string{"a.gif", "a.apng", "a.webp"} {
		whole := testmedia.Read(t, renderVideo(t, name, "-f lavfi -i testsrc=s=64x64:r=5:d=4"))
		_, err := new(Extractor).Decode(whole[:len(whole)*3/4], profile.Default(profile.Video))
		if !errors.Is(err, errCutOff) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnAnimationStillServesAPictureProfile(t *testing.T) {
	path := renderVideo(t, "a.gif", "-f lavfi -i testsrc=s=64x64:r=5:d=1")
	first := renderVideo(t, "a.png", "-i IN -frames:v 1", path)
	f := expectKind(t, path, profile.Video)
	if !f.Is(profile.Image) || f.Serves(profile.Audio) {
		t.Errorf("%+v", f)
	}
	got, err := new(Extractor).Item(t.Context(), f, profile.Default(profile.Image))
	if err != nil || !sameItem(got, videoItem(t, first, profile.Default(profile.Image))) {
		t.Errorf("it is not the item of its first frame: %v", err)
	}
}

func TestAStillFindsItsTimeInAVideo(t *testing.T) {
	// Five scenes of four seconds, each of which drifts.
	var scenes []byte
	for seed := range uint64(5) {
		scenes = append(scenes, testmedia.PNG(testmedia.Scene(seed, 144, 80))...)
	}
	video := testmedia.Make(t, scenes,
		"ffmpeg -f png_pipe -r 1/4 -i - -vf fps=8,crop=128:72:mod(t\\,4)*4:4 -c:v ffv1 ", "a.mkv")
	still := renderVideo(t, "a.jpg", "-ss 10 -i IN -frames:v 1 -vf scale=640:-1", video)
	if f := expectKind(t, still, profile.Image); f.Is(profile.Video) || !f.Serves(profile.Video) {
		t.Errorf("%+v", f)
	}
	p := profile.Default(profile.Video)
	r, err := refine.Compare(videoItem(t, still, p), videoItem(t, video, p), p, refine.SQFD)
	if err != nil || r.Start < 8 || r.Start > 10 {
		t.Errorf("%+v, %v", r, err)
	}
}
