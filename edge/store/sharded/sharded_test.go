package sharded_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/sharded"
	"github.com/semblance/semblance/edge/wire"
)

// local is a shard in memory.
type local struct {
	store.Memory
	away, full, failsToWrite bool
	asked                    atomic.Int64
}

func (l *local) Check(_ context.Context, b collection.Batch) error {
	_, err := l.Collection.Check(b)
	if err == nil && l.full {
		return store.ErrFull
	}
	return err
}

func (l *local) Apply(ctx context.Context, b collection.Batch) error {
	if l.failsToWrite {
		return errors.New("the object was reset")
	}
	return l.Memory.Apply(ctx, b)
}

func newShards(p profile.Profile, n int) (shards []*local) {
	for range n {
		c, _ := collection.New(p, nil)
		shards = append(shards, &local{Memory: store.Memory{Collection: c,
			Changed: func() { _ = c.Maintain(context.Background()) }}})
	}
	return shards
}

// join reaches the shards by messages.
func join(shards []*local) *sharded.Collection {
	var remotes []sharded.Shard
	for _, s := range shards {
		remotes = append(remotes, sharded.Remote{Of: s.Profile(), Count: s.Len, ReplyBytes: 1 << 20,
			Send: func(ctx context.Context, message []byte) ([]byte, error) {
				s.asked.Add(1)
				if s.away {
					return nil, errors.New("no answer")
				}
				return sharded.Answer(ctx, s, message), nil
			}})
	}
	return sharded.New(remotes...)
}

type catalog struct {
	shards map[string][]*local
	open   map[string]store.Collection
}

func newCatalog() *catalog {
	return &catalog{shards: map[string][]*local{}, open: map[string]store.Collection{}}
}

func (c *catalog) Names(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(c.open)), nil
}

func (c *catalog) Open(_ context.Context, name string) (store.Collection, error) {
	if c.open[name] == nil {
		return nil, store.NotFound(name)
	}
	return c.open[name], nil
}

func (c *catalog) Create(
	_ context.Context,
	name string,
	p profile.Profile,
	_ ...store.Layout,
) (store.Collection, bool, error) {
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	} else if existing := c.open[name]; existing != nil {
		return existing, false, store.SameProfile(name, existing.Profile(), p)
	}
	c.shards[name] = newShards(p, 4)
	c.open[name] = join(c.shards[name])
	return c.open[name], true, nil
}

func (c *catalog) Drop(ctx context.Context, name string) error {
	_, err := c.Open(ctx, name)
	delete(c.open, name)
	return err
}

func TestContract(t *testing.T) { contract.Collections(t, newCatalog()) }

// The expected values are SHA-256's first eight bytes, from sha256sum.
func TestAnIDsShardNeverChanges(t *testing.T) {
	for id, hash := range map[string]uint64{"a": 0xca978112ca1bbdca, "abc": 0xba7816bf8f01cfea} {
		for _, shards := range []int{1, 3, 4, 7, 32} {
			if got := sharded.Of(id, shards); got != int(hash%uint64(shards)) {
				t.Errorf("%q is in shard %d of %d", id, got, shards)
			}
		}
	}
}

func newTwin(t *testing.T) (*contract.Twin, *contract.Maker, []*local) {
	p, c := profile.Default(profile.Custom), newCatalog()
	return contract.NewTwin(t, c, "c", p), contract.NewMaker(p, 1), c.shards["c"]
}

func TestAnExportAsksForManyLongRecordingsAtOnce(t *testing.T) {
	p, c := profile.Default(profile.Video), newCatalog()
	w, long := contract.NewTwin(t, c, "c", p), contract.NewMaker(p, 1).Recording("", 150)
	for i := range 40 {
		long.ID = fmt.Sprint(i)
		w.Put(long)
	}
	for _, s := range c.shards["c"] {
		s.asked.Store(0)
	}
	w.Export()
	for _, s := range c.shards["c"] {
		if len(signature.AppendItem(nil, long)) < 128<<10 || s.asked.Load() > int64(1+s.Collection.Len()/7) {
			t.Errorf("%d requests for %d recordings", s.asked.Load(), s.Collection.Len())
		}
	}
}

