package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/internal/copies"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/internal/sigtest"
)

// groups runs dupes on the folder set, and gives a line for each group, with each file as id:relation.
func (s shell) groups(flags string, status int) string {
	s.Helper()
	var lines []string
	for line := range strings.Lines(s.run("dupes set --root set --json "+flags, status)) {
		var group copies.Group
		s.check(json.Unmarshal([]byte(line), &group))
		var files []string
		for i, f := range group.Files {
			files = append(files, strings.TrimSuffix(fmt.Sprint(group.IDs[i], ":", f.Relation), ":"))
		}
		lines = append(lines, strings.Join(files, " "))
	}
	return strings.Join(lines, "\n")
}

func TestDupesGroupsCopiesAndItsReportKeepsNamesAsText(t *testing.T) {
	s := newShell(t)
	for seed := range uint64(5) {
		s.picture(fmt.Sprintf("set/%d.png", seed), seed)
	}
	testmedia.Write(t, `set/<img src="x">.png`, testmedia.PNG(imaging.FlipH(testmedia.Scene(3, 240, 160))))
	s.write("set/<i>.png", "")
	got := s.groups("--html report.html --profile image-copy-1", 1)
	if got != `3.png <img src="x">.png:edited` && got != `<img src="x">.png 3.png:edited` {
		t.Errorf("got %s", got)
	}
	report := s.contents("report.html")
	if strings.Count(report, "<img") != 2 || strings.Count(report, `<img src="data:image/jpeg`) != 2 {
		t.Errorf("the report is %.2000s", report)
	}
	for _, fact := range []string{"&lt;i&gt;.png: the file is empty", "240 × 160", " KB</span> <span>20"} {
		if !strings.Contains(report, fact) {
			t.Errorf("the report lacks %q", fact)
		}
	}
	s.run("dupes set --profile image", 1, "no copy distance")
}

func TestDupesCountsLinksOnceAndKnowsIdenticalBytes(t *testing.T) {
	s := newShell(t)
	s.picture("set/z-only.png", 1)
	s.check(os.Symlink("z-only.png", "set/a-link.png"))
	s.check(os.Link("set/z-only.png", "set/z-hard.png"))
	s.run("dupes set/a-link.png set", 0, "0 groups of copies among 1 item; 3 skipped")

	// Blank pictures have nothing to compare but their bytes.
	blank := testmedia.PNG(imaging.New(64, 64, color.White))
	testmedia.Write(t, "outside.png", blank)
	s.check(os.Symlink("../outside.png", "set/blank-link.png"))
	testmedia.Write(t, "set/blank-new.png", blank)
	testmedia.Write(t, "set/blank-old.png", blank)
	s.check(os.Chtimes("set/blank-old.png", time.Time{}, time.Now().Add(-time.Hour)))
	for _, name := range []string{"cut.png", "cut-too.png"} {
		testmedia.Write(t, "set/"+name, blank[:len(blank)/2])
	}
	if got := s.groups("", 1); got != "blank-old.png blank-new.png:identical blank-link.png:identical" {
		t.Errorf("got %s", got)
	}
	facts := fmt.Sprintf(`"relation":"identical","bytes":%d,"width":64,"height":64}`, len(blank))
	s.run("dupes set --json", 1, facts, "set/cut.png: ", "set/cut-too.png: ")
}

func TestDupesKeepsTheOriginalAndGivesEachFileItsRelation(t *testing.T) {
	s := newShell(t)
	original := sigtest.Collage(1)
	width, height := original.Rect.Dx(), original.Rect.Dy()
	crop := imaging.CropCenter(original, width*3/4, height*3/4)
	for name, picture := range map[string]image.Image{
		"z.png": original, "crop.png": crop, "crop-again.png": crop, "other.png": sigtest.Collage(2),
		"small.png": imaging.Resize(original, width*2/3, 0, imaging.Lanczos),
	} {
		testmedia.Write(t, "set/"+name, testmedia.PNG(picture))
	}
	s.check(os.Chtimes("set/crop.png", time.Time{}, time.Now().Add(-time.Hour)))
	if got := s.groups("", 0); got != "z.png crop.png:edited crop-again.png:edited small.png:same" {
		t.Errorf("got %s", got)
	}
}

func TestDupesListsWhatOnlySharesAPartWhenAsked(t *testing.T) {
	s := newShell(t)
	size := sigtest.Collage(1).Rect.Size()
	common := imaging.Crop(sigtest.Collage(3), image.Rect(0, 0, size.X*3/10, size.Y))
	testmedia.Write(t, "set/a.png", testmedia.PNG(imaging.Paste(sigtest.Collage(1), common, image.Point{})))
	testmedia.Write(t, "set/b.png", testmedia.PNG(imaging.Paste(sigtest.Collage(2), common, image.Point{})))
	if got := s.groups("", 0) + "|" + s.groups("--shared", 0); got != "|a.png b.png:shares" {
		t.Errorf("got %s", got)
	}
	s.run("dupes set --root set --shared --html report.html", 0, "shares\ta.png\tb.png\n", "0 groups")
	if report := s.contents("report.html"); strings.Count(report, "<img") != 2 || strings.Contains(report, "<input") {
		t.Errorf("the report must show the pair, and offer neither for the list: %.3000s", report)
	}
}

