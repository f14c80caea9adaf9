package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// holds checks every item of the only collection, each given as its ID, "=" and its field n.
func (s shell) holds(want ...string) {
	s.Helper()
	var got []string
	for line := range strings.Lines(s.run("export --json", 0)) {
		var it struct {
			ID   string
			Meta struct{ N string }
		}
		s.check(json.Unmarshal([]byte(line), &it))
		got = append(got, it.ID+"="+it.Meta.N)
	}
	if !slices.Equal(got, want) {
		s.Errorf("the collection holds\n%q, want\n%q", got, want)
	}
}

func (s shell) move(from, to string) {
	s.check(os.MkdirAll(filepath.Dir(to), 0o755))
	s.check(os.Rename(from, to))
}

// photos makes a folder of three pictures, and a table that gives each a field.
func (s shell) photos() {
	for seed, name := range []string{"a.png", "b.png", "sub/c.png"} {
		s.picture("home/photos/"+name, uint64(seed))
	}
	s.write("m.csv", "path,n\na.png,1\nb.png,2\nsub/c.png,3")
}

var identityCases = map[string]func(shell){
	"a renamed file": func(s shell) {
		s.move("home/photos/a.png", "home/photos/sub/z.png")
		s.run("index home/photos", 0, "2 unchanged, 0 removed", "1 file had moved")
		s.holds("photos/b.png=2", "photos/sub/c.png=3", "photos/sub/z.png=1")
	},
	"two files that change places": func(s shell) {
		s.move("home/photos/a.png", "spare.png")
		s.move("home/photos/b.png", "home/photos/a.png")
		s.move("spare.png", "home/photos/b.png")
		s.run("index home/photos", 0)
		s.holds("photos/a.png=2", "photos/b.png=1", "photos/sub/c.png=3")
		s.run("search home/photos/a.png --json", 0, `[{"id":"photos/a.png","distance":0,`)
	},
	"an edit beside its original": func(s shell) {
		s.move("home/photos/a.png", "home/photos/old.png")
		s.picture("home/photos/a.png", 9)
		s.run("index home/photos", 0)
		s.holds("photos/a.png=1", "photos/b.png=2", "photos/old.png=1", "photos/sub/c.png=3")
	},
	"a copy is no move": func(s shell) {
		s.picture("home/photos/copy.png", 0)
		s.picture("far/backup/b.png", 1)
		s.run("index home/photos", 0)
		s.run("index far/backup", 0)
		s.holds("backup/b.png=", "photos/a.png=1", "photos/b.png=2", "photos/copy.png=", "photos/sub/c.png=3")
	},
	"a folder that is moved, renamed and changed at once": func(s shell) {
		s.move("home/photos", "far/away/pictures")
		s.check(os.Remove("far/away/pictures/a.png"))
		s.picture("far/away/pictures/b.png", 9)
		s.run("index far/away/pictures", 0, "1 removed")
		s.holds("pictures/b.png=2", "pictures/sub/c.png=3")
		s.run("index far/away/pictures", 0, "2 unchanged")
	},
	"a folder that is moved to another drive": func(s shell) {
		s.check(os.CopyFS("far/photos", os.DirFS("home/photos")))
		s.check(os.RemoveAll("home"))
		s.run("index far/photos", 0)
		s.holds("photos/a.png=1", "photos/b.png=2", "photos/sub/c.png=3")
		s.run("remove far/photos/sub", 0, "removed 1 item")
	},
	"with and without a root": func(s shell) {
		s.run("index home/photos --root home/photos", 0)
		s.holds("a.png=1", "b.png=2", "sub/c.png=3")
		for _, named := range []string{"home/photos", "home", "home/photos/sub", "home/photos/sub/c.png"} {
			s.run("index "+named, 0, "indexed 0 items")
		}
		s.holds("a.png=1", "b.png=2", "sub/c.png=3")
	},
	"a backup that is imported and indexed": func(s shell) {
		s.run("index home/photos --root home/photos", 0)
		s.run("export -o backup.sma", 0)
		s.run("remove -c image --all", 0)
		s.run("import backup.sma", 0)
		s.move("home/photos/b.png", "home/photos/z.png")
		s.picture("home/photos/0-copy.png", 0)
		s.run("index home/photos", 0)
		s.holds("a.png=1", "photos/0-copy.png=", "photos/z.png=2", "sub/c.png=3")
		s.run("index home/photos", 0, "4 unchanged")
	},
	"a backup that is indexed after more changes": func(s shell) {
		s.run("export -o backup.sma", 0)
		s.run("remove -c image --all", 0)
		s.run("import backup.sma", 0)
		s.move("home/photos/a.png", "home/photos/z.png")
		s.move("home/photos", "pictures")
		s.run("index pictures", 0)
		s.holds("pictures/b.png=2", "pictures/sub/c.png=3", "pictures/z.png=1")
	},
	"a subfolder's last file": func(s shell) {
		s.check(os.Remove("home/photos/sub/c.png"))
		s.run("index home/photos", 0, "1 removed")
		s.holds("photos/a.png=1", "photos/b.png=2")
	},
	"an unmounted drive": func(s shell) {
		// The folder that a drive was mounted on is empty, and older than anything on the drive.
		s.move("home/photos/sub", "unplugged")
		s.check(os.Mkdir("home/photos/sub", 0o755))
		longAgo := time.Now().Add(-time.Hour)
		s.check(os.Chtimes("home/photos/sub", longAgo, longAgo))
		s.run("index home/photos", 0, "0 removed", "kept 1 item")
		s.move("home/photos", "unplugged too")
		s.check(os.Mkdir("home/photos", 0o755))
		s.run("index home/photos", 0, "0 removed", "kept 3 items")
	},
	"a second folder": func(s shell) {
		s.picture("elsewhere/a.png", 9)
		s.run("index elsewhere", 0)
		s.holds("elsewhere/a.png=", "photos/a.png=1", "photos/b.png=2", "photos/sub/c.png=3")
	},
}

