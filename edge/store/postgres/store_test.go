//go:build postgres

package postgres

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
)

func TestContract(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, holders []database) {
		contract.Collections(t, d.open(t, Write))
		for _, h := range holders {
			n := h.count(
				"SELECT count(*) FROM (SELECT FROM semblance.items UNION ALL SELECT FROM semblance.windows UNION ALL SELECT FROM semblance.bounds UNION ALL SELECT FROM semblance.counts) left_over",
			)
			if n != 0 {
				t.Errorf("%d rows outlast their collections", n)
			}
		}
	})
}

func expect(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if kind != nil && !errors.Is(err, kind) || err == nil {
		t.Fatalf("got %v, want %v %q", err, kind, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func TestLongIDsAndNamesOfAnyBytes(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "c", small)
		// Random text does not compress, and these differ only past what the index holds.
		prefix := ""
		for len(prefix) < signature.MaxID-40 {
			prefix += rand.Text()
		}
		w.Put(w.Items(prefix, 150)...)
		w.Put(w.Item("a"), w.Item("B"), w.Item("0"))
		for _, id := range []string{"", prefix, prefix + "3", "a\x00", "\xff"} {
			w.After(id, 100)
			w.Get(id)
			it := w.Item("")
			it.ID = id
			_ = w.Apply(collection.Batch{Put: []signature.Item{it}}) // the twin compares any refusal
			_ = w.Apply(collection.Batch{Delete: []string{id}})
			_, err := w.c.store.Open(t.Context(), id)
			expect(t, err, collection.ErrNotFound)
		}
		w.Export()
	})
}

func TestNoPathIsKept(t *testing.T) {
	t.Parallel()
	d := newDatabase(instances[0])
	w := newTwin(t, d, "c", small)
	file, sent := w.Item("file"), w.Item("sent")
	file.Source, sent.Source = signature.Source{Path: "/etc/passwd"}, signature.Source{Origin: "a hash"}
	w.Put(file, sent)
	got := must(w.c.Get(t.Context(), "file")).Source.Encode() + must(w.c.Get(t.Context(), "sent")).Source.Encode()
	if got != sent.Source.Encode() {
		t.Errorf("the sources are %q", got)
	}
	d.exec("UPDATE semblance.items SET origin = '" + file.Source.Encode() + "'")
	if source := must(w.c.Get(t.Context(), "file")).Source; source.Path != "" {
		t.Errorf("another writer has named the file %+v", source)
	}
}

func TestStoresMigrateAtOnce(t *testing.T) {
	t.Parallel()
	d := newDatabase(instances[1])
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			s, err := Open(t.Context(), d.url(), Write)
			if err == nil {
				defer s.Close()
				_, _, err = s.Create(t.Context(), "c", small)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || d.count("SELECT count(*) FROM semblance.layout, semblance.collections") != 1 {
		t.Fatal(err)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	d := newDatabase(instances[1])
	w := newTwin(t, d, "c", small)
	d.exec("UPDATE semblance.layout SET version = 99")
	_, err := Open(t.Context(), d.url(), Write)
	expect(t, err, ErrVersion, "version 99")
	expect(t, w.c.Apply(t.Context(), collection.Batch{Put: w.Items("item", 1)}), ErrVersion)
}

func TestErrorsHoldNoPassword(t *testing.T) {
	t.Parallel()
	d := newDatabase(instances[1])
	for _, password := range []string{"hunter2", "hunter2%zz", "hunter2 x", "a/hunter2", "a#hunter2", "a?hunter2"} {
		url := strings.Replace(d.url(), d.Password, password, 1)
		_, err := Open(t.Context(), url, Read)
		for _, err := range []error{err, Shard(t.Context(), d.url(), []string{url})} {
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("with %q: %v", password, err)
			}
		}
	}
}

func TestAFullDiskChangesNothing(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, holders []database) {
		w := newTwin(t, d, "c", small)
		w.Put(w.Items("item", 30)...)
		holders[len(holders)-1].exec(
			`CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
			CREATE TRIGGER full_disk BEFORE INSERT ON semblance.bounds EXECUTE FUNCTION full_disk()`,
		)
		expect(t, w.c.Apply(t.Context(), collection.Batch{Put: w.Items("item", 60)}), store.ErrFull)
		w.Export()
		w.Search(collection.Query{Item: w.Item("")})
	})
}

// expectUnavailable tries all that needs every shard.
func (w twin) expectUnavailable(parts ...string) {
	w.Helper()
	ctx := w.Context()
	_, counting := w.c.Len(ctx)
	_, getting := w.c.Get(ctx, "absent")
	_, searching := w.c.Search(ctx, collection.Query{Item: w.Item("")})
	failures := []error{counting, getting, searching, w.c.Apply(ctx, collection.Batch{Put: w.Items("new", 30)})}
	for _, err := range w.c.Export(ctx) {
		failures = append(failures, err)
	}
	for _, err := range failures {
		expect(w.T, err, store.ErrUnavailable, parts...)
	}
}

func TestAMissingShardIsAnError(t *testing.T) {
	t.Parallel()
	last := ownInstance(t)
	d, shards := newSharded(instances[0], instances[1], last)
	w := newTwin(t, d, "c", small)
	w.Put(w.Items("item", 1200)...)
	w.settle()
	for _, shard := range shards {
		if n := shard.count("SELECT count(*) FROM semblance.items"); n < 300 {
			t.Errorf("a shard has only %d items", n)
		}
	}
	last.Crash()
	w.expectUnavailable(serverName(2))
	expect(t, w.c.store.Drop(t.Context(), "c"), store.ErrUnavailable)
	check(last.Resume())
	w.Export()
	w.Search(collection.Query{Item: w.Item("")})

	// The coordinator is pointed at a database that has the schema, and none of the rows.
	empty := newDatabase(last)
	empty.open(t, Read)
	d.exec(fmt.Sprintf("ALTER SERVER %s OPTIONS (SET dbname '%s')", serverName(2), empty.name))
	w.expectUnavailable("2 of 3 shards")
	expect(t, shard(d, shards[0], shards[1], empty), nil, "shard 2", "backup")
	expect(t, shard(d, shards[1], shards[0], shards[2]), nil, "shard 0")
	expect(t, shard(d, shards[:2]...), nil, "fixed")
	check(shard(d, shards...))
	w.Export()
}

func TestShardingRefusesWhatWouldLoseItems(t *testing.T) {
	t.Parallel()
	used, a, b := newDatabase(instances[2]), newDatabase(instances[2]), newDatabase(instances[2])
	newTwin(t, used, "c", small)
	expect(t, shard(used, a), nil, "fixed")
	expect(t, shard(a, used), nil, "no collections")
	expect(t, shard(a, a), nil, "of its own")
	expect(t, shard(a, b, b), nil, "shard 1")
	check(shard(a, b))
	_, err := Open(t.Context(), b.url(), Read)
	expect(t, err, nil, "use its coordinator")
}
