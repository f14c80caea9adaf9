package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// shell runs commands in a folder of its own, with a store of its own.
type shell struct{ *testing.T }

func newShell(t *testing.T) shell {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	t.Chdir(dir)
	t.Setenv("SEMBLANCE_DATA", t.TempDir())
	return shell{t}
}

// run checks the exit status, and that the output and messages hold some parts. It returns the output.
func (s shell) run(command string, status int, parts ...string) string {
	s.Helper()
	var out, messages bytes.Buffer
	if got := run(s.Context(), strings.Fields(command), strings.NewReader(""), &out, &messages); got != status {
		s.Errorf("%s: status %d, want %d\n%.500s%s", command, got, status, &out, &messages)
	}
	for _, part := range parts {
		if !strings.Contains(out.String()+messages.String(), part) {
			s.Errorf("%s: no %q in\n%.500s%s", command, part, &out, &messages)
		}
	}
	return out.String()
}

func (s shell) write(path, text string) { testmedia.Write(s, path, []byte(text)) }

func (s shell) picture(path string, seed uint64) {
	testmedia.Write(s, path, testmedia.PNG(testmedia.Scene(seed, 120, 80)))
}

func (s shell) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func TestCompareGivesTheReferenceValues(t *testing.T) {
	data, err := os.ReadFile("../../../core/testdata/reference.jsonl")
	s := newShell(t)
	s.check(err)
	for line := range bytes.Lines(data) {
		var pair struct {
			Name   string
			A, B   json.RawMessage
			Checks []map[string]any
		}
		s.check(json.Unmarshal(line, &pair))
		s.write("a.json", string(pair.A))
		s.write("b.json", string(pair.B))
		for _, check := range pair.Checks {
			command, want := "compare a.json b.json --json", check["distance"].(float64)
			delete(check, "distance")
			for flag, value := range check {
				command += fmt.Sprintf(" --%s %v", flag, value)
			}
			var got struct{ Distance float64 }
			s.check(json.Unmarshal([]byte(s.run(command, 0)), &got))
			if math.Abs(got.Distance-want) > 1e-4*max(1, want) {
				t.Errorf("%s, %s: got %v, want %v", pair.Name, command, got.Distance, want)
			}
		}
	}
}

func TestIndexReadsByContentSkipsOtherFilesAndGoesOnAfterBadOnes(t *testing.T) {
	s := newShell(t)
	names := []string{"a.png", "wrong.JPG", "no-extension", "sub/é à.png", "-dash.png", "latin-\xe9.png"}
	for seed, name := range names {
		s.picture("photos/"+name, uint64(seed))
	}
	s.write("photos/notes.txt", "text")
	s.write("photos/._a.png", "\x00\x05\x16\x07")
	s.write("photos/package.json", `{"name":"other"}`)
	s.write("photos/empty.jpg", "")
	s.write("photos/cut.png", string(testmedia.PNG(testmedia.Scene(1, 120, 80))[:200]))
	s.check(os.Symlink("..", "photos/sub/loop"))
	s.run(
		"index photos",
		1,
		"empty.jpg: the file is empty",
		"cut.png: the file is cut off",
		"indexed 6 items",
		"4 skipped",
	)

	s.picture("query.png", 3)
	const want = "photos/sub/é à.png"
	indexed := s.run(
		"search query.png -n 3 --json",
		0,
		`"results":[{"id":"`+want+`","distance":0,"meta":{}}`,
		`"items":6`,
	)
	results, _, _ := strings.Cut(indexed, `"stats"`)
	s.run("search query.png -n 3 --json --scan", 0, results)
	s.run("search missing.png query.png --metric emd", 1, "missing.png: no such file", "6 results")
	s.run("info", 0, "image\timage-1\t6 items")
	s.run("index photos --profile image-classic", 1, `"image-1"`, `"image-classic-1"`)
	s.run("remove photos/sub nothing", 1, "removed 1 item", `"nothing": not found`)
}

func TestIndexingAgainReadsOnlyChangesAndNeverEmptiesACollection(t *testing.T) {
	s := newShell(t)
	for seed, name := range []string{"one/a.png", "one/b.png", "one/c.png", "disk/d.png", "one-more/a.png"} {
		s.picture(name, uint64(seed))
	}
	s.check(os.Symlink("../disk", "one/drive"))
	s.run("index one one-more", 0, "indexed 5 items")
	s.picture("one/b.png", 9)
	s.check(os.Remove("one/c.png"))
	s.check(os.RemoveAll("disk"))
	s.check(os.Remove("one-more/a.png"))
	s.run("index one", 0, "indexed 1 item", "1 unchanged, 1 removed", "kept 1 item")
	s.run("index one-more", 0, "0 removed", "kept 1 item")
	s.run("info", 0, "4 items")
}

func TestOneFolderCannotReplaceAnothersItems(t *testing.T) {
	s := newShell(t)
	s.picture("one/a.png", 1)
	s.picture("two/a.png", 2)
	s.run("index one --root one", 0)
	s.run("index two --root two", 1, `"a.png" exists already`)
	s.run("index two --root one", 1, "not below the root")
	s.run("search one/a.png --json", 0, `"id":"a.png","distance":0,`)
}

