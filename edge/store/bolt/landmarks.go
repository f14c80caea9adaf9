package bolt

import (
	"math"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

// landmarkWatch keeps copies of removed points out of a stored basis. Landmarks are means of stored
// points, and the mean of an outlier alone is the outlier. When the last item with such a point is
// removed, the basis goes in the same commit, and another is trained.
type landmarkWatch struct {
	// training is true while a basis may be being made from items that are since removed.
	training atomic.Bool
	// discarded is true from when the stored basis is deleted until the next training begins.
	discarded atomic.Bool

	// The rest belongs to whoever is committing. landmarks is nil until it is first needed.
	landmarks         map[uint64]bool
	removedInTraining []signature.Packed
	// suspects are the landmarks that equal a point of an item which this commit removes.
	suspects map[uint64]bool
}

// pointHash stands for a point. A collision only costs a needless training.
func pointHash(p signature.Packed, point int) (hash uint64) {
	for d := range p.Dims() {
		bits := math.Float32bits(p.Coordinate(point, d) + 0) // adding 0 makes −0 into 0
		hash = (hash ^ hash>>29 ^ uint64(bits)) * 0x9e3779b97f4a7c15
	}
	return hash
}

// before notes what a change is about to remove.
func (w *landmarkWatch) before(bucket *bbolt.Bucket, change collection.Change) {
	if change.Basis != nil {
		w.watch(change.Basis)
	} else if w.landmarks == nil {
		w.watch(soundValue(bucket, keyBasis))
	}
	items := bucket.Bucket(bucketItems)
	for _, number := range change.Delete {
		w.noteRemoved(items.Get(recordKey(number)))
	}
}

// watch takes the landmarks of a basis as it is stored. A missing or damaged one has none.
func (w *landmarkWatch) watch(stored []byte) {
	w.landmarks = map[uint64]bool{}
	w.suspects = map[uint64]bool{}
	const trainedAtBytes = 8
	if len(stored) < trainedAtBytes {
		return
	}
	basis, err := index.ReadBasis(stored[trainedAtBytes:], sqfd.Default())
	if err != nil {
		return
	}
	points := basis.Landmarks()
	for i := range points.Len() {
		w.landmarks[pointHash(points, i)] = true
	}
	for _, removed := range w.removedInTraining {
		w.suspect(removed)
	}
}

func (w *landmarkWatch) noteRemoved(record []byte) {
	training := w.training.Load()
	if !training {
		w.removedInTraining = nil
	}
	if !training && len(w.landmarks) == 0 {
		return
	}
	it, _, _ := signature.ReadItem(record) // it was read when the collection was opened
	for _, window := range it.Windows {
		w.suspect(window.Signature)
		if training {
			w.removedInTraining = append(w.removedInTraining, window.Signature)
		}
	}
}

func (w *landmarkWatch) suspect(removed signature.Packed) {
	for i := range removed.Len() {
		if hash := pointHash(removed, i); w.landmarks[hash] {
			w.suspects[hash] = true
		}
	}
}

// discardIfRevealing ends each commit. It deletes the basis if no item is left, or if a suspect
// is a point that no item still has.
func (w *landmarkWatch) discardIfRevealing(bucket *bbolt.Bucket) error {
	items := bucket.Bucket(bucketItems)
	// An item that was replaced with the same signature is among the newest.
	cursor := items.Cursor()
	for key, record := cursor.Last(); key != nil && len(w.suspects) > 0; key, record = cursor.Prev() {
		it, _, _ := signature.ReadItem(record)
		for _, window := range it.Windows {
			for i := range window.Signature.Len() {
				delete(w.suspects, pointHash(window.Signature, i))
			}
		}
	}
	if len(w.suspects) == 0 && items.Sequence() > 0 || bucket.Get(keyBasis) == nil {
		return nil
	}
	bucket.Tx().OnCommit(func() {
		w.watch(nil)
		w.discarded.Store(true)
	})
	return bucket.Delete(keyBasis)
}