// onEachStore runs a test on a store on this machine, and on a server.
func onEachStore(t *testing.T, name string, test func(shell)) {
	t.Run(name+"/local", func(t *testing.T) { test(newShell(t)) })
	t.Run(name+"/server", func(t *testing.T) {
		s := newShell(t)
		s.watched()
		test(s)
	})
}

func TestAFileKeepsOneItemAndItsFields(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(identityCases)) {
		onEachStore(t, name, func(s shell) {
			s.photos()
			s.run("index home/photos --meta m.csv", 0)
			identityCases[name](s)
		})
	}
}

func TestFoldersOfOneNameDoNotOverwriteEachOther(t *testing.T) {
	s := newShell(t)
	s.picture("x/photos/a.png", 1)
	s.picture("y/photos/a.png", 2)
	s.run("extract x/photos y/photos", 0, `{"id":"photos/a.png"`, `{"id":"photos/a~2.png"`)
	s.run("index x/photos", 0)
	s.move("x", "unplugged")
	s.run("index y/photos", 0)
	s.move("unplugged", "x")
	s.run("index y/photos x/photos", 0, "2 unchanged")
	s.holds("photos/a.png=", "photos/a~2.png=")
	whole, _ := filepath.Abs("y/photos/a.png")
	s.run("search y/photos/a.png --paths --json", 0, `[{"id":"`+whole+`","distance":0,`)

	s.write("x/data/v.json", `{"vectors":[[1]]}`)
	s.write("y/data/v.json", `{"vectors":[[2]]}`)
	s.run("index x/data y/data", 0)
	s.write("y/data/v.json", `{"vectors":[[3]]}`)
	s.run("index y/data", 0)
	s.run("info", 0, "custom\tpoints\t2 items")
}

func TestMediaThatCannotBeReadIsNamedEvenInAFolder(t *testing.T) {
	s := newShell(t)
	s.picture("photos/a.png", 1)
	testmedia.Write(t, "photos/b.jpg", []byte("\xff\xd8\xff\xe0 and no more"))
	s.run("index photos", 1, "photos/b.jpg: ", "indexed 1 item")
}
