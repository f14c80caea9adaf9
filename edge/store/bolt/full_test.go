//go:build unix

package bolt

import (
	"errors"
	"syscall"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store"
)

// A limit on the size of files stands in for a full disk.
func TestAFullDiskIsAnErrorThatLosesNothing(t *testing.T) {
	const n = 100
	dir, want := filled(t, n)
	s := must(Open(dir, Write))
	c := must(s.Open(t.Context(), "c"))
	batch := collection.Batch{Delete: []string{want.Results[0].ID}}
	for i := range 5000 {
		batch.Put = append(batch.Put, item(1000+i))
	}
	var usual syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 512 << 10, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	err := c.Apply(t.Context(), batch)
	_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)
	got := must(c.Search(t.Context(), query))
	if !errors.Is(err, store.ErrFull) || got.Items != n || got.Results[0].ID != want.Results[0].ID {
		t.Fatalf("%v; %+v", err, got)
	}
	if err := errors.Join(c.Apply(t.Context(), collection.Batch{Put: batch.Put[:1]}), s.Close()); err != nil {
		t.Fatal(err)
	}
	s = must(Open(dir, Read))
	defer s.Close()
	if got := must(must(s.Open(t.Context(), "c")).Len(t.Context())); got != n+1 {
		t.Errorf("%d items", got)
	}
}
