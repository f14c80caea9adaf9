package main

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (s shell) contents(path string) string {
	data, err := os.ReadFile(path)
	s.check(err)
	return string(data)
}

func TestExportThenImportGivesBackTheCollectionWithNoAbsolutePath(t *testing.T) {
	s := newShell(t)
	here, _ := os.Getwd()
	for seed, name := range []string{"a.png", "sub/é.png", "sub/c.png"} {
		s.picture("photos/"+name, uint64(seed))
	}
	s.run("index photos -k 9", 0)
	s.write(
		"one.jsonl",
		strings.Replace(s.run("extract photos/a.png -k 9 --root photos", 0), `"meta":{}`, `"meta":{"tags":["x",1]}`, 1),
	)
	s.run("index one.jsonl", 0)
	s.run("export -o all.sma", 0, "4 items")
	s.run("export -o new/folder/all.sma", 0, "4 items")
	s.run("export -o all.jsonl", 0, "does not define profile")
	both := s.contents("all.sma") + s.contents("all.jsonl")
	if strings.Contains(both, here) || s.run("export", 0) != s.contents("all.sma") {
		t.Error("an export holds an absolute path, or differs from the last")
	}
	s.run("import all.jsonl --data none", 1, "its definition is needed")
	s.run("import all.sma -k 10 --data none", 1, "cannot be mixed")
	for data, arguments := range map[string]string{"first": "all.sma", "second": "all.jsonl -k 9"} {
		s.run("import "+arguments+" --data "+data, 0, "imported 4 items")
		if s.run("export --json --data "+data, 0, `"photos/sub/é.png"`) != s.contents("all.jsonl") {
			t.Errorf("%s changed the items", arguments)
		}
		s.run(`search photos/a.png --filter {"tags":1} --data `+data, 0, "1 result among 4")
	}

	s.write("all.bin", s.run("extract photos --root photos --binary", 0))
	s.run("import all.bin --data third", 0, "imported 3 items")
	s.write("cut.sma", s.contents("all.sma")[:len(s.contents("all.sma"))-9])
	s.run("import cut.sma -c cut", 1, "cut short")
	s.run("import photos/a.png -c cut", 1, "holds no items")
	s.run("export -c cut -o all.sma", 1, "not found")
	s.write("bad.jsonl", "{\n"+s.contents("all.jsonl"))
	s.run("import bad.jsonl -k 9 -c other", 1, "bad.jsonl:1", "imported 4 items")
	s.run("export", 1, "choose a --collection")
}

func TestExportHidesThePathsOfItemsThatCameAsJSON(t *testing.T) {
	s := newShell(t)
	here, _ := os.Getwd()
	s.picture("a.png", 1)
	item := s.run("extract a.png", 0)
	_, rest, _ := strings.Cut(item, `"signature"`)
	s.write("items.jsonl", item+`{"signature"`+rest+`{"id":"/products/1","signature"`+rest)
	s.run("index items.jsonl", 0)
	if strings.Contains(s.run("export --json", 0, `/a.png"`, `/items.jsonl:2"`, `"/products/1"`), here) {
		t.Error("the export holds an absolute path")
	}
}

func TestNeighboursStayInTheirFolderAndFollowTheCollection(t *testing.T) {
	s := newShell(t)
	ids := []string{"../up", "/etc/x", "<b>", "A", "a", strings.Repeat("long", 200), "neighbours"}
	var lines strings.Builder
	for i, id := range ids {
		fmt.Fprintf(&lines, `{"id":%q,"signature":{"points":[[%v]],"weights":[1]}}`+"\n", id, float64(i*i)/50)
	}
	s.write("items.jsonl", lines.String())
	s.run("import items.jsonl", 0)
	s.run("neighbours -o site/near -n 2", 0, "7 lists")
	var files map[string]string
	s.check(json.Unmarshal([]byte(s.contents("site/near/neighbours.json")), &files))
	for i, id := range ids[1:] {
		var list struct {
			ID      string
			Results []struct{ ID string }
		}
		s.check(json.Unmarshal([]byte(s.contents(filepath.Join("site/near", files[id]))), &list))
		if list.ID != id || len(list.Results) != 2 || list.Results[0].ID != ids[i] {
			t.Errorf("%.20s: %.200v", id, list)
		}
	}
	s.write("site/near/mine.json", "{}")
	s.run("remove A", 0)
	s.run("neighbours -o site/near", 0)
	inside, _ := filepath.Glob("site/near/*")
	if beside, _ := filepath.Glob("site/*"); len(inside) != 6+2 || len(beside) != 1 {
		t.Errorf("%v and %v", inside, beside)
	}
}

func TestRevealNeedsOnlyTheSignature(t *testing.T) {
	s := newShell(t)
	s.picture("a.png", 1)
	for _, name := range []string{"image", "image-copy", "image-copy-1", "image-private"} {
		s.write("a.json", s.run("extract a.png --profile "+name, 0))
		s.run("reveal a.png -o first.png --profile "+name, 0)
		s.run("reveal a.json -o second.png", 0)
		_, err := png.Decode(strings.NewReader(s.contents("first.png")))
		if err != nil || s.contents("first.png") != s.contents("second.png") {
			t.Errorf("%s: the pictures differ, or %v", name, err)
		}
	}
	s.write("private.json", s.run("extract a.png --profile image-copy --private", 0))
	s.run("reveal a.png -o stored.png --profile image-copy", 0)
	for _, from := range []string{"private.json", "a.png --profile image-copy --private"} {
		s.run("reveal -o private.png "+from, 0)
		if s.contents("private.png") == s.contents("stored.png") {
			t.Errorf("%s shows all that a stored fingerprint does", from)
		}
	}
	s.run("reveal a.png -o out.jpg", 1, "must end in .png")
}

func TestAFolderExportIsSmallFilesThatReplaceOnlyAnEarlierExports(t *testing.T) {
	s := newShell(t)
	var items strings.Builder
	for i := range 300 {
		fmt.Fprintf(&items, `{"id":"i%d","points":[[%[1]d]],"weights":[1],"meta":{"a":"%0200[1]d"}}`+"\n", i)
	}
	s.write("items.jsonl", items.String())
	s.run("import items.jsonl", 0)
	s.run("export -o site/", 0, "300 items")
	first, _ := filepath.Glob("site/*/*.bin")
	if len(first) < 5 {
		t.Fatalf("the pieces are %v", first)
	}
	s.run("import site --data copy", 0, "imported 300 items")
	if s.run("export --data copy", 0) != s.run("export", 0) {
		t.Error("the folder does not hold the collection")
	}

	const usersOwn = "site/0123456789abcdef01234567/0.bin"
	s.write(usersOwn, "not an export")
	s.run("remove i7", 0)
	s.run("export -o site", 0, "299 items")
	if _, err := os.Stat(filepath.Dir(first[0])); err == nil || s.contents(usersOwn) != "not an export" {
		t.Error("the old pieces are still there, or another file has changed")
	}
	current, _ := filepath.Glob("site/*/2.bin")
	s.write(current[0], "x"+s.contents(current[0])[1:])
	s.run("import site --data damaged", 1, "checksum")
	s.write("other/archive.json", `{"mine":true}`)
	s.run("export -o other", 1, "left alone")
	s.run("import other", 1, "format 1")
}
