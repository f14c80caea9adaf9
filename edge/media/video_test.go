package media

import (
	"errors"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// renderVideo runs ffmpeg with options in which IN stands for the input.
func renderVideo(t *testing.T, name, options string, input ...string) string {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("needs ffmpeg")
	}
	path, args := filepath.Join(t.TempDir(), name), strings.Fields("-v error "+options)
	for i := range args {
		if args[i] == "IN" {
			args[i] = input[0]
		}
	}
	if out, err := exec.Command("ffmpeg", append(args, path)...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg %s: %v\n%s", options, err, out)
	}
	return path
}

// testScene drifts over a fractal, so that no two moments or sides are alike.
const testScene = "-f lavfi -i mandelbrot=s=320x240:r=1:maxiter=100:start_scale=0.02 -t 6 -vf " +
	"trim=end_frame=1,loop=-1:1,setpts=N/20/TB,fps=20,crop=192:108:t*20:t*15,format=yuv420p -crf 16 -movflags " +
	"+faststart"

func videoItem(t *testing.T, path string, p profile.Profile) signature.Item {
	t.Helper()
	it, err := new(Extractor).File(t.Context(), path, p)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Check(it); err != nil {
		t.Fatal(err)
	}
	return it
}

func videoEnd(it signature.Item) float64 { return it.Windows[len(it.Windows)-1].End }

func TestVideoIsReadAsItPlays(t *testing.T) {
	p, _ := profile.Named("video-copy-1")
	source := renderVideo(t, "-source é.mp4", testScene)
	want := videoItem(t, source, p)
	sideways := renderVideo(t, "sideways.mp4", "-i IN -vf transpose=clock", source)
	rotate := "-i IN -c copy -metadata:s:v rotate=90"
	if help, _ := exec.Command("ffmpeg", "-h", "full").Output(); strings.Contains(string(help), "-display_rotation") {
		rotate = "-display_rotation 90 -i IN -c copy"
	}
	for name, path := range map[string]string{
		"rotation metadata": renderVideo(t, "a.mp4", rotate, sideways),
		"variable frame rate": renderVideo(t, "a.mkv", `-i IN -vf select=lt(t\,2)+not(mod(n\,5)) -fps_mode vfr`,
			source),
		"non-square pixels": renderVideo(t, "a.mp4", "-i IN -vf scale=96:108", source),
		"late timestamps":   renderVideo(t, "a.ts", "-i IN -c copy -output_ts_offset 100", source),
		"late Matroska":     renderVideo(t, "a.mkv", "-i IN -c copy -output_ts_offset 100", source),
		"longer sound":      renderVideo(t, "a.mp4", "-i IN -f lavfi -i sine=d=9 -c:v copy", source),
		"WebM with no length": renderVideo(t, "a.webm", "-i IN -c:v libvpx -deadline realtime -b:v 400k -live 1",
			source),
		"ten bits": renderVideo(t, "a.mkv", "-i IN -c:v ffv1 -pix_fmt yuv444p10le", source),
	} {
		got := videoItem(t, path, p)
		r, err := refine.Compare(got, want, p, refine.SQFD)
		if err != nil || r.Distance > p.CopyDistance/2 || r.Start != r.QueryStart || math.Abs(videoEnd(got)-6) > 0.25 {
			t.Errorf("%s: %+v, %v; it ends at %v", name, r, err, videoEnd(got))
		}
		poster, err := (&File{path: path}).poster(t.Context())
		if err != nil || poster.Rect.Size() != image.Pt(320, 180) {
			t.Errorf("%s: no upright 16:9 poster: %v", name, err)
		}
	}
}

