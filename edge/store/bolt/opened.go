package bolt

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store"
)

// opened is a collection that has been read into memory.
type opened struct {
	store.Memory
	records     *records
	maintaining atomic.Bool
	// applying is shared by writes, so that holding it alone waits for those in progress.
	applying sync.RWMutex
}

// Apply implements [store.Collection].
func (o *opened) Apply(ctx context.Context, b collection.Batch) error {
	o.applying.RLock()
	defer o.applying.RUnlock()
	return o.Memory.Apply(ctx, b)
}

// maintain starts a collection's maintenance, if it needs any and has none running.
func (s *Store) maintain(o *opened) {
	needed := o.NeedsMaintenance() || o.records.basis.discarded.Load()
	if !needed || s.stopping.Err() != nil {
		return
	}
	alreadyRunning := o.maintaining.Swap(true)
	if alreadyRunning {
		return
	}
	s.maintenance.Go(func() {
		err := o.maintainOnce(s.stopping)
		// The old index is a third of the heap, and would stay resident long after its last search.
		time.AfterFunc(2*time.Second, debug.FreeOSMemory)
		o.maintaining.Store(false)
		switch {
		case err == nil:
			s.maintain(o)
		case s.stopping.Err() == nil && !o.records.dropped.Load():
			slog.Warn("the index could not be saved; answers stay exact", "collection", o.records.name, "error", err)
		}
	})
}

func (o *opened) maintainOnce(ctx context.Context) error {
	basis := &o.records.basis
	// With no write in progress, each removed item is either gone from memory, or will be noted.
	o.applying.Lock()
	basis.training.Store(true)
	o.applying.Unlock()
	defer basis.training.Store(false)

	discarded := basis.discarded.Swap(false)
	if discarded {
		o.RequireTraining()
	}
	return o.Maintain(ctx)
}
