package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// A pair of points costs its dimensions, and about this much besides.
const (
	kernelWork    = 8
	transportWork = 64
)

// heavyWork is that of a signature of about 500 points, or of a fingerprint of 20,000 marks.
const (
	heavyWork = 4e6
	markWork  = heavyWork / 20_000
)

// cost adds up the items of a request.
type cost struct {
	// valuesLimit is [Limits.Values].
	valuesLimit     int
	windows, fields int
	points          float64
	// work is that of every window's ⟨X,X⟩, and largest that of the dearest.
	work, largest float64
}

// add refuses an item that takes the request past a limit.
func (k *cost) add(it signature.Item) error {
	for _, w := range it.Windows {
		points := float64(w.Signature.Len())
		work := points * points * float64(w.Signature.Dims()+kernelWork)
		k.points += points
		k.work += work
		k.largest = max(k.largest, work)
	}
	k.largest = max(k.largest, markWork*float64(it.Fingerprint.Len()))
	k.windows += len(it.Windows)
	k.fields += len(fields.Of(it.Meta))

	mostWindows := cmp.Or(k.valuesLimit, MaxBatchWindows)
	mostFields := cmp.Or(k.valuesLimit, MaxBatchFields)
	switch {
	case k.windows > mostWindows:
		return tooLarge("the request is past the limit of %d windows", mostWindows)
	case k.fields > mostFields:
		return tooLarge("the request is past the limit of %d values of metadata", mostFields)
	case k.work > MaxWork:
		return tooLarge(
			"the request is past the limit of work: points² × (dimensions + %d), over all windows, may be %g",
			kernelWork, MaxWork)
	}
	return nil
}

func (s *server) costOfQuery(it signature.Item) (k cost, err error) {
	if mostMarks := cmp.Or(10*s.Values, MaxQueryMarks); it.Fingerprint.Len() > mostMarks {
		return k, tooLarge("the query is past the limit of %d marks; send a shorter part of the recording", mostMarks)
	}
	if len(it.Windows) > MaxQueryWindows {
		return k, tooLarge("the query is past the limit of %d windows", MaxQueryWindows)
	}
	err = k.add(it)
	return k, err
}

// costOfComparing refuses a comparison that would take too long.
func costOfComparing(a, b signature.Item, metric refine.Metric) (cost, error) {
	var costA, costB cost
	if err := costA.add(a); err != nil {
		return cost{}, err
	}
	if err := costB.add(b); err != nil {
		return cost{}, err
	}
	if max(a.Fingerprint.Len(), b.Fingerprint.Len()) > MaxCompareMarks {
		return cost{}, tooLarge(
			"the comparison is past the limit of %d marks a side; store one side and search for the other",
			MaxCompareMarks)
	}
	if len(a.Windows) == 0 || len(b.Windows) == 0 {
		return cost{largest: max(costA.largest, costB.largest)}, nil
	}
	if float64(costA.windows)*float64(costB.windows) > MaxWindowPairs {
		return cost{}, tooLarge(
			"the comparison is past the limit of %d pairs of windows; store one side and search for the other",
			MaxWindowPairs)
	}
	extra := kernelWork
	if metric == refine.EMD {
		extra = transportWork
	}
	work := costA.points * costB.points * float64(a.Windows[0].Signature.Dims()+extra)
	if work > MaxCompareWork {
		return cost{}, tooLarge(
			"the comparison is past the limit of work: a's points × b's points × (dimensions + %d) may be %g",
			extra, MaxCompareWork)
	}
	return cost{largest: max(work, costA.work, costB.work)}, nil
}

// run does a request's work within the time for a query, unless its client has gone.
func (s *server) run(c echo.Context, k cost, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), s.QueryTime)
	defer cancel()
	if k.largest > heavyWork {
		select {
		case s.heavy <- struct{}{}:
			defer func() { <-s.heavy }()
		case <-ctx.Done():
			return errOverloaded
		}
	}
	err := ctx.Err()
	if err == nil {
		err = work(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		detail := fmt.Sprintf("the query ran past the limit of %v", s.QueryTime)
		return retryLater(c, http.StatusServiceUnavailable, 60, detail)
	}
	return err
}
