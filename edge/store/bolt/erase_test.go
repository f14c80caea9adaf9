package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
	"go.etcd.io/bbolt"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// outlier is so far from the other items that it becomes a landmark of its own.
const outlier = 12345.678

func secretItem() signature.Item {
	it := must(signature.NewItem("secret-id", must(signature.New("", [][]float32{{outlier, outlier}}, []float32{1}))))
	it.Meta = []byte(`{"note":"secret-note"}`)
	return it
}

// secretsIn names what of the secret item is anywhere in a folder's files.
func secretsIn(dir string) (found []string) {
	secrets := map[string][]byte{
		"ID":       []byte("secret-id"),
		"metadata": []byte("secret-note"),
		"point":    binary.LittleEndian.AppendUint32(nil, math.Float32bits(outlier)),
	}
	for _, entry := range must(os.ReadDir(dir)) {
		data := must(os.ReadFile(filepath.Join(dir, entry.Name())))
		for name, secret := range secrets {
			if bytes.Contains(data, secret) {
				found = append(found, name)
			}
		}
	}
	return found
}

// withSecret returns an open store whose collection "c" has a basis, some items and the secret one.
func withSecret(t *testing.T, dir string) (*Store, store.Collection) {
	s := must(Open(dir, Write))
	c, _, err := s.Create(t.Context(), "c", profile.Default(profile.Custom))
	check(err)
	batch := collection.Batch{Put: []signature.Item{secretItem()}}
	for i := range collection.FirstTraining + 10 {
		batch.Put = append(batch.Put, item(i))
	}
	check(c.Apply(t.Context(), batch))
	s.Settle(t.Context())
	point := binary.LittleEndian.AppendUint32(nil, math.Float32bits(outlier))
	if !bytes.Contains(storedBasis(s), point) || len(secretsIn(dir)) != 3 {
		t.Fatal("the secret is not where the test expects it")
	}
	return s, c
}

func storedBasis(s *Store) (basis []byte) {
	check(s.view("c", func(bucket *bbolt.Bucket) error {
		basis = soundValue(bucket, keyBasis)
		return nil
	}))
	return basis
}

var removeSecret = collection.Batch{Delete: []string{"secret-id"}}

func TestNothingOfARemovedItemIsLeftInTheFile(t *testing.T) {
	replacement := item(-2)
	replacement.ID = "secret-id"
	for name, remove := range map[string]func(*Store, store.Collection) error{
		"removed": func(_ *Store, c store.Collection) error { return c.Apply(t.Context(), removeSecret) },
		"replaced": func(_ *Store, c store.Collection) error {
			return c.Apply(t.Context(), collection.Batch{Put: []signature.Item{replacement}})
		},
		"dropped": func(s *Store, _ store.Collection) error { return s.Drop(t.Context(), "c") },
	} {
		dir := t.TempDir()
		s, c := withSecret(t, dir)
		check(remove(s, c))
		s.Settle(t.Context())
		if name != "dropped" && storedBasis(s) == nil {
			t.Errorf("%s: no new basis was trained", name)
		}
		check(s.Close())
		if found := secretsIn(dir); len(found) > 0 && (name != "replaced" || fmt.Sprint(found) != "[ID]") {
			t.Errorf("%s: the file has its %v", name, found)
		}
		if report := must(Check(t.Context(), dir)); len(report.Damage) > 0 {
			t.Errorf("%s: %v", name, report.Damage)
		}
	}
}

func TestChangingOnlyMetadataKeepsTheBasis(t *testing.T) {
	s, c := withSecret(t, t.TempDir())
	defer s.Close()
	before, it := storedBasis(s), secretItem()
	it.Meta = nil
	s.stop() // so that a discarded basis would not be replaced
	check(c.Apply(t.Context(), collection.Batch{Put: []signature.Item{it}}))
	if !bytes.Equal(storedBasis(s), before) {
		t.Error("the basis was discarded")
	}
}

func TestABasisTrainedWhileAnItemWasRemovedIsNotKept(t *testing.T) {
	s, c := withSecret(t, t.TempDir())
	defer s.Close()
	s.stop()
	trained, records := storedBasis(s), c.(*opened).records
	records.basis.training.Store(true)
	check(c.Apply(t.Context(), removeSecret))
	check(records.Commit(collection.Change{Basis: trained}))
	if storedBasis(s) != nil {
		t.Error("a basis with the removed point was stored")
	}
}

func TestAnOpenStoreErasesWithinItsInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s, c := withSecret(t, dir)
		defer s.Close()
		check(c.Apply(t.Context(), removeSecret))
		time.Sleep(EraseInterval)
		synctest.Wait()
		if found := secretsIn(dir); len(found) > 0 {
			t.Errorf("the file has its %v", found)
		}
	})
}

