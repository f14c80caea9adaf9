package golden

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/transfer"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/store/tokens"
	"github.com/semblance/semblance/edge/wire"
)

const (
	storeFile = "semblance.db.gz"
	tokenFile = "example-token.txt"
	// samples is how many items of a collection are kept in binary and as JSON Lines.
	samples = 3
)

type folder string

func (f folder) read(name string) []byte { return must(os.ReadFile(filepath.Join(string(f), name))) }

// folders lists them oldest first.
func folders(t *testing.T) (all []folder) {
	for _, path := range must(filepath.Glob("testdata/[0-9]*")) {
		all = append(all, folder(path))
	}
	if len(all) == 0 {
		t.Fatal("there is no golden folder")
	}
	return all
}

func eachSample(t *testing.T, test func(*testing.T, folder, sampleCollection)) {
	for _, f := range folders(t) {
		for _, s := range collectionsIn(f) {
			t.Run(filepath.Base(string(f))+"/"+s.name, func(t *testing.T) {
				defer func() {
					if cause := recover(); cause != nil {
						t.Error(cause)
					}
				}()
				test(t, f, s)
			})
		}
	}
}

func (s sampleCollection) written(inBinary bool) []byte {
	var out bytes.Buffer
	for i := range samples {
		check(wire.WriteItem(&out, s.item(i), inBinary))
	}
	return out.Bytes()
}

func (s sampleCollection) firstSignature() signature.Signature {
	it := s.item(0)
	return it.Windows[0].Signature.Unpack(it.Profile)
}

// files returns the first items in each form, by the suffix of its file.
func (s sampleCollection) files() map[string][]byte {
	files := map[string][]byte{".bin": s.written(true), ".jsonl": s.written(false)}
	if s.hasSignatures() {
		files[".signature.bin"] = must(s.firstSignature().MarshalBinary())
	}
	return files
}

type searcher interface {
	Profile() profile.Profile
	Search(context.Context, collection.Query) (collection.Answer, error)
}

func inMemory(s sampleCollection) *collection.Collection {
	c := must(collection.New(s.profile(), nil))
	check(c.Apply(collection.Batch{Put: s.all()}))
	return c
}

func ask(t *testing.T, c searcher, request string) wire.Answer {
	var search wire.Search
	check(wire.Unmarshal([]byte(request), &search))
	q := must(search.Settings(c.Profile()))
	q.Item.ID = search.ID
	return wire.FromAnswer(search.ID, must(c.Search(t.Context(), q)), 0)
}

func sameResults(t *testing.T, request string, got, want []wire.Result) {
	t.Helper()
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b wire.Result) bool {
		near := math.Abs(a.Distance-b.Distance) <= 1e-9*b.Distance
		a.Distance = b.Distance
		return near && reflect.DeepEqual(a, b)
	}) {
		t.Errorf("%s gives\n%.600v\nand not\n%.600v", request, line(got), line(want))
	}
}

func line(value any) string {
	var text bytes.Buffer
	check(wire.WriteLine(&text, value))
	return text.String()
}

func answersAsBefore(t *testing.T, f folder, s sampleCollection, c searcher) {
	t.Helper()
	if got := c.Profile(); got.Name != s.profileName || !reflect.DeepEqual(got, s.profile()) {
		t.Errorf("the profile is %+v, not %s", got, s.profileName)
	}
	kept := slices.Collect(bytes.Lines(f.read(s.name + ".answers.jsonl")))
	for i, request := range s.searches {
		var want []wire.Result
		check(wire.Unmarshal(kept[i], &want))
		got := ask(t, c, request).Results
		if filepath.Base(string(f)) == "1" {
			// Results had no segments then. The later folders hold them.
			for i := range got {
				got[i].Segments = nil
			}
		}
		sameResults(t, request, got, want)
	}
}

// answersAsFresh asks for every item's neighbours, which tries every stored bound.
func answersAsFresh(t *testing.T, c searcher, fresh *collection.Collection) {
	t.Helper()
	for it := range fresh.All() {
		for _, metric := range []string{"sqfd", "emd"} {
			if metric == "emd" && c.Profile().Fingerprints() {
				continue
			}
			request := `{"id":"` + it.ID + `","n":3,"metric":"` + metric + `"}`
			if sameResults(t, request, ask(t, c, request).Results, ask(t, fresh, request).Results); t.Failed() {
				return
			}
		}
	}
}

func holds(t *testing.T, items iter.Seq2[signature.Item, error], want []signature.Item, withSource bool) {
	t.Helper()
	got := map[string]signature.Item{}
	for it, err := range items {
		got[it.ID] = must(it, err)
	}
	if len(got) != len(want) {
		t.Errorf("%d items, want %d", len(got), len(want))
	}
	for _, it := range want {
		read := got[it.ID]
		if !bytes.Equal(signature.AppendItem(nil, read), signature.AppendItem(nil, it)) ||
			withSource && read.Source != it.Source {
			t.Fatalf("%s is read as %+v", it.ID, read)
		}
	}
}

