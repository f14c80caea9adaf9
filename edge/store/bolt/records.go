package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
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
	db   *bbolt.DB
	name []byte
	// dropped keeps a late write out of a new collection with the same name.
	dropped atomic.Bool
}

// seal ends a value with a checksum of its key and itself.
func seal(key, value []byte) []byte {
	return binary.LittleEndian.AppendUint32(value, crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value))
}

// unseal returns nil for a value that is missing or has changed.
func unseal(key, sealed []byte) []byte {
	n := len(sealed) - 4
	if n < 0 || binary.LittleEndian.Uint32(sealed[n:]) != crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, sealed[:n]) {
		return nil
	}
	return sealed[:n]
}

func createRecords(tx *bbolt.Tx, name string, definition []byte) error {
	bucket, err := tx.Bucket(bucketCollections).CreateBucket([]byte(name))
	if err != nil {
		return err
	}
	_, itemsErr := bucket.CreateBucket(bucketItems)
	_, projectionsErr := bucket.CreateBucket(bucketProjections)
	return errors.Join(itemsErr, projectionsErr, bucket.Put(keyProfile, seal(keyProfile, definition)))
}

// Commit implements [collection.Store].
func (r *records) Commit(change collection.Change) error {
	return r.db.Update(func(tx *bbolt.Tx) (err error) {
		if r.dropped.Load() {
			return store.NotFound(string(r.name))
		}
		bucket := tx.Bucket(bucketCollections).Bucket(r.name)
		items, projections := bucket.Bucket(bucketItems), bucket.Bucket(bucketProjections)
		// Keys only rise, so a full page stays as it is.
		items.FillPercent, projections.FillPercent = 1, 1
		// The bucket's sequence counts its items, so that a lost page is noticed.
		count := items.Sequence() - uint64(len(change.Delete))
		put := func(b *bbolt.Bucket, key, value []byte) {
			if value != nil && err == nil {
				err = b.Put(key, seal(key, value))
			}
		}
		for _, record := range change.Put {
			key := binary.BigEndian.AppendUint64(nil, record.Key)
			put(items, key, record.Item)
			if put(projections, key, record.Projection); record.Item != nil {
				count++
			}
		}
		put(bucket, keyBasis, change.Basis)
		for _, number := range change.Delete {
			key := binary.BigEndian.AppendUint64(nil, number)
			err = errors.Join(err, items.Delete(key), projections.Delete(key))
		}
		return errors.Join(err, items.SetSequence(count))
	})
}

func profileIn(bucket *bbolt.Bucket) (p profile.Profile, err error) {
	definition := unseal(keyProfile, bucket.Get(keyProfile))
	if definition == nil {
		return p, fmt.Errorf("%w: its profile fails its checksum", ErrDamaged)
	} else if p, err = wire.ParseProfile(definition); err != nil {
		return p, fmt.Errorf("%w: its profile is unknown here: %s", ErrVersion, err.Error())
	}
	return p, nil
}

// restore reads a collection. A damaged basis or projection is only computed again.
func (r *records) restore(bucket *bbolt.Bucket) (*collection.Collection, error) {
	p, err := profileIn(bucket)
	if err != nil {
		return nil, err
	}
	c, err := collection.New(p, r)
	if err != nil {
		return nil, err
	}
	defer readAhead(r.db.Path())()
	items, projections := bucket.Bucket(bucketItems).Cursor(), bucket.Bucket(bucketProjections).Cursor()
	err = c.Restore(unseal(keyBasis, bucket.Get(keyBasis)), func(yield func(collection.Record, error) bool) {
		other, projection := projections.First()
		for key, value := items.First(); key != nil; key, value = items.Next() {
			record := collection.Record{Key: binary.BigEndian.Uint64(key), Item: unseal(key, value)}
			if record.Item == nil {
				yield(record, fmt.Errorf("%w: record %d fails its checksum", ErrDamaged, record.Key))
				return
			}
			for other != nil && bytes.Compare(other, key) < 0 {
				other, projection = projections.Next()
			}
			if record.Projection = unseal(key, projection); !yield(record, nil) {
				return
			}
		}
	})
	if want := items.Bucket().Sequence(); err == nil && uint64(c.Len()) != want {
		err = fmt.Errorf("%w: it has %d items of %d", ErrDamaged, c.Len(), want)
	}
	return c, err
}

// readAhead reads the file into the system's cache until it is stopped. bbolt asks for random
// access, so on its own it would fetch a cold file from the disk a page at a time.
func readAhead(path string) (stop func()) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	go func() {
		buffer := make([]byte, 1<<20)
		for err := error(nil); err == nil; {
			_, err = file.Read(buffer)
		}
	}()
	return func() { _ = file.Close() } // which also ends the reading
}