func TestCandidatesAreThoseOfOneCollection(t *testing.T) {
	w, m, _ := newTwin(t)
	w.Put(m.Items("item", 300)...)
	for candidates := 1; candidates < 40; candidates += 3 {
		for _, it := range []signature.Item{m.Item(""), {ID: fmt.Sprint("item", candidates)}} {
			w.Search(collection.Query{Item: it, Metric: refine.EMD, Candidates: candidates})
			w.Search(collection.Query{Item: it, Metric: refine.EMD, Candidates: candidates, N: 1,
				Filter: collection.Filter{"shop": {1}}})
			w.Search(collection.Query{Item: it, Metric: refine.EMD, Candidates: candidates, Radius: new(0.3)})
		}
	}
}

func TestAMissingShardIsAnErrorAndNeverAShorterAnswer(t *testing.T) {
	w, m, shards := newTwin(t)
	w.Put(m.Items("item", 50)...)
	shards[2].away = true
	_, searching := w.Tested.Search(t.Context(), collection.Query{Item: m.Item("")})
	var paging error
	for _, paging = range w.Tested.After(t.Context(), "", 5) {
	}
	writing := w.Tested.Apply(t.Context(), collection.Batch{Put: m.Items("new", 50)})
	for _, err := range []error{searching, paging, writing} {
		if !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
	}
	shards[2].away = false
	w.Export()
}

func TestAFullShardStopsTheWholeBatchAndAFailedOneLeavesItSafeToSendAgain(t *testing.T) {
	w, m, shards := newTwin(t)
	batch := m.Items("item", 50)
	shards[3].full = true
	if err := w.Tested.Apply(t.Context(), collection.Batch{Put: batch}); !errors.Is(err, store.ErrFull) {
		t.Errorf("got %v", err)
	}
	w.Export()
	shards[3].full, shards[3].failsToWrite = false, true
	err := w.Tested.Apply(t.Context(), collection.Batch{Put: batch})
	if !errors.Is(err, store.ErrUnavailable) || shards[3].Collection.Len() != 0 {
		t.Errorf("got %v", err)
	}
	shards[3].failsToWrite = false
	w.Put(batch...)
	w.Export()
}

func TestShardsAgreeOnDimensionsAfterARestart(t *testing.T) {
	w, m, shards := newTwin(t)
	w.Put(m.Item("only"))
	flat, _ := wire.ParseItem([]byte(`{"points":[[1]],"weights":[1]}`))
	for i := range 12 {
		flat.ID, w.Tested = fmt.Sprint(i), join(shards)
		if err := w.Apply(collection.Batch{Put: []signature.Item{flat}}); !errors.Is(err, signature.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSourcesComeBackAndLargeResultsAreRefused(t *testing.T) {
	w, m, _ := newTwin(t)
	items := m.Items("item", 100)
	for i := range items {
		items[i].Source, items[i].Meta = signature.Source{Origin: "here"},
			[]byte(`{"a":"`+strings.Repeat("x", 60_000)+`"}`)
	}
	w.Put(items...)
	w.After("", 100)
	if it, err := w.Tested.Get(t.Context(), "item7"); err != nil || it.Source.Origin != "here" {
		t.Errorf("got %v, %v", it.Source, err)
	}
	_, err := w.Tested.Search(t.Context(), collection.Query{Item: items[0], N: 100})
	if !errors.Is(err, signature.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func Example() {
	ctx, shards := context.Background(), newShards(profile.Default(profile.Custom), 2)
	c := sharded.New(shards[0], shards[1])
	for _, line := range []string{`{"id":"a","points":[[1]],"weights":[1]}`, `{"id":"d","points":[[3]],"weights":[1]}`,
		`{"id":"e","points":[[9]],"weights":[1]}`} {
		it, _ := wire.ParseItem([]byte(line))
		_ = c.Apply(ctx, collection.Batch{Put: []signature.Item{it}})
	}
	answer, _ := c.Search(ctx, collection.Query{Item: signature.Item{ID: "a"}, Metric: refine.EMD})
	for _, r := range answer.Results {
		fmt.Println(r.ID, r.Distance)
	}
	// Output:
	// d 2
	// e 8
}
