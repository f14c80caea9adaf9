package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func item(i int) signature.Item {
	r := rand.New(rand.NewPCG(uint64(i), 0))
	s := must(signature.New("", [][]float32{{r.Float32(), r.Float32()}, {r.Float32(), r.Float32()}}, []float32{1, 2}))
	it := must(signature.NewItem(fmt.Sprint("item-", i), s))
	it.Source = signature.Source{Origin: "there"}
	it.Meta = fmt.Appendf(nil, `{"odd":%d}`, i%2)
	return it
}

// filled returns the folder of a closed store with n items, and a query's answer there.
func filled(t *testing.T, n int) (dir string, answer collection.Answer) {
	dir = t.TempDir()
	s := must(Open(dir, Write))
	c, _, err := s.Create(t.Context(), "c", profile.Default(profile.Custom))
	var batch collection.Batch
	for i := range n + 1 {
		batch.Put = append(batch.Put, item(i))
	}
	err = errors.Join(err, c.Apply(t.Context(), batch),
		c.Apply(t.Context(), collection.Batch{Put: batch.Put[1:3], Delete: []string{"item-0"}}))
	s.Settle(t.Context())
	answer = must(c.Search(t.Context(), query))
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	return dir, answer
}

var query = collection.Query{Item: item(-1), Filter: collection.Filter{"odd": {1}}}

func TestItemsAndTheirIndexSurviveARestart(t *testing.T) {
	const n = 2 * collection.FirstTraining
	dir, want := filled(t, n)
	s := must(Open(dir, Read))
	defer s.Close()
	c := must(s.Open(t.Context(), "c"))
	got, first := must(c.Search(t.Context(), query)), item(1)
	if !reflect.DeepEqual(got.Results, want.Results) || got.Items != n ||
		!reflect.DeepEqual(must(c.Get(t.Context(), "item-1")), first) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got.Distances > n/8 {
		t.Errorf("%d distances: the basis was not restored", got.Distances)
	}
}

func openCollection(t *testing.T, dir string) error {
	s, err := Open(dir, Write)
	if err != nil {
		return err
	}
	defer s.Close()
	_, err = store.DescribeAll(t.Context(), s)
	return err
}

func TestDamagedOrNewerStoresAreRefusedAndLeftUntouched(t *testing.T) {
	dir, _ := filled(t, 500)
	path := filepath.Join(dir, FileName)
	good := must(os.ReadFile(path))
	db := must(bbolt.Open(path, 0o600, nil))
	err := errors.Join(db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(bucketMeta).Put(keyFormat, []byte("2")) }),
		db.Close())
	if err != nil {
		t.Fatal(err)
	}
	page := bytes.Index(good, []byte("item-250")) / pageSize * pageSize
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"newer":          {must(os.ReadFile(path)), ErrVersion},
		"a changed byte": {bytes.ReplaceAll(good, []byte("item-250"), []byte("item-25x")), ErrDamaged},
		"a lost page": {append(append(bytes.Clone(good[:page]), make([]byte, pageSize)...), good[page+pageSize:]...),
			ErrDamaged},
		"cut off":        {good[:3*pageSize], ErrDamaged},
		"empty":          {[]byte{}, ErrDamaged},
		"something else": {bytes.Repeat([]byte("text "), 20_000), ErrDamaged},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, FileName)
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := openCollection(t, dir); !errors.Is(err, c.want) || !bytes.Equal(must(os.ReadFile(path)), c.data) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASecondWriterIsToldAtOnce(t *testing.T) {
	dir := t.TempDir()
	defer must(Open(dir, Write)).Close()
	if _, err := Open(dir, Read); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestALateWriteCannotReachACollectionOfTheSameName(t *testing.T) {
	s, p := must(Open(t.TempDir(), Write)), profile.Default(profile.Custom)
	defer s.Close()
	old, _, err := s.Create(t.Context(), "c", p)
	err = errors.Join(err, s.Drop(t.Context(), "c"))
	if _, created, createErr := s.Create(t.Context(), "c", p); err != nil || createErr != nil || !created {
		t.Fatal(err, createErr)
	}
	err = old.Apply(t.Context(), collection.Batch{Put: []signature.Item{item(1)}})
	if !errors.Is(err, collection.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
