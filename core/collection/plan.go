package collection

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Backend is a place where items lie: memory, a store's records, a file on a web host, a database
// or some shards. It supplies items and the nearest of them, and [Search] does the rest.
type Backend interface {
	Profile() profile.Profile
	Get(ctx context.Context, id string) (signature.Item, error)
	// Nearest answers one step, exactly unless the step has Candidates.
	Nearest(ctx context.Context, step Step) (Answer, error)
}

// Step asks a [Backend] for the N items within Radius that are nearest to Item, among those that
// the Filter admits. Its item is valid for the profile, and its settings need no defaults.
type Step struct {
	Item   signature.Item
	Metric refine.Metric
	N      int
	Radius float64
	Filter Filter
	Scan   bool
	Any    bool
	// Candidates, if not 0, lets a search by SQFD measure only about that many items: those that an index
	// estimates to be nearest. A back end may measure more, and must if it would otherwise give too few.
	Candidates int
	// Among, if not nil, lists the only items to rank. Any that are gone are passed over.
	Among []string
	// SoFar, if not nil, may be given the answer as it stands while the search goes on.
	SoFar func(Answer)
}

// Unlimited is the N of a step that wants every item within its radius.
const Unlimited = math.MaxInt32

// Search answers a query from a back end.
func Search(ctx context.Context, backend Backend, q Query) (Answer, error) {
	p, err := newPlan(ctx, backend, q)
	if err != nil {
		return Answer{}, err
	}
	step := p.firstStep()
	if q.SoFar != nil {
		step.SoFar = func(unfinished Answer) {
			// The end of the search reports any error.
			if answer, err := p.finish(ctx, unfinished); err == nil {
				q.SoFar(answer.Results)
			}
		}
	}
	answer, err := backend.Nearest(ctx, step)
	if err != nil {
		return Answer{}, err
	}
	return p.finish(ctx, answer)
}

// plan is how one query is answered. There is one step, or two for a query by EMD with candidates:
// the first finds the nearest by SQFD, and the second ranks those by the metric.
type plan struct {
	backend Backend
	// wanted is the query as one step.
	wanted Step
	// candidates is 0 for a plan of one step.
	candidates int
	// offset is how many of the wanted results to leave out at the end.
	offset int
	// ownID is that of the stored item that is the query, or empty.
	ownID string
}

func newPlan(ctx context.Context, backend Backend, q Query) (*plan, error) {
	if err := q.validate(backend.Profile()); err != nil {
		return nil, err
	}
	p := &plan{backend: backend}
	if !q.Item.HasContent() && q.Item.ID != "" {
		stored, err := backend.Get(ctx, q.Item.ID)
		if err != nil {
			return nil, err
		}
		p.ownID = q.Item.ID
		q.Item = stored
	}
	if err := backend.Profile().Check(q.Item); err != nil {
		return nil, err
	}
	p.wanted = Step{
		Item:   q.Item.Anonymous(),
		Metric: cmp.Or(q.Metric, refine.SQFD),
		N:      min(cmp.Or(q.N, DefaultN), Unlimited),
		Radius: math.Inf(1),
		Filter: q.Filter,
		Scan:   q.Scan,
	}
	if q.Radius != nil {
		p.wanted.Radius = *q.Radius
		p.wanted.N = min(cmp.Or(q.N, Unlimited), Unlimited)
	}
	if q.Any {
		p.wanted.N = 1
		p.wanted.Any = p.ownID == "" && q.Offset == 0 // or the one that is found might be left out
	}
	p.offset = min(q.Offset, Unlimited)
	p.wanted.N = min(p.wanted.N+p.offset, Unlimited)
	if q.Metric == refine.EMD {
		p.candidates = min(q.Candidates, Unlimited)
	} else if q.Candidates > 0 && !q.Scan {
		p.wanted.Candidates = min(q.Candidates, Unlimited)
		p.wanted.N = min(p.wanted.N, q.Candidates)
	}
	return p, nil
}

func (p *plan) firstStep() Step {
	step := p.wanted
	if p.candidates > 0 {
		step.Metric = refine.SQFD
		step.N = p.candidates
		step.Radius = math.Inf(1)
	}
	if p.ownID != "" && step.N < Unlimited {
		step.N++ // the item will find itself
	}
	return step
}

// finish turns the answer of the first step into that of the query.
func (p *plan) finish(ctx context.Context, first Answer) (Answer, error) {
	if p.ownID != "" {
		isOwn := func(r refine.Result) bool { return r.ID == p.ownID }
		others := slices.DeleteFunc(slices.Clone(first.Results), isOwn)
		first.Results = others[:min(len(others), cmp.Or(p.candidates, p.wanted.N))]
	}
	answer, err := p.rerank(ctx, first)
	answer.Results = answer.Results[min(p.offset, len(answer.Results)):]
	return answer, err
}

func (p *plan) rerank(ctx context.Context, first Answer) (Answer, error) {
	if p.candidates == 0 || len(first.Results) == 0 {
		return first, nil
	}
	second := p.wanted
	for _, r := range first.Results {
		second.Among = append(second.Among, r.ID)
	}
	ranked, err := p.backend.Nearest(ctx, second)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Results: ranked.Results, Items: first.Items, Distances: first.Distances + ranked.Distances}, nil
}
