package archive

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/fields"
)

// A search first fetches leastBatch items more than are wanted, and then growth times
// as many in each round, since a round trip costs more than a few items.
const leastBatch, growth = 90, 4

// candidate is an item that has not been fetched, by its row with the least gap.
type candidate struct {
	item, row int
	gap       float32
}

func byGap(a, b candidate) int { return cmp.Compare(a.gap, b.gap) }

// search is one step, with its answer among the items fetched so far.
type search struct {
	*Archive
	ctx      context.Context
	step     collection.Step
	mayAdmit func(item int) bool
	answer   collection.Answer
}

// Search gives the answer that the whole collection would.
func (a *Archive) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return collection.Search(ctx, a, q)
}

// Nearest implements [collection.Backend].
func (a *Archive) Nearest(ctx context.Context, step collection.Step) (collection.Answer, error) {
	if a.Profile().Fingerprints() {
		return a.nearestByEvidence(ctx, step)
	}
	s := &search{Archive: a, ctx: ctx, step: step}
	for _, id := range step.Among {
		if _, err := a.Get(ctx, id); err != nil && !errors.Is(err, collection.ErrNotFound) {
			return collection.Answer{}, err
		}
	}
	// This refuses a bad query before anything is computed from it.
	if err := s.answerAgain(); err != nil || step.Among != nil {
		return s.answer, err
	}
	var err error
	s.mayAdmit, err = a.filterOnSummaries(ctx, step.Filter)
	if err != nil {
		return collection.Answer{}, err
	}
	if err := s.run(a.loop.Prepare(step.Item)); err != nil {
		return collection.Answer{}, err
	}
	return s.answer, nil
}

// filterOnSummaries returns a test that every item passes that the filter admits, and few others.
func (a *Archive) filterOnSummaries(ctx context.Context, filter collection.Filter) (func(item int) bool, error) {
	if len(filter) == 0 {
		return func(int) bool { return true }, nil
	}
	matcher, err := fields.NewMatcher(filter)
	if err != nil {
		return nil, err
	}
	summaries, err := a.need(ctx, fieldBits, 8*a.Len())
	return func(item int) bool { return matcher.MayAdmit(le.Uint64(summaries[8*item:])) }, err
}

func (s *search) answerAgain() error {
	answer, err := s.fetched.Nearest(s.ctx, s.step)
	answer.Items = s.Len()
	answer.Distances += s.answer.Distances
	s.answer = answer
	return err
}

// take fetches some items, and answers again.
func (s *search) take(wanted []candidate) error {
	if len(wanted) == 0 {
		return nil
	}
	numbers := make([]int, len(wanted))
	for i, c := range wanted {
		numbers[i] = c.item
	}
	if err := s.load(s.ctx, numbers); err != nil {
		return err
	}
	if err := s.answerAgain(); err != nil {
		return err
	}
	if s.step.SoFar != nil {
		s.step.SoFar(s.answer)
	}
	return nil
}

// limit is the distance beyond which no item can be in the answer.
func (s *search) limit() float64 {
	if len(s.answer.Results) == s.step.N {
		return s.answer.Results[s.step.N-1].Distance
	}
	return s.step.Radius
}

func (s *search) run(windows []refine.Window) error {
	if s.step.Scan {
		return s.take(s.candidates(refine.Window{}, noBound))
	}
	// With only a radius the limit never falls, so the first batch is all that the bounds leave.
	batch := min(s.step.N, s.Len()) + leastBatch
	if s.step.Candidates > 0 {
		batch = max(s.step.Candidates, s.step.N)
	}
	if s.step.N < collection.Unlimited && s.basis != nil {
		if err := s.take(s.likeliest(windows, batch)); err != nil {
			return err
		}
		if s.step.Candidates > 0 && s.limit() < math.Inf(1) {
			return nil
		}
		batch *= growth
	}
	for _, w := range windows {
		b, err := s.boundFor(w)
		if err != nil {
			return err
		}
		if err := s.exhaust(s.candidates(w, b), b, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) boundFor(w refine.Window) (bound, error) {
	if s.step.Metric == refine.EMD {
		return s.emdBound(s.ctx, w)
	}
	return s.sqfdBound(w), s.ctx.Err()
}

// likeliest returns the n items that are estimated to be nearest to any window. They bring the limit
// down sooner than those with the lowest bounds do.
func (s *search) likeliest(windows []refine.Window, n int) (best []candidate) {
	for _, w := range windows {
		if s.ctx.Err() != nil {
			break
		}
		// Each window has the same items, in the same order.
		for i, c := range s.candidates(w, s.sqfdEstimate(w)) {
			if i == len(best) {
				best = append(best, c)
			}
			best[i].gap = min(best[i].gap, c.gap)
		}
	}
	return leastGaps(best, n)
}

// leastGaps returns n candidates with the least gaps. It sorts only those that are within a sampled cut.
func leastGaps(all []candidate, n int) []candidate {
	const oneIn = 8
	var sample []candidate
	for i := 0; i < len(all); i += oneIn {
		sample = append(sample, all[i])
	}
	if n <= len(sample) {
		slices.SortFunc(sample, byGap)
		cut := sample[n-1].gap
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.gap > cut })
	}
	slices.SortFunc(all, byGap)
	return all[:min(n, len(all))]
}

func (s *search) candidates(w refine.Window, b bound) (all []candidate) {
	for item, has := range s.has {
		if has || !s.mayAdmit(item) {
			continue
		}
		c := candidate{item: item, gap: math.MaxFloat32}
		for row := s.firstRows[item]; row < s.firstRows[item+1]; row++ {
			if flags, _ := s.row(row); w.Part && flags&part != 0 {
				continue
			}
			if gap := b.gap(row); gap < c.gap {
				c.row, c.gap = row, gap
			}
		}
		all = append(all, c)
	}
	return all
}

// exhaust fetches candidates, least gap first, until the bound rules out the rest.
func (s *search) exhaust(left []candidate, b bound, batch int) error {
	ruledOut := func(c candidate) bool { return c.gap >= 0 && b.rulesOut(c, s.limit()) }
	// Most are ruled out by the first limit, and need no sorting.
	nearestOut := float32(math.Inf(1))
	left = slices.DeleteFunc(left, func(c candidate) bool {
		if c.gap < nearestOut && ruledOut(c) {
			nearestOut = c.gap
		}
		return c.gap >= nearestOut
	})
	slices.SortFunc(left, byGap)
	for {
		left = left[:sort.Search(len(left), func(i int) bool { return ruledOut(left[i]) })]
		if len(left) == 0 {
			return nil
		}
		batch = min(batch, len(left))
		if err := s.take(left[:batch]); err != nil {
			return err
		}
		left = slices.DeleteFunc(left[batch:], func(c candidate) bool { return s.has[c.item] })
		batch *= growth
	}
}
