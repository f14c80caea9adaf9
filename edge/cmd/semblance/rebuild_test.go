package main

import (
	"os"
	"strings"
	"testing"
)

const (
	tagged  = "photos/a.png=1 photos/b.png=2 photos/sub/c.png=3"
	rebuild = "rebuild home/photos --profile image-copy"
)

var rebuildCases = map[string]func(shell){
	"an unversioned name is the collection's until it is rebuilt": func(s shell) {
		s.run("export -o old.jsonl", 0)
		s.run("import old.jsonl --profile image-copy", 0)
		s.run(rebuild, 1, "its file is not known")
		s.run("index home/photos --profile image-copy", 0, "indexed 3 items")
		s.run("info", 0, "image-copy-1")
		s.run("index home/photos --profile image-copy-2", 1, "semblance rebuild")
	},
	"a missing file": func(s shell) {
		s.move("home/photos/b.png", "b.png")
		s.run(rebuild, 1, `"photos/b.png": its file`, "left as it is")
		s.run(rebuild+" --into new", 1, "new\timage-copy-2\t2 items")
		s.run("remove -c new --all", 0)
		s.run("info", 0, "image\timage-copy-1\t3 items")
		s.move("b.png", "home/photos/b.png")
	},
	"a file that cannot be read, and changes before the next run": func(s shell) {
		s.picture("home/photos/d.png", 9)
		s.run("index home/photos", 0)
		s.move("home/photos/b.png", "b.png")
		s.write("home/photos/b.png", "no picture")
		s.run(rebuild, 1, "b.png", "left as it is")
		s.run("info", 0, "image\timage-copy-1\t4 items", "image.rebuilding\timage-copy-2\t3 items")
		s.move("b.png", "home/photos/b.png")
		s.check(os.Remove("home/photos/d.png"))
		s.run("index home/photos", 0, "1 removed")
	},
	"a run that was killed once the old collection had gone": func(s shell) {
		s.run(rebuild+" --into image.rebuilding", 0)
		s.run(rebuild+" --into image.rebuilt", 0)
		s.run("remove -c image --all", 0)
	},
}

func TestRebuildKeepsIDsAndFieldsWhateverHappens(t *testing.T) {
	for name, before := range rebuildCases {
		onEachStore(t, name, func(s shell) {
			s.photos()
			s.run("index home/photos --meta m.csv --profile image-copy-1", 0)
			before(s)
			s.run(rebuild, 0)
			if got := s.run("info", 0); got != "image\timage-copy-2\t3 items\n" {
				s.Errorf("the store holds %s", got)
			}
			s.holds(strings.Fields(tagged)...)
			s.run("index home/photos --profile image-copy", 0, "3 unchanged")
		})
	}
}
