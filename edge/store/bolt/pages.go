package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"

	"go.etcd.io/bbolt"
)

// longestRecord is far above that of any item, so a longer one has a damaged length.
const longestRecord = 1 << 30

// readableRecords yields copies of a bucket's keys and values, and goes on past pages that cannot be read.
func readableRecords(items *bbolt.Bucket) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := items.Cursor()
		key, value, ok := tryMove(cursor.First)
		// next is the lowest number that has not been passed.
		var next uint64
		// A damaged key is out of order, and so may be met again after a jump.
		damagedKeys := map[string]bool{}
		for {
			if !ok {
				next, key, value = firstReadable(cursor, next)
			}
			if key == nil {
				return
			}
			isSound := unseal(key, value) != nil
			isNew := isSound && binary.BigEndian.Uint64(key) >= next || !isSound && !damagedKeys[string(key)]
			if isNew && !yield(key, value) {
				return
			}
			switch {
			case !isSound:
				damagedKeys[string(key)] = true
				next++
			case isNew:
				next = binary.BigEndian.Uint64(key) + 1
			}
			key, value, ok = tryMove(cursor.Next)
		}
	}
}

// tryMove moves a cursor, and copies what it finds while a fault can still be caught.
func tryMove(move func() (key, value []byte)) (key, value []byte, ok bool) {
	err := guard(func() error {
		key, value = move()
		if len(key) > bbolt.MaxKeySize || len(value) > longestRecord {
			return ErrDamaged
		}
		key, value = bytes.Clone(key), bytes.Clone(value)
		return nil
	})
	return key, value, err == nil
}

// firstReadable seeks the lowest number, from a given one on, that is not on a damaged page. Its
// steps grow, since the damage may go on to the last page. The key is nil if there is none.
func firstReadable(cursor *bbolt.Cursor, from uint64) (number uint64, key, value []byte) {
	const highest = 1 << 62
	var step uint64
	for number = from; number < highest; number += step {
		key, value, ok := tryMove(func() ([]byte, []byte) { return cursor.Seek(recordKey(number)) })
		if ok && step <= 1 {
			return number, key, value
		}
		if ok {
			// The step may have passed over items, so its length is tried again in short ones.
			number -= step
			from = number
		}
		step = 1 + (number-from)/256
	}
	return number, nil, nil
}

// checkPages reports whether every page is either in use or free, and every key can be found.
func (f *file) checkPages() error {
	f.writing.Lock()
	defer f.writing.Unlock()
	return f.read(func(tx *bbolt.Tx) error {
		// bbolt's own check runs where a fault cannot be caught, so every key is tried here first.
		if err := tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error { return findEachKey(bucket) }); err != nil {
			return err
		}
		var first error
		for problem := range tx.Check() {
			if first == nil {
				first = fmt.Errorf("%w: %.200s", ErrDamaged, problem.Error())
			}
		}
		return first
	})
}

func findEachKey(bucket *bbolt.Bucket) error {
	finder := bucket.Cursor()
	return bucket.ForEach(func(key, value []byte) error {
		if found, _ := finder.Seek(key); !bytes.Equal(found, key) {
			return fmt.Errorf("%w: key %.16x is out of order", ErrDamaged, key)
		}
		if value == nil {
			return findEachKey(bucket.Bucket(key))
		}
		return nil
	})
}