func TestOldItemsAndSignaturesAreRead(t *testing.T) {
	eachSample(t, func(t *testing.T, f folder, s sampleCollection) {
		holds(t, wire.BinaryItems(f.read(s.name+".bin")), s.all()[:samples], false)
		holds(t, wire.JSONItems(f.read(s.name+".jsonl")), s.all()[:samples], false)
		if !s.hasSignatures() {
			return
		}
		var got signature.Signature
		if check(got.UnmarshalBinary(f.read(s.name + ".signature.bin"))); !reflect.DeepEqual(got, s.firstSignature()) {
			t.Errorf("the signature is read as %v", got)
		}
	})
}

// Other programs, and older releases, read these forms too.
func TestItemsAreWrittenAsInTheNewestFolder(t *testing.T) {
	all := folders(t)
	for _, s := range sampleCollections {
		for suffix, got := range s.files() {
			if !bytes.Equal(got, all[len(all)-1].read(s.name+suffix)) {
				t.Errorf("%s%s would now be %.300q", s.name, suffix, got)
			}
		}
	}
}

func TestOldExportsAreReadAndSearched(t *testing.T) {
	eachSample(t, func(t *testing.T, f folder, s sampleCollection) {
		// An archive keeps what it has fetched, which would hide a wrong bound.
		open := func() *archive.Archive {
			return must(archive.Open(t.Context(), archive.InMemory(f.read(s.name+".sma"))))
		}
		holds(t, open().All(t.Context()), s.all(), false)
		answersAsBefore(t, f, s, reopened{open(), open})
		answersAsFresh(t, reopened{open(), open}, inMemory(s))
	})
}

func TestAnOldExportedFolderIsReadAndSearched(t *testing.T) {
	const f = folder("testdata/2")
	s := sampleCollections[0]
	whole := must(transfer.ReadFolder(filepath.Join(string(f), s.name+"-pieces")))
	opened := must(archive.Open(t.Context(), archive.InMemory(whole)))
	holds(t, opened.All(t.Context()), s.all(), false)
	answersAsBefore(t, f, s, opened)
}

type reopened struct {
	searcher
	open func() *archive.Archive
}

func (r reopened) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return r.open().Search(ctx, q)
}

func TestOldStoresOpenWholeAndAnswerTheSameAfterAWrite(t *testing.T) {
	eachSample(t, func(t *testing.T, f folder, s sampleCollection) {
		dir, ctx := t.TempDir(), t.Context()
		file := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(f.read(storeFile))))))
		check(os.WriteFile(filepath.Join(dir, bolt.FileName), file, 0o600))
		with := func(access bolt.Access, use func(store.Collection)) {
			db := must(bolt.Open(dir, access))
			defer db.Close()
			if names := must(db.Names(ctx)); len(names) != len(collectionsIn(f)) {
				t.Errorf("the collections are %v", names)
			}
			use(must(db.Open(ctx, s.name)))
		}
		fresh, added := inMemory(s), s.item(5000)
		with(bolt.Read, func(c store.Collection) {
			holds(t, c.After(ctx, "", store.Everything), s.all(), true)
			answersAsBefore(t, f, s, c)
			answersAsFresh(t, c, fresh)
			// Too few items are left to train another.
			if stats := ask(t, c, s.searches[0]).Stats; s.name == "trained" && stats.ExactDistances > stats.Items/2 {
				t.Errorf("the stored basis is not used: %+v", stats)
			}
		})
		write := collection.Batch{Put: []signature.Item{added, s.item(1)}, Delete: []string{s.item(0).ID}}
		check(fresh.Apply(write))
		with(bolt.Write, func(c store.Collection) { check(c.Apply(ctx, write)) })
		with(bolt.Write, func(c store.Collection) {
			holds(t, c.After(ctx, "", store.Everything), append(s.all()[1:], added), true)
			answersAsFresh(t, c, fresh)
			check(c.Apply(ctx, collection.Batch{Put: []signature.Item{s.item(0)}, Delete: []string{added.ID}}))
			answersAsBefore(t, f, s, c)
		})
	})
}

func TestStoredSourcesKeepTheirMeaning(t *testing.T) {
	if path := signature.DecodeSource(fileSource).Path; path != "/photos/a.jpg" {
		t.Errorf("the path is %q", path)
	}
	hashed := `{"path":"L2EuanBn","size":1,"modified":2,"content":"OWY=","origin":"MiAxIDAgMCAx"}`
	want := signature.Source{Path: "/a.jpg", Size: 1, Modified: 2, Content: "9f", Origin: "2 1 0 0 1"}
	if got := signature.DecodeSource(hashed); got != want {
		t.Errorf("a source with a hash of its content is %+v", got)
	}
	if origin := signature.DecodeSource(originSource).Origin; origin != "0a1b 2c3d" {
		t.Errorf("the origin is %q", origin)
	}
}

func TestOldTokensStillGrantTheSame(t *testing.T) {
	for _, f := range folders(t) {
		kept, hash := tokens.In(string(f)), api.Hash(string(f.read(tokenFile)))
		want := &api.Grant{ID: hash[:12], Can: []api.Right{api.Match, api.Search, api.Add, api.Monitor, api.Admin},
			Collections: []string{"image", "audio"}}
		if got, err := kept.Find(hash); err != nil || !kept.Required() || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the grant is %+v (%v)", f, got, err)
		}
		all, err := kept.List()
		if err != nil || len(all) != 1 || all[0].Name != "shop page" || all[0].Created.IsZero() {
			t.Errorf("%s: the list is %+v (%v)", f, all, err)
		}
	}
}
