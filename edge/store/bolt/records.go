package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

var (
	keyProfile        = []byte("profile")
	keyBasis          = []byte("basis")
	bucketItems       = []byte("items")
	bucketProjections = []byte("projections")
	castagnoli        = crc32.MakeTable(crc32.Castagnoli)
)

// records is one collection's bucket, as a [collection.Store].
type records struct {
	file *file
	name string
	// dropped keeps a late write out of a new collection with the same name.
	dropped atomic.Bool
	basis   landmarkWatch
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// putSealed stores a value that ends with a checksum of its key and itself. It passes over nil.
func putSealed(bucket *bbolt.Bucket, key, value []byte) error {
	if value == nil {
		return nil
	}
	return bucket.Put(key, binary.LittleEndian.AppendUint32(value, checksum(key, value)))
}

// unseal returns nil for a value that is missing or has changed.
func unseal(key, sealed []byte) []byte {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		return nil
	}
	return sealed[:end]
}

func recordKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

// collectionIn returns nil if there is no such collection.
func collectionIn(tx *bbolt.Tx, name string) *bbolt.Bucket {
	return tx.Bucket(bucketCollections).Bucket([]byte(name))
}

func createRecords(tx *bbolt.Tx, name string, definition []byte) error {
	bucket, err := tx.Bucket(bucketCollections).CreateBucket([]byte(name))
	if err != nil {
		return err
	}
	for _, inner := range [][]byte{bucketItems, bucketProjections} {
		if _, err := bucket.CreateBucket(inner); err != nil {
			return err
		}
	}
	return putSealed(bucket, keyProfile, definition)
}

// Commit implements [collection.Store].
func (r *records) Commit(change collection.Change) error {
	err := r.file.update(func(tx *bbolt.Tx) error {
		if r.dropped.Load() {
			return store.NotFound(r.name)
		}
		bucket := collectionIn(tx, r.name)
		if len(change.Delete) == 0 && change.Basis == nil {
			return writeChange(bucket, change)
		}
		r.basis.before(bucket, change)
		if err := writeChange(bucket, change); err != nil {
			return err
		}
		if err := r.basis.discardIfRevealing(bucket); err != nil {
			return err
		}
		// A basis that is replaced counts as removed, since its landmarks are no longer watched.
		return r.file.noteRemoval(tx)
	})
	if err != nil {
		r.basis.landmarks = nil // they may be those of a basis that was not stored
	}
	return err
}

func writeChange(bucket *bbolt.Bucket, change collection.Change) error {
	items, projections := bucket.Bucket(bucketItems), bucket.Bucket(bucketProjections)
	// Keys only rise, so a full page stays as it is.
	items.FillPercent, projections.FillPercent = 1, 1
	// The bucket's sequence counts its items, so that a lost page is noticed.
	count := items.Sequence()
	for _, record := range change.Put {
		key := recordKey(record.Key)
		if err := putSealed(items, key, record.Item); err != nil {
			return err
		}
		if err := putSealed(projections, key, record.Projection); err != nil {
			return err
		}
		if record.Item != nil {
			count++
		}
	}
	for _, number := range change.Delete {
		key := recordKey(number)
		if err := items.Delete(key); err != nil {
			return err
		}
		if err := projections.Delete(key); err != nil {
			return err
		}
		count--
	}
	if err := putSealed(bucket, keyBasis, change.Basis); err != nil {
		return err
	}
	return items.SetSequence(count)
}

func profileIn(bucket *bbolt.Bucket) (profile.Profile, error) {
	definition := unseal(keyProfile, bucket.Get(keyProfile))
	if definition == nil {
		return profile.Profile{}, fmt.Errorf("%w: its profile fails its checksum", ErrDamaged)
	}
	p, err := wire.ParseProfile(definition)
	if err != nil {
		return p, fmt.Errorf("%w: its profile is unknown here: %s", ErrVersion, err.Error())
	}
	return p, nil
}

// allRecords yields a collection's records in order, and ends with an error if any is damaged or missing.
func allRecords(bucket *bbolt.Bucket) iter.Seq2[collection.Record, error] {
	return func(yield func(collection.Record, error) bool) {
		items := bucket.Bucket(bucketItems).Cursor()
		projections := bucket.Bucket(bucketProjections).Cursor()
		projectionKey, projection := projections.First()
		var count uint64
		for key, value := items.First(); key != nil; key, value = items.Next() {
			record := collection.Record{Key: binary.BigEndian.Uint64(key), Item: unseal(key, value)}
			if record.Item == nil {
				yield(record, fmt.Errorf("%w: record %d fails its checksum", ErrDamaged, record.Key))
				return
			}
			for projectionKey != nil && bytes.Compare(projectionKey, key) < 0 {
				projectionKey, projection = projections.Next()
			}
			// A projection that is damaged, or is another key's, is only computed again.
			record.Projection = unseal(key, projection)
			if !yield(record, nil) {
				return
			}
			count++
		}
		if want := items.Bucket().Sequence(); count != want {
			yield(collection.Record{}, fmt.Errorf("%w: it has %d items of %d", ErrDamaged, count, want))
		}
	}
}

// restore reads a collection into memory.
func (r *records) restore(bucket *bbolt.Bucket) (*collection.Collection, error) {
	p, err := profileIn(bucket)
	if err != nil {
		return nil, err
	}
	c, err := collection.New(p, r)
	if err != nil {
		return nil, err
	}
	defer readAhead(r.file.path)()
	return c, c.Restore(unseal(keyBasis, bucket.Get(keyBasis)), allRecords(bucket))
}
