package durable

import (
	"context"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
)

// A Worker has one thread, and its clock stands still while it computes, so no deadline
// can end a search. Its work is counted instead, each time that it asks whether to stop.
const (
	// A pair of points costs its dimensions and 8 more, as in the API's limits. WebAssembly does about this much a second.
	workPerSecond = 8e9
	searchWork    = 20 * workPerSecond
	// pauseWork is how often a long search lets other requests in, and hears if its client has gone.
	pauseWork = workPerSecond / 2
	// distancesPerCheck is how often a search of signatures up to largeSignature points asks.
	distancesPerCheck = 32
	largeSignature    = 256
)

type pace struct {
	context.Context
	step, done, nextPause float64
}

func paced(ctx context.Context, items *collection.Collection, q collection.Query) context.Context {
	if len(q.Item.Windows) == 0 {
		stored, _ := items.Get(q.Item.ID) // the search reports a missing one
		q.Item = stored
	}
	p := &pace{Context: ctx, nextPause: pauseWork}
	for _, w := range q.Item.Windows {
		points := w.Signature.Len()
		step := float64(points * max(points, items.Profile().K) * (w.Signature.Dims() + 8))
		if points <= largeSignature {
			step *= distancesPerCheck
		}
		p.step = max(p.step, step)
	}
	if q.Metric == refine.EMD {
		p.step *= 2
	}
	return p
}

func (p *pace) Err() error {
	if p.done += p.step; p.done > searchWork {
		return context.DeadlineExceeded
	} else if p.done > p.nextPause {
		p.nextPause = p.done + pauseWork
		time.Sleep(time.Millisecond)
	}
	return p.Context.Err()
}
