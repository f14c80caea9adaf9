package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestMetaAsPeopleSaveIt(t *testing.T) {
	s := newShell(t)
	s.picture("photos/sub/é.png", 1)
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	wide, _ := utf16.String("id\tcode\tnote\r\nsub/é.png\t007\ta, b\r\n")
	for name, text := range map[string]string{
		"plain.csv": "path,code,note\nphotos/sub/é.png,007,\"a, b\"\n",
		"excel.csv": "\ufeffsep=;\r\nOur stock;;\r\n\r\nPath ;code;note;empty;\r\n" +
			".\\photos\\sub\\é.png;007;a, b;;\r\n;;;;\r\n",
		"mac.csv":          "id,code,note\rsub/é.png,007,\"a, b\"\r",
		"wide.txt":         wide,
		"photos/sub/m.csv": ",filename,note,code\n0,e\u0301.png, \"a, b\", 007",
		"flat.jsonl":       `{"path":"sub/é.png","note":"a, b","code":"007"}` + "\r\n\r\n",
		"nested.json":      `[{"id":"sub/é.png","meta":{"note":"a, b","code":"007"}}]`,
	} {
		s.write(name, text)
		s.Setenv("SEMBLANCE_DATA", t.TempDir())
		s.run("index photos --meta "+name, 0)
		s.run(`search photos --json --filter {"code":"007"}`, 0, `"meta":{"code":"007","note":"a, b"}`)
	}
	for text, want := range map[string]string{
		"name,code\na,1": "column named id or path", "id,a\nx,1\nx,2": "lines 2 and 3",
		"id,a\nx,1,2": "line 2 has more cells", "id,a\nx,\xe9": "not UTF-8", "id,a\n,1": "line 2 has no id",
		"id,a\nx,\"1\ny,2": "line 2", "id,a\n": "no rows", "id,a\nx,1": "matched no item",
	} {
		s.write("bad.csv", text)
		s.run("index photos --meta bad.csv", 1, want)
	}
}

func TestChangedFieldsArePickedUpThoughTheFileIsUnchanged(t *testing.T) {
	for _, remote := range []bool{false, true} {
		t.Run(map[bool]string{false: "local", true: "server"}[remote], func(t *testing.T) {
			s := newShell(t)
			if remote {
				s.watched()
			}
			s.picture("photos/a.png", 1)
			s.picture("photos/b.png", 2)
			s.write("m.csv", "path,shop,old\na.png,north,1\nb.png,south,1\nc.png,east,1")
			s.run(
				"index photos --meta m.csv",
				0,
				"indexed 2 items",
				`1 row of 3 matched no item; the first is line 4, for "c.png"`,
			)
			s.write("m.csv", "path,shop,old\na.png,west,\nb.png,south,1")
			s.run("index photos --meta m.csv", 0, "indexed 1 item", "1 unchanged")
			s.run("index photos --meta m.csv", 0, "2 unchanged")
			s.picture("photos/a.png", 3)
			s.run("index photos", 0, "indexed 1 item")
			s.run(
				`search photos/a.png --json --filter {"shop":"west"}`,
				0,
				`a.png","distance":0,"meta":{"shop":"west"}}]`,
			)
		})
	}
}

func TestNumbersFromCSVCanBeFilteredByRangeAndPaged(t *testing.T) {
	onEachStore(t, "prices", func(s shell) {
		s.photos()
		s.write("m.csv", "path,price,code\na.png,9.50,007\nb.png,+020,008\nsub/c.png,100,009")
		s.run("index home/photos --meta m.csv --meta-numbers price", 0)
		const search = "search home/photos/a.png --json "
		s.run(search+`--filter {"price":{"gte":10,"lt":100}}`, 0, `[{"id":"photos/b.png"`, `"008","price":20}}]`)
		page := s.run(search+`--filter {"price":{"lt":100}} --offset 1`, 0, `[{"id":"photos/b.png"`)
		if strings.Count(page, `"id"`) != 1 {
			s.Errorf("the second page is %s", page)
		}

		s.run("index home/photos --meta m.csv --meta-numbers cost", 1, `"cost"`)
		for _, cell := range []string{"1,5", "NaN", "1e999", "$3"} {
			s.write("m.csv", "path;price\na.png;"+cell)
			s.run("index home/photos --meta m.csv --meta-numbers price", 1, "line 2", "not a number")
		}
	})
}
