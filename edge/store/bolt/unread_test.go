package bolt

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
)

// afresh opens its collection again for each search, as the command does.
type afresh struct {
	store.Collection
	from *Store
}

func (a afresh) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return must(a.from.Open(ctx, "c")).Search(ctx, q)
}

func TestAOneOffSearchGivesTheSameAnswerWithoutReadingTheCollection(t *testing.T) {
	for _, kind := range []profile.Media{profile.Image, profile.Audio, profile.Custom} {
		dir, p := t.TempDir(), profile.Default(kind)
		s, m := must(Open(dir, Write)), contract.NewMaker(p, 2)
		w := contract.NewTwin(t, s, "c", p)
		w.Put(m.Items("item", collection.FirstTraining)...)
		s.Settle(t.Context())
		for i := range 5 {
			w.Put(m.Recording(fmt.Sprint("item", i), 30))
		}
		if s.Settle(t.Context()); s.Close() != nil {
			t.Fatal("not closed")
		}
		s = must(Open(dir, Read))
		t.Cleanup(func() { s.Close() })
		w.Tested = afresh{must(s.Open(t.Context(), "c")), s}
		if w.Search(collection.Query{Item: m.Recording("", 3)}); len(s.open) > 0 {
			t.Errorf("%s: the collection was read", kind)
		}
		w.SearchEveryWay(m.Item(""), "item7")
		w.SearchEveryWay(m.Recording("", 3), "item2")
		w.Export()
	}
}

func TestAOneOffSearchOfFingerprintsBuildsNoIndex(t *testing.T) {
	for _, name := range []string{"picture-marks", "sound-marks", "video-marks"} {
		file := must(os.ReadFile("../../internal/golden/testdata/2/" + name + ".sma"))
		exported := must(archive.Open(t.Context(), archive.InMemory(file)))
		items := must(exported.Page(t.Context(), 0, exported.Len()))
		dir := t.TempDir()
		s := must(Open(dir, Write))
		w := contract.NewTwin(t, s, "c", exported.Profile())
		w.Put(items...)
		if s.Close() != nil {
			t.Fatal("not closed")
		}
		s = must(Open(dir, Read))
		t.Cleanup(func() { s.Close() })
		w.Tested = afresh{must(s.Open(t.Context(), "c")), s}
		if found := w.Search(collection.Query{Item: items[1]}); found != len(items) || len(s.open) > 0 {
			t.Errorf("%s: found %d, and read %d collections", name, found, len(s.open))
		}
		w.SearchEveryWay(items[0], items[1].ID)
	}
}
