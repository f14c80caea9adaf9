package refine

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

// Segments says which stretches of two recordings answer to each other, and is empty for other media.
//
// For fingerprints they are those of the evidence. For signatures there is one, from where the query
// begins in the result to where it ends. That follows from the nearest pair of windows and the query's
// length alone, so it says nothing of the rest, and it ends after a result that is shorter.
func (r Result) Segments() []fingerprint.Segment {
	switch {
	case r.Evidence != nil:
		return r.Evidence.Segments
	case r.Timed:
		return []fingerprint.Segment{r.Placing}
	}
	return nil
}

// place lays a query that ends at the given time so that one of its windows is on a stored one.
func place(query, stored Window, queryEnd float64) fingerprint.Segment {
	// An item of one untimed signature has no length, so it is taken to fill the other side's window.
	switch {
	case query.End == 0:
		return fingerprint.Segment{Start: stored.Start, End: stored.End, QueryEnd: tidy(stored.End - stored.Start)}
	case stored.End == 0:
		return fingerprint.Segment{End: tidy(query.End - query.Start), QueryStart: query.Start, QueryEnd: query.End}
	}
	offset := tidy(stored.Start - query.Start)
	return fingerprint.Segment{
		Start: max(0, offset), End: tidy(offset + queryEnd),
		QueryStart: max(0, -offset), QueryEnd: queryEnd,
	}
}

// tidy rounds a time to the microsecond, which hides the error of a sum.
func tidy(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }
