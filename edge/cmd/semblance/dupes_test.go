package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/internal/copies"
	"github.com/semblance/semblance/edge/internal/testmedia"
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
	for _, fact := range []string{"&lt;i&gt;.png: the file is empty", "240 × 160", " KB · 20"} {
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
