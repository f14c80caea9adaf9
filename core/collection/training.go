package collection

import (
	"errors"

	"github.com/semblance/semblance/core/profile"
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
	const halfStage = index.StageDirections / 2
	size := index.Size{Landmarks: 256, Directions: 2 * halfStage}
	if windows >= RetrainingGrowth*RetrainingGrowth*FirstTraining {
		size = index.Size{Landmarks: 1024, Directions: 8 * halfStage}
	} else if windows >= RetrainingGrowth*FirstTraining {
		size = index.Size{Landmarks: 512, Directions: 4 * halfStage}
	}
	const signatureWordsPerHalfStage = 56
	size.Directions = min(size.Directions, halfStage*max(1, words/len(sample)/signatureWordsPerHalfStage))
	if size.Directions == halfStage {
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

// effortFor is higher where searches would otherwise cost far more than training. A video is searched with
// many windows, and unrelated clips are all about equally far apart, so only tight bounds rule them out.
func effortFor(p profile.Profile, options Options) int {
	if options.Memory == 0 && (options.ManySearches || p.Media() == profile.Video) {
		return 16
	}
	return 1
}

func (c *Collection) needsTraining(s *state) bool {
	// Training needs a second copy of the rows, which a host with little memory has room for only early on.
	if c.memory > 0 && (s.trainedAt >= RetrainingGrowth*FirstTraining || s.bytes >= c.memory*5/8) {
		return false
	}
	return s.windows >= FirstTraining && TrainingDue(c.effort*s.windows, s.trainedAt)
}

// train returns the basis that s should have.
func (c *Collection) train(s *state) (basis *index.Basis, trainedAt int, err error) {
	if !c.needsTraining(s) {
		return s.basis, s.trainedAt, nil
	}
	signatures := make([]sqfd.Prepared, 0, s.windows)
	for w := range s.livingWindows() {
		signatures = append(signatures, w.Prepared)
	}
	windows := c.effort * s.windows
	size := BasisSize(windows, signatures)
	if c.memory > 0 {
		size.Landmarks = min(size.Landmarks, 512/(1+s.shape.Dims/128))
		size.Directions = index.StageDirections
	}
	basis, err = index.Train(c.profile.Kernel, signatures, size)
	if errors.Is(err, index.ErrDegenerate) {
		return s.basis, TrainedAt(windows), nil
	}
	return basis, TrainedAt(windows), err
}
