//go:build postgres

package postgres

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/semblance/semblance/internal/pgtest"
)

// instances are shared by the tests that stop none. Each test has databases of its own there.
var (
	instances [3]*pgtest.Instance
	scratch   string
	serial    atomic.Int64
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func TestMain(m *testing.M) {
	scratch = must(os.MkdirTemp("", "semblance-postgres"))
	defer os.RemoveAll(scratch)
	check(os.Chmod(scratch, 0o755)) // the instances may be another user's
	for i := range instances {
		instances[i] = startInstance()
		defer instances[i].Crash()
	}
	m.Run()
}

// startInstance leaves commits to the default that loses some, which a store must overrule.
// Its files need not reach the disk, since only processes are killed.
func startInstance() *pgtest.Instance {
	return must(pgtest.Start(filepath.Join(scratch, fmt.Sprint(serial.Add(1))), "synchronous_commit=off", "fsync=off"))
}

// ownInstance is one that the test may stop.
func ownInstance(t *testing.T) *pgtest.Instance {
	in := startInstance()
	t.Cleanup(in.Crash)
	return in
}

type database struct {
	*pgtest.Instance
	name string
}

func newDatabase(in *pgtest.Instance) database {
	d := database{in, fmt.Sprint("test", serial.Add(1))}
	check(in.Exec("postgres", "CREATE DATABASE "+d.name))
	return d
}

func (d database) url() string     { return d.URL(d.name) }
func (d database) exec(sql string) { check(d.Exec(d.name, sql)) }

func (d database) count(sql string) (n int) {
	check(d.Scan(d.name, sql, &n))
	return n
}

func (d database) open(t *testing.T, access Access) *Store {
	s := must(Open(t.Context(), d.url(), access))
	t.Cleanup(func() { check(s.Close()) })
	return s
}

// newSharded returns a coordinator on the first instance, and a shard on each.
func newSharded(on ...*pgtest.Instance) (coordinator database, shards []database) {
	for _, in := range on {
		shards = append(shards, newDatabase(in))
	}
	coordinator = newDatabase(on[0])
	check(shard(coordinator, shards...))
	return coordinator, shards
}

func shard(coordinator database, shards ...database) error {
	var urls []string
	for _, d := range shards {
		urls = append(urls, d.url())
	}
	return Shard(context.Background(), coordinator.url(), urls)
}

// onOneAndThree runs a test on one database, and on one that is sharded over three instances.
// The rows are in the holders.
func onOneAndThree(t *testing.T, test func(t *testing.T, d database, holders []database)) {
	t.Parallel()
	t.Run("one", func(t *testing.T) {
		t.Parallel()
		d := newDatabase(instances[0])
		test(t, d, []database{d})
	})
	t.Run("three", func(t *testing.T) {
		t.Parallel()
		d, shards := newSharded(instances[:]...)
		test(t, d, shards)
	})
}