func TestErasingIsFinishedAfterACrash(t *testing.T) {
	dir, crashed := t.TempDir(), t.TempDir()
	s, c := withSecret(t, dir)
	defer s.Close()
	s.stopErasing()
	s.erasing.Wait()
	before := must(os.ReadFile(s.path))
	check(c.Apply(t.Context(), removeSecret))
	s.Settle(t.Context())
	check(os.WriteFile(filepath.Join(crashed, FileName), must(os.ReadFile(s.path)), 0o600))
	check(os.WriteFile(filepath.Join(crashed, FileName+draftSuffix), before, 0o600))

	check(must(Open(crashed, Write)).Close())
	report := must(Check(t.Context(), crashed))
	if found := secretsIn(crashed); len(found) > 0 || report.Collections[0].Items != collection.FirstTraining+10 {
		t.Errorf("%+v, with the secret's %v", report, found)
	}
}

func TestAMostlyEmptyStoreShrinksAndLosesNothing(t *testing.T) {
	const n = 8000
	dir, _ := filled(t, n)
	path := filepath.Join(dir, FileName)
	check(os.Chmod(path, 0o640))
	before := must(os.Stat(path))

	s := must(Open(dir, Write))
	s.stopErasing()
	s.erasing.Wait()
	c := must(s.Open(t.Context(), "c"))
	var most collection.Batch
	for i := range n {
		if i%20 != 0 {
			most.Delete = append(most.Delete, fmt.Sprint("item-", i))
		}
	}
	check(c.Apply(t.Context(), most))
	check(s.erase())
	after := must(os.Stat(path))
	if after.Size() > before.Size()/4 || after.Mode() != before.Mode() {
		t.Errorf("%d bytes of mode %v became %d of %v", before.Size(), before.Mode(), after.Size(), after.Mode())
	}
	if _, err := Open(dir, Read); !errors.Is(err, ErrBusy) {
		t.Errorf("the new file is not locked: %v", err)
	}
	check(c.Apply(t.Context(), collection.Batch{Put: []signature.Item{item(-5)}}))
	check(s.Close())
	if report := must(Check(t.Context(), dir)); len(report.Damage) > 0 || report.Collections[0].Items != n/20+1 {
		t.Errorf("%+v", report)
	}
}

// BenchmarkErase removes one of 100,000 pictures. The first erasing of a process also checks the file's pages.
func BenchmarkErase(b *testing.B) {
	s := must(Open(b.TempDir(), Write))
	defer s.Close()
	s.stopErasing()
	s.stop()
	p := profile.Default(profile.Image)
	c, _, err := s.Create(b.Context(), "c", p)
	check(err)
	pictures := contract.NewMaker(p, 1).Items("", 1000)
	for batch := range 100 {
		for i := range pictures {
			pictures[i].ID = fmt.Sprint(1000*batch + i)
		}
		check(c.Apply(b.Context(), collection.Batch{Put: pictures}))
	}
	removed := 0
	for _, first := range []bool{true, false} {
		b.Run(fmt.Sprint("first=", first), func(b *testing.B) {
			for b.Loop() {
				s.pagesChecked = !first
				check(c.Apply(b.Context(), collection.Batch{Delete: []string{fmt.Sprint(removed)}}))
				check(s.erase())
				removed++
			}
		})
	}
}

func TestWritesAndReadsGoOnWhileTheFileIsErasedAndShrunk(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir, Write))
	s.stopErasing()
	s.erasing.Wait()
	c, _, err := s.Create(t.Context(), "c", profile.Default(profile.Custom))
	check(err)
	ctx, done := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for _, step := range []func(){func() { check(s.erase()) }, func() { must(s.count("c")) }} {
		group.Go(func() {
			for ctx.Err() == nil {
				step()
				time.Sleep(time.Millisecond)
			}
		})
	}
	const rounds, each = 15, 200
	for round := range rounds {
		var put, remove collection.Batch
		for i := range each {
			it := item(round*each + i)
			it.Meta = fmt.Appendf(nil, `{"padding":"%2000d"}`, i)
			put.Put = append(put.Put, it)
			remove.Delete = append(remove.Delete, it.ID)
		}
		remove.Delete = remove.Delete[1:]
		check(c.Apply(t.Context(), put))
		check(c.Apply(t.Context(), remove))
	}
	done()
	group.Wait()
	check(s.Close())
	if report := must(Check(t.Context(), dir)); len(report.Damage) > 0 || report.Collections[0].Items != rounds {
		t.Errorf("%+v", report)
	}
}