func TestVideoColoursFollowRangeAndMatrix(t *testing.T) {
	for _, format := range [][2]string{{"tv", "bt709"}, {"pc", "bt709"}, {"tv", "smpte170m"}, {"pc", "smpte170m"}} {
		path := renderVideo(t, "a.mkv",
			"-f lavfi -i color=0x28c83c:s=64x64:d=0.5,format=rgb24 -c:v ffv1 -vf scale=out_range="+format[0]+
				":out_color_matrix="+format[1]+",format=yuv420p -color_range "+format[0]+" -colorspace "+format[1])
		_, err := VideoFrames(t.Context(), path, func(frame *image.NRGBA, _ float64) error {
			for k, want := range []float64{0x28, 0xc8, 0x3c} {
				if math.Abs(float64(frame.Pix[k])-want) > 4 {
					t.Errorf("%v: the colour is %v", format, frame.Pix[:3])
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestVideoOfOneFrame(t *testing.T) {
	p, _ := profile.Named("video-copy-1")
	source := renderVideo(t, "a.mp4", strings.Replace(testScene, "-t 6", "-frames:v 1", 1))
	still := videoItem(t, renderVideo(t, "a.mp4", "-i IN -vf loop=99:1,setpts=N/20/TB", source), p)
	for _, path := range []string{source, renderVideo(t, "a.mkv", "-i IN -c copy", source),
		renderVideo(t, "a.mp4", "-i IN -f lavfi -i sine=d=5 -c:v copy", source)} {
		r, err := refine.Compare(videoItem(t, path, p), still, p, refine.SQFD)
		if err != nil || r.Distance > p.CopyDistance {
			t.Errorf("%s: %+v, %v", path, r, err)
		}
		if _, err := (&File{path: path}).poster(t.Context()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSlowVideoKeepsItsLastFrame(t *testing.T) {
	path := renderVideo(t, "a.mp4", "-f lavfi -i testsrc=s=64x64:r=1/4:d=12")
	if end := videoEnd(videoItem(t, path, profile.Default(profile.Video))); end != 12 {
		t.Errorf("it ends at %v", end)
	}
}

func TestBadVideoNamesTheCause(t *testing.T) {
	source := renderVideo(t, "a.mp4", testScene)
	cut := func(path string, share float64) string {
		info, err := os.Stat(path)
		if err != nil || os.Truncate(path, int64(share*float64(info.Size()))) != nil {
			t.Fatal("cannot cut", path)
		}
		return path
	}
	for _, c := range [][2]string{
		{"cut off", cut(renderVideo(t, "a.mp4", "-i IN -c copy -movflags +faststart", source), 0.8)},
		{"cut off", cut(renderVideo(t, "a.mkv", "-i IN -c copy", source), 0.8)},
		{"moov atom not found", cut(renderVideo(t, "a.mp4", "-i IN -c copy", source), 0.8)},
		{"holds no video", renderVideo(t, "cover.m4a", "-f lavfi -i sine=d=1 -f lavfi -i testsrc=s=64x64:r=1:d=1 "+
			"-map 0 -map 1 -c:v png -disposition:v attached_pic")},
		{"limit of 20 hours", renderVideo(t, "a.mkv", "-f lavfi -i testsrc=s=64x64:r=1/3600:d=90000 -c:v ffv1")},
	} {
		_, err := new(Extractor).File(t.Context(), c[1], profile.Default(profile.Video))
		if err == nil || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("want %q, got %v", c[0], err)
		}
	}
}

func TestAnIdentifiedVideoIsNotProbedAgain(t *testing.T) {
	f, err := Identify(t.Context(), renderVideo(t, "a.mp4", testScene))
	program, _ := exec.LookPath("ffmpeg") // renderVideo has found it
	onlyFFmpeg := t.TempDir()
	if err := errors.Join(err, os.Symlink(program, filepath.Join(onlyFFmpeg, "ffmpeg"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", onlyFFmpeg)
	if _, err := new(Extractor).Item(t.Context(), f, profile.Default(f.Kind)); err != nil || f.Kind != profile.Video {
		t.Errorf("%s: %v", f.Kind, err)
	}
}