func TestADubbedOrMutedVideoIsNotCalledTheSame(t *testing.T) {
	s := newShell(t)
	testmedia.Write(t, "frame.png", testmedia.PNG(sigtest.Collage(1)))
	for name, video := range map[string]struct {
		melody        uint64
		width, muting string
	}{"a": {1, "320", ""}, "small": {1, "256", ""}, "dubbed": {2, "256", ""}, "muted": {1, "256", "-an"}} {
		samples, err := binary.Append(nil, binary.LittleEndian, sigtest.Melody{Seed: video.melody}.Samples(16000, 0, 4))
		s.check(err)
		command := "ffmpeg -v error -f f32le -ar 16000 -i - -framerate 8 -loop 1 -i frame.png -t 4 -pix_fmt yuv420p " +
			video.muting + " -vf crop=iw*0.7:ih:t*20:0,scale=" + video.width + ":-2 "
		s.write("set/"+name+".mp4", s.contents(testmedia.Make(t, samples, command, "video.mp4")))
	}
	if got := s.groups("--html report.html", 0); got != "a.mp4 dubbed.mp4:edited muted.mp4:edited small.mp4:same" {
		t.Errorf("got %s", got)
	}
	report := s.contents("report.html")
	if !strings.Contains(report, `<video controls preload="none" src="./set/a.mp4"`) {
		t.Errorf("the report has no player: %.3000s", report)
	}
}

func TestAVideoIsTheSameOnlyIfAllThatItHoldsWasFoundAlike(t *testing.T) {
	s := newShell(t)
	testmedia.Write(t, "frame.png", testmedia.PNG(sigtest.Collage(1)))
	s.write("words.srt", "1\n00:00:00,000 --> 00:00:02,000\nHello\n")
	film := func(inputs, options string) string {
		command := "ffmpeg -v error -framerate 8 -loop 1 -i frame.png " + inputs +
			" -t 4 -pix_fmt yuv420p -c:a ac3 -vf crop=iw*0.7:ih:t*20:0," + options + " "
		return s.contents(testmedia.Make(t, nil, command, "video.mkv"))
	}
	s.write("set/a.mkv", film("", "scale=320:-2"))
	s.write("set/small.mkv", film("", "scale=256:-2"))
	s.write("set/grey.mkv", film("", "scale=256:-2,hue=s=0"))
	s.write("set/subtitled.mkv", film("-i words.srt", "scale=256:-2"))
	if got := s.groups("", 0); got != "a.mkv grey.mkv:edited small.mkv:same subtitled.mkv:edited" {
		t.Errorf("got %s", got)
	}

	// ffmpeg knows no such codec, so the two tunes cannot be compared.
	s.check(os.RemoveAll("set"))
	for name, pitch := range map[string]string{"low": "220", "high": "880"} {
		video := film("-f lavfi -i sine="+pitch, "scale=256:-2")
		s.write("set/"+name+".mkv", strings.Replace(video, "A_AC3", "A_XYZ", 1))
	}
	if got := s.groups("", 0); !strings.HasSuffix(got, ".mkv:edited") {
		t.Errorf("got %s", got)
	}
}

// converted returns the file that ImageMagick makes with these arguments, in the format that name ends in.
func (s shell) converted(arguments, name string) string {
	return s.contents(testmedia.Make(s.T, nil, "convert "+arguments+" ", name))
}

func TestAPictureThatHoldsMoreThanWasComparedIsNeverTheSame(t *testing.T) {
	s := newShell(t)
	testmedia.Write(t, "first.png", testmedia.PNG(sigtest.Collage(1)))
	testmedia.Write(t, "second.png", testmedia.PNG(sigtest.Collage(2)))
	s.write("set/a.png", s.contents("first.png"))
	s.write("set/one-page.tif", s.converted("first.png -resize 80%", "a.tif"))
	s.write("set/two-pages.tif", s.converted("first.png second.png -resize 80%", "a.tif"))
	s.write("set/raw.raf", "FUJIFILMCCD-RAW "+s.converted("first.png -resize 80% -quality 95", "a.jpg"))
	if got := s.groups("", 0); got != "a.png one-page.tif:same raw.raf:edited two-pages.tif:edited" {
		t.Errorf("got %s", got)
	}
}

func TestOfEqualPicturesTheKeeperIsTheOneThatLostNothing(t *testing.T) {
	s := newShell(t)
	testmedia.Write(t, "photo.png", testmedia.PNG(sigtest.Collage(1)))
	s.write("set/a-stripped.jpg", s.converted("photo.png -quality 90", "a.jpg"))
	s.write("set/z-labelled.jpg", s.converted("photo.png -quality 90 -set comment taken-in-Rome", "a.jpg"))

	page := sigtest.Blank(1200, 1600)
	sigtest.Write(page, page.Rect.Inset(100), 4, 1)
	testmedia.Write(t, "page.png", testmedia.PNG(page))
	s.write("set/b-scan.jpg", s.converted("page.png -quality 80", "a.jpg"))
	s.write("set/y-scan.png", s.contents("page.png"))
	if got := s.groups("", 0); got != "y-scan.png b-scan.jpg:same\nz-labelled.jpg a-stripped.jpg:same" {
		t.Errorf("got %s", got)
	}
}

func TestLargePagesThatDifferInOneSmallStrokeAreNotCopies(t *testing.T) {
	s := newShell(t)
	page := sigtest.Blank(1800, 2560)
	sigtest.Write(page, image.Rect(150, 150, 1650, 2000), 6, 1)
	testmedia.Write(t, "set/a.png", testmedia.PNG(page))
	testmedia.Write(t, "set/a-small.png", testmedia.PNG(imaging.Resize(page, 1500, 0, imaging.Lanczos)))
	stroke := imaging.New(3, 5, color.Black)
	testmedia.Write(t, "set/b.png", testmedia.PNG(imaging.Paste(page, stroke, image.Pt(400, 2200))))
	if got := s.groups("", 0); got != "a.png a-small.png:same" {
		t.Errorf("got %s", got)
	}
}