func TestJSONLinesAsPeopleSaveThem(t *testing.T) {
	s := newShell(t)
	line := func(id string, x int) string {
		return fmt.Sprintf(`{"id":%q,"signature":{"points":[[%d]],"weights":[1]},"meta":{"x":%[2]d}}`, id, x)
	}
	s.write("clean.jsonl", line("a", 1)+"\n"+line("b", 2)+"\n")
	s.write("saved.jsonl", "\ufeff"+line("a", 1)+"\r\n\r\n"+line("b", 2))
	s.write("array.json", "[\n"+line("a", 1)+",\n"+line("b", 2)+"]")
	for _, name := range []string{"saved.jsonl", "array.json"} {
		if got, want := s.run("extract "+name, 0), s.run("extract clean.jsonl", 0); got != want {
			t.Errorf("%s gives %s", name, got)
		}
	}
	s.write(
		"mixed.jsonl",
		line("a", 1)+"\n{oops\n"+strings.Replace(line("wide", 1), "[[1", "[[1,1", 1)+"\n"+line("b", 2),
	)
	s.run("index mixed.jsonl", 1, "mixed.jsonl:2: ", "mixed.jsonl:3: ", "2 dimensions", "indexed 2 items")
	s.run(`search clean.jsonl --filter {"x":2} --json`, 0, `{"query":"a","results":[{"id":"b"`)
}

func TestOwnProfilesAndVectors(t *testing.T) {
	s := newShell(t)
	s.picture("a.png", 1)
	s.write("vectors.json", `{"id":"v","vectors":[[0,0],[0,2],[9,9]]}`)
	s.run(
		"extract vectors.json -k 2",
		0,
		`{"id":"v","signature":{"points":[[0,1],[9,9]],"weights":[0.6666667,0.33333334]}`,
	)

	const flags = " --profile image-classic -k 5 --weights 0,0,1,2,2,1,1"
	s.write("own.json", s.run("profile"+strings.Replace(flags, "--profile", "", 1), 0))
	s.write("a.json", s.run("extract a.png"+flags, 0, `"profile":"image-classic-1-`))
	s.run("compare a.png a.json --profile own.json", 0, "0\n")
	s.run("compare a.png a.json", 1, `"image-1"`, `"image-classic-1-`)
	s.run("index a.json", 1, "--profile")
	s.run("index a.png -c own --profile own.json", 0)
	s.run("search a.png a.json -c own", 0, "a.json: 1 result")
	s.run("extract a.png --weights 1,2", 1, "has 2 values")
}

func TestEvalScoresGroupFolders(t *testing.T) {
	s := newShell(t)
	for seed := range uint64(6) {
		scene := testmedia.Scene(seed, 120, 80)
		testmedia.Write(t, fmt.Sprintf("set/%d/a.png", seed), testmedia.PNG(scene))
		testmedia.Write(t, fmt.Sprintf("set/%d/b.png", seed), testmedia.PNG(imaging.CropCenter(scene, 110, 74)))
	}
	s.picture("set/alone/a.png", 9)
	s.run("eval set --json -k 16,32", 0, `"k":16,"items":13,"queries":12,"map":`, `"k":32`)
	s.run("eval set --metric emd", 0, "1.000  0.100  1.000")
	s.run("eval set/0", 1, "no folder with two")
}

func TestDraw(t *testing.T) {
	s := newShell(t)
	s.picture("a.png", 1)
	s.picture("b.png", 2)
	if svg := s.run("draw a.png -k 5", 0, "<svg"); strings.Count(svg, "<circle") != 5 {
		t.Errorf("got %s", svg)
	}
	s.run("draw a.png b.png -o flow.png", 0)
	data, _ := os.ReadFile("flow.png")
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width <= 2*size.Height {
		t.Errorf("%+v, %v", size, err)
	}
}

func TestARegionIsReadAsItsCropWouldBe(t *testing.T) {
	s := newShell(t)
	whole := testmedia.Scene(1, 240, 160)
	testmedia.Write(t, "whole.png", testmedia.PNG(whole))
	testmedia.Write(t, "part.png", testmedia.PNG(imaging.Crop(whole, image.Rect(120, 40, 240, 120))))
	s.write("part.json", s.run("extract whole.png --region 0.5,0.25,0.5,0.5", 0))
	if distance := s.run("compare part.json part.png", 0); distance != "0\n" {
		t.Errorf("the region is %s from the crop", distance)
	}
	s.run("index part.png whole.png", 0)
	s.run("search whole.png --region 0.5,0.25,0.5,0.5 --json", 0, `part.png","distance":0,`)
	s.run("extract whole.png --region 0.9999,0.9999,0.0001,0.0001", 0)
	for _, bad := range []string{"0.5,0,0.6,1", "0,0,1", "0,0,0,1", "NaN,0,1,1", "120,40,120,80"} {
		s.run("extract whole.png --region "+bad, 1, "fractions")
	}
	s.run("search part.json --region 0,0,1,1", 1, "needs a picture")
}
