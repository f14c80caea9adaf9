package collection

import (
	"context"
	"fmt"
)

// Options fit a collection to its host. None of them changes an answer.
type Options struct {
	// Store takes every change before it has effect. Without one, the collection is only in memory.
	Store Store
	// Memory, if not 0, is the [Collection.Footprint] that the host can just hold. The collection then
	// keeps a smaller index, frees removed items sooner, and sorts its index where it lies, so
	// that other calls wait for [Collection.Maintain].
	Memory int
	Budget Budget
	// ManySearches says that there will be about as many searches as items. A larger index, which takes
	// longer to make, is then worth having.
	ManySearches bool
}

// Budget limits each step of a search by the work that it does, for a host whose clock stands
// still while it computes. Comparing two points is as much work as they have dimensions, and 8 more.
type Budget struct {
	// Most, if not 0, is the work after which a search gives up with [ErrBudget].
	Most float64
	// Pause, if not nil, is called each time that a search has done PauseEvery more.
	Pause      func()
	PauseEvery float64
}

// ErrBudget is the error for a search that has used up its [Budget].
var ErrBudget = fmt.Errorf("the search needs more work than is allowed: %w", context.DeadlineExceeded)

// checkEvery is the work between two looks at the context: some tens of microseconds.
const checkEvery = 2e6

// meter counts the work of one search, and knows when it must stop.
type meter struct {
	ctx                   context.Context
	budget                Budget
	spent                 float64
	lastCheck, lastPaused float64
	// err is why the search must stop, or nil.
	err error
}

func newMeter(ctx context.Context, budget Budget) meter {
	return meter{ctx: ctx, budget: budget, err: ctx.Err()}
}

func (m *meter) spend(work float64) {
	m.spent += work
	if m.err != nil || m.spent-m.lastCheck < checkEvery {
		return
	}
	m.lastCheck = m.spent
	if m.budget.Most > 0 && m.spent > m.budget.Most {
		m.err = ErrBudget
		return
	}
	if m.budget.Pause != nil && m.spent-m.lastPaused > m.budget.PauseEvery {
		m.lastPaused = m.spent
		m.budget.Pause()
	}
	m.err = m.ctx.Err()
}
