package collection

import (
	"context"
	"errors"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

const (
	// FirstTraining is the number of windows at which a basis is first trained. Below
	// it a scan takes about a millisecond.
	FirstTraining = 1024
	// RetrainingGrowth is how many times the collection grows before the next training.
	RetrainingGrowth = 8
)

// BasisSize is the size of the basis for so many windows, of which it is given some. It weighs the
// cost of training, and of projecting a query, against that of the distances that a larger basis
// saves. A projection is at most about half its signature's size.
func BasisSize(windows int, sample []sqfd.Prepared) index.Size {
	words := 0
	for _, s := range sample {
		words += wordsOf(s.Packed)
	}
	size := index.Size{Landmarks: 256, Stages: 2}
	if windows >= RetrainingGrowth*RetrainingGrowth*FirstTraining {
		size = index.Size{Landmarks: 1024, Stages: 4}
	} else if windows >= RetrainingGrowth*FirstTraining {
		size = index.Size{Landmarks: 512, Stages: 4}
	}
	if size.Stages = min(size.Stages, max(1, words/len(sample)/56)); size.Stages == 1 {
		size.Landmarks = 256
	}
	return size
}

// wordsOf counts a word for each weight, wherever it is kept.
func wordsOf(p signature.Packed) int {
	if p.OnGrid() {
		return p.Len() * ((p.Dims()+3)/4 + 1)
	}
	return len(p.Words())
}

// TrainingDue reports whether a basis that was trained for some number of windows, or 0, is outgrown.
func TrainingDue(windows, trainedAt int) bool {
	return windows >= max(FirstTraining, RetrainingGrowth*trainedAt)
}

// TrainedAt is the number of windows that a basis counts as trained for. Training again at round
// sizes makes them the same however the items arrived.
func TrainedAt(windows int) int {
	size := FirstTraining
	for TrainingDue(windows, size) {
		size *= RetrainingGrowth
	}
	return size
}

func (c *Collection) needsTraining(s *state) bool {
	return TrainingDue(s.windows, s.trainedAt) && (!c.small || s.trainedAt < smallLastTraining && s.bytes < smallTrainingBytes)
}

func (s *state) needsBuild() bool {
	dead := s.rows[0].Len() + s.rows[1].Len() - s.windows
	unsorted := s.rows[0].Unsorted() + s.rows[1].Unsorted() - s.leftUnsorted
	return dead > 64+s.windows/4 || s.basis != nil && unsorted > FirstTraining+s.windows/8
}

// NeedsMaintenance reports whether Maintain has work to do.
func (c *Collection) NeedsMaintenance() bool {
	s := c.state.Load()
	return c.needsTraining(s) || s.needsBuild() || c.small && s.deadBytes > smallDeadBytes
}

// Maintain trains a basis when the collection has grown enough, sorts new rows into
// blocks, and frees removed ones. It makes searches quicker and changes no answer.
// Searches and writes go on meanwhile, unless it came from [NewSmall]. If ctx ends, nothing is lost.
func (c *Collection) Maintain(ctx context.Context) error {
	c.maintaining.Lock()
	defer c.maintaining.Unlock()
	if !c.NeedsMaintenance() {
		return nil
	}
	w := c.borrow()
	defer c.workers.Put(w)
	before := c.state.Load()
	basis, trainedAt, err := c.train(before)
	if err != nil {
		return err
	}
	// carry appends rows to an index, with projections under the new basis.
	carry := func(to, from index.Index[*window], first int) index.Index[*window] {
		return to.Append(func(yield func(index.Row[*window]) bool) {
			for row := range from.Rows(first) {
				if basis != before.basis && ctx.Err() == nil {
					row.Projection = w.on(basis).Project(row.Ref.Prepared)
				}
				yield(row)
			}
		})
	}
	build := index.Build[*window]
	if c.small {
		// Rows that have begun to move cannot be left as they were.
		build, ctx = index.BuildInPlace, context.WithoutCancel(ctx)
	}
	var built [2]index.Index[*window]
	var leftUnsorted int
	for shelf, rows := range before.rows {
		if basis != before.basis {
			rows = carry(index.Index[*window]{}, rows, 0)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		built[shelf] = build(rows, func(w *window) bool { return w.item.livesIn(before) })
		leftUnsorted += built[shelf].Unsorted()
	}

	c.writing.Lock()
	next := *c.state.Load()
	for shelf := range built {
		next.rows[shelf] = carry(built[shelf], next.rows[shelf], before.rows[shelf].Len())
	}
	next.basis, next.trainedAt, next.leftUnsorted, next.deadBytes = basis, trainedAt, leftUnsorted, next.deadBytes-before.deadBytes
	if err = ctx.Err(); err == nil {
		c.state.Store(&next)
	}
	c.writing.Unlock()
	if err != nil || basis == before.basis {
		return err
	}
	return c.saveProjections(&next)
}

// train returns the basis that s should have.
func (c *Collection) train(s *state) (basis *index.Basis, trainedAt int, err error) {
	if !c.needsTraining(s) {
		return s.basis, s.trainedAt, nil
	}
	signatures := make([]sqfd.Prepared, 0, s.windows)
	for w := range s.living() {
		signatures = append(signatures, w.Prepared)
	}
	size := BasisSize(s.windows, signatures)
	if c.small {
		size = index.Size{Landmarks: min(size.Landmarks, smallLandmarks/(1+s.Dims/128)), Stages: min(size.Stages, 2), Narrow: true}
	}
	basis, err = index.Train(c.profile.Kernel, signatures, size)
	if errors.Is(err, index.ErrDegenerate) {
		basis, err = s.basis, nil
	}
	return basis, TrainedAt(s.windows), err
}

// RequireTraining has the next [Collection.Maintain] train a basis, if there are enough items. It is for
// a store that has discarded the one that it held.
func (c *Collection) RequireTraining() {
	c.maintaining.Lock()
	defer c.maintaining.Unlock()
	c.writing.Lock()
	defer c.writing.Unlock()
	next := *c.state.Load()
	next.trainedAt = 0
	c.state.Store(&next)
}
