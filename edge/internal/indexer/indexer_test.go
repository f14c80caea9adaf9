package indexer

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

// fixture has indexed a folder of four pictures.
type fixture struct {
	*testing.T
	db    *location.Database
	items store.Collection
}

func newFixture(t *testing.T, remote bool) *fixture {
	t.Chdir(t.TempDir())
	f := &fixture{T: t}
	var err error
	f.db, err = location.Location{Kind: location.Folder, Address: t.TempDir()}.Open(t.Context(), bolt.Write)
	f.check(err)
	t.Cleanup(func() { f.check(f.db.Close()) })
	f.db.Remote = remote
	f.pictures(0, "a", "b", "c", "d")
	f.index("photos")
	f.items, err = f.db.Open(t.Context(), "image")
	f.check(err)
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) pictures(firstSeed int, names ...string) {
	for i, name := range names {
		testmedia.Write(f, "photos/"+name+".png", testmedia.PNG(testmedia.Scene(uint64(firstSeed+i), 60, 40)))
	}
}

func (f *fixture) index(path string) Summary {
	f.Helper()
	c := &console.Console{Messages: io.Discard}
	summary, err := Job{Paths: []string{path}}.Run(f.Context(), c, f.db)
	f.check(err)
	if failures := c.Failures(); failures != nil {
		f.Error(failures)
	}
	return summary
}

// holds checks each item's ID and metadata.
func (f *fixture) holds(want string) {
	f.Helper()
	var got []string
	for it, err := range f.items.List(f.Context()) {
		f.check(err)
		got = append(got, it.ID+string(it.Meta))
	}
	if !slices.Equal(got, strings.Fields(want)) {
		f.Errorf("got %q, want %q", got, want)
	}
}

func (f *fixture) renameMachine() {
	hostname = func() (string, error) { return "another name", nil }
	f.Cleanup(func() { hostname = os.Hostname })
}

func TestAChangedHostnameDoesNotStopRemovals(t *testing.T) {
	t.Run("the same folder", func(t *testing.T) {
		f := newFixture(t, true)
		f.renameMachine()
		f.check(os.Remove("photos/a.png"))
		f.check(os.Remove("photos/b.png"))
		f.pictures(9, "c")
		f.index("photos")
		f.holds("photos/c.png photos/d.png")
	})
	t.Run("a fresh checkout", func(t *testing.T) {
		f := newFixture(t, true)
		f.renameMachine()
		f.check(os.Rename("photos", "old"))
		f.pictures(0, "a", "b", "c")
		f.index("photos")
		f.holds("photos/a.png photos/b.png photos/c.png")
	})
}

func TestAnotherMachineWithTheSamePathRemovesNothing(t *testing.T) {
	f := newFixture(t, true)
	f.renameMachine()
	f.check(os.Rename("photos", "old"))
	f.pictures(0, "a")
	f.pictures(9, "z")
	f.index("photos")
	f.index("photos")
	f.holds("photos/a.png photos/b.png photos/c.png photos/d.png photos/z.png")
}

// storeInFirstForm rewrites the items as the first release stored them, each with a field.
func (f *fixture) storeInFirstForm() {
	var batch collection.Batch
	for it, err := range f.items.After(f.Context(), "", store.Everything) {
		f.check(err)
		batch.Delete = append(batch.Delete, it.ID)
		path, _ := filepath.Abs(it.ID)
		it.Meta = []byte(`{"n":"` + filepath.Base(path)[:1] + `"}`)
		if f.db.Remote {
			name, _ := hostname()
			it.Source = signature.Source{Origin: placeOf(name, path) + " " + readTrace(it.Source).stamp}
		} else {
			it.ID = path
			it.Source = signature.Source{Path: path, Size: it.Source.Size, Modified: it.Source.Modified}
		}
		batch.Put = append(batch.Put, it)
	}
	f.check(f.items.Apply(f.Context(), batch))
}

func TestItemsOfTheFirstReleaseAreNotDoubledAndKeepTheirFields(t *testing.T) {
	for name, remote := range map[string]bool{"local": false, "remote": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, remote)
			f.storeInFirstForm()
			f.check(os.Rename("photos/a.png", "photos/z.png"))
			f.check(os.Remove("photos/b.png"))
			f.pictures(9, "c")
			f.index("photos")
			f.holds(`photos/c.png{"n":"c"} photos/d.png{"n":"d"} photos/z.png{"n":"a"}`)
			if again := f.index("photos"); again != (Summary{Unchanged: 3}) {
				t.Errorf("a second run did %+v", again)
			}

			f.storeInFirstForm()
			f.check(os.Rename("photos", "moved"))
			f.index("moved")
			f.holds(`moved/c.png{"n":"c"} moved/d.png{"n":"d"} moved/z.png{"n":"z"}`)
		})
	}
}

func TestAFileThatWasIndexedUnderTwoIDsEndsWithOne(t *testing.T) {
	f := newFixture(t, false)
	relative, err := f.items.Get(t.Context(), "photos/a.png")
	f.check(err)
	relative.Meta = []byte(`{"n":"a"}`)
	f.storeInFirstForm()
	f.check(f.items.Apply(t.Context(), collection.Batch{Put: []signature.Item{relative}}))
	f.index("photos")
	f.holds(`photos/a.png{"n":"a"} photos/b.png{"n":"b"} photos/c.png{"n":"c"} photos/d.png{"n":"d"}`)
}

func TestAFileOnADriveThatIsAwayIsNotTakenForDeleted(t *testing.T) {
	f := newFixture(t, false)
	m := newMachine(false)
	path, _ := filepath.Abs("photos/drive/gone.png")
	f.check(os.Mkdir("photos/drive", 0o755))
	testmedia.Write(f, "photos/drive/not-mounted.txt", []byte("a note beneath the drive"))
	if m.mayBeUnmounted(path, trace{seen: 1, drive: m.driveOf(path)}) {
		t.Error("a file on this drive is kept")
	}
	if !m.mayBeUnmounted(path, trace{seen: 1, drive: depthOf(filepath.Dir(path))}) {
		t.Error("a file on a drive of its own is removed")
	}
}

// Servers keep these, so their meaning may not change.
func TestStoredOriginsKeepTheirMeaning(t *testing.T) {
	for origin, want := range map[string]trace{
		"0a1b 2c3d": {place: "0a1b", stamp: "2c3d"},
		"2 10 1 a 2 b c 2c3d 400 9f": {
			seen: 16, drive: 1, folder: 10, depth: 2, host: 11, base: 12, stamp: "2c3d", size: 1024, content: "9f",
		},
	} {
		if got := readTrace(signature.Source{Origin: origin}); got != want {
			t.Errorf("%q is read as %+v", origin, got)
		}
	}
}
