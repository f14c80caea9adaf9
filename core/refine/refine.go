// Package refine turns candidates into the exact answer of a search. Every form of
// collection feeds this one loop, which tells it in return how far it needs to look.
//
// SQFD candidates are measured in float32, which gives each a range. Only those whose
// range still reaches the answer at the end are computed again in float64, so the
// answer does not depend on the order of the candidates or on the hardware.
package refine

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// Metric names a distance between signatures.
type Metric string

// The metrics.
const (
	SQFD Metric = "sqfd"
	EMD  Metric = "emd"
)

// Validate reports a name that is no metric.
func (m Metric) Validate() error {
	if m != SQFD && m != EMD {
		return signature.Invalid("metric", "is %q; it must be sqfd or emd", string(m))
	}
	return nil
}

// ValidateFor is Validate for the items of a profile. Fingerprints take only the default metric,
// and are then compared by their evidence.
func (m Metric) ValidateFor(p profile.Profile) error {
	if m == EMD && p.Fingerprints() {
		return signature.Invalid("metric", "cannot be emd with profile %q, whose items have no signatures", p.Name)
	}
	return m.Validate()
}

// Window is a window of an item, ready to be compared.
type Window struct {
	sqfd.Prepared
	// Start and End are in seconds. Both are 0 if the item is not a recording in windows.
	Start, End float64
	// Number is the window's place in its item.
	Number int32
	Part   bool
}

// Candidate is one window of a stored item.
type Candidate struct {
	ID   string
	Meta []byte
	// Timed says that the item is a recording in windows.
	Timed bool
	*Window
}

// Result is an item and its distance from the query.
type Result struct {
	ID       string
	Meta     []byte
	Distance float64
	// Start and QueryStart place the nearest pair of windows, if either side is Timed.
	Start, QueryStart float64
	Timed             bool
	// Placing is then where that pair puts the whole query. See [Result.Segments].
	Placing fingerprint.Segment
	// Window and QueryWindow are the numbers of that pair.
	Window, QueryWindow int32
	// Evidence is what two fingerprints have in common. It is nil for signatures.
	Evidence *fingerprint.Evidence
}

// pair is a candidate that may be in the answer.
type pair struct {
	Candidate
	query int
	low   float64
}

// Loop is one search at a time, and is not safe for concurrent use.
type Loop struct {
	quadratic *sqfd.Workspace
	transport *emd.Solver

	metric  Metric
	query   []Window
	timed   bool
	current int
	radius  float64
	best    ceiling
	pairs   []pair
	// SolvesAll has every EMD solved, even one that a bound rules out. Start clears it.
	SolvesAll bool

	// Distances counts the distances computed since Start, in any precision.
	Distances int
}

// NewLoop returns a loop for the distances of a profile.
func NewLoop(p profile.Profile) (*Loop, error) {
	quadratic, err := sqfd.NewWorkspace(p.Kernel)
	if err != nil {
		return nil, err
	}
	transport, err := emd.NewSolver(p.EMDGround)
	return &Loop{quadratic: quadratic, transport: transport}, err
}

// Prepare readies the windows of a valid item.
func (l *Loop) Prepare(it signature.Item) []Window {
	windows := make([]Window, len(it.Windows))
	for i, w := range it.Windows {
		windows[i] = Window{l.quadratic.Prepare(w.Signature), w.Start, w.End, int32(i), w.Part}
	}
	return windows
}

// Start begins a search for the n nearest items within radius of a query, which is
// a recording in windows if timed. The radius may be infinite.
func (l *Loop) Start(query []Window, timed bool, metric Metric, n int, radius float64) {
	l.metric = metric
	l.query = query
	l.timed = timed
	l.radius = radius
	l.SolvesAll = false
	l.Distances = 0
	clear(l.pairs)
	l.pairs = l.pairs[:0]
	l.best.reset(n)
	l.Turn(0)
}

// Turn makes window i of the query the one that candidates are compared with.
func (l *Loop) Turn(i int) {
	l.current = i
	if l.metric == EMD {
		l.transport.SetQuery(l.query[i].Packed)
	} else {
		l.quadratic.SetQuery(l.query[i].Prepared)
	}
}

// Limit is the distance beyond which no candidate can be in the answer.
func (l *Loop) Limit() float64 { return min(l.radius, l.best.value()) }

// LimitFor is the distance beyond which no further window of one item can change the answer.
func (l *Loop) LimitFor(id string) float64 { return min(l.Limit(), l.best.of(id)) }

// Offer measures a candidate against the current window of the query.
func (l *Loop) Offer(c Candidate) {
	if c.Part && l.query[l.current].Part {
		return
	}
	if l.metric == SQFD {
		l.OfferProduct(c, l.quadratic.Product(c.Packed))
		return
	}
	// A pair that cannot beat its own item's best is as useless as one beyond the limit.
	// Most items have one pair, and reading their IDs would cost a wait for memory.
	limit := l.Limit()
	if l.SolvesAll {
		limit = math.Inf(1)
	} else if c.Number > 0 || l.current > 0 {
		limit = l.LimitFor(c.ID)
	}
	if d, solved := l.transport.Within(c.Packed, limit); solved {
		l.keep(c, d, d)
	}
}

// OfferProduct is Offer, by SQFD, with a float32 ⟨query, c⟩ from elsewhere.
func (l *Loop) OfferProduct(c Candidate, product float32) {
	if !c.Part || !l.query[l.current].Part {
		low, high := l.quadratic.Range(c.Prepared, product)
		l.keep(c, low, high)
	}
}

func (l *Loop) keep(c Candidate, low, high float64) {
	l.Distances++
	if low > l.Limit() || low > l.best.of(c.ID) {
		return
	}
	l.best.lower(c.ID, high)
	if len(l.pairs) == cap(l.pairs) {
		l.prune()
		l.pairs = slices.Grow(l.pairs, len(l.pairs)+1)
	}
	l.pairs = append(l.pairs, pair{c, l.current, low})
}

func (l *Loop) prune() {
	limit := l.Limit()
	l.pairs = slices.DeleteFunc(l.pairs, func(p pair) bool { return p.low > limit || p.low > l.best.of(p.ID) })
}

// Results ends the search. They are in order of distance, and ties go by ID.
func (l *Loop) Results() []Result { return Merge(l.Finalists(), l.best.n) }

// Finalists is Results before [Merge]. It holds every tie for the last place, so a caller may
// offer candidates under keys of its own, and look up the IDs of these alone.
func (l *Loop) Finalists() []Result {
	l.prune()
	results := make([]Result, 0, len(l.pairs))
	for _, p := range l.pairs {
		distance := p.low
		if l.metric == SQFD {
			if p.query != l.current {
				l.Turn(p.query)
			}
			distance = l.quadratic.Exact(p.Prepared)
		}
		if distance <= l.radius {
			query := l.query[p.query]
			results = append(results, Result{
				ID: p.ID, Meta: bytes.Clone(p.Meta), Distance: distance,
				Start: p.Start, QueryStart: query.Start, Timed: p.Timed || l.timed,
				Placing: place(query, *p.Window, l.query[len(l.query)-1].End),
				Window:  p.Number, QueryWindow: query.Number,
			})
		}
	}
	return results
}

// Merge sorts results, keeps each item's best, and returns the first n.
func Merge(results []Result, n int) []Result {
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(
			cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.QueryStart, b.QueryStart), cmp.Compare(a.Start, b.Start),
			cmp.Compare(a.QueryWindow, b.QueryWindow), cmp.Compare(a.Window, b.Window),
		)
	})
	seen := make(map[string]bool, len(results))
	results = slices.DeleteFunc(results, func(r Result) bool {
		repeated := seen[r.ID]
		seen[r.ID] = true
		return repeated
	})
	return results[:min(n, len(results))]
}
