package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

// Report is what [Check] found. A healthy store has no Damage.
type Report struct {
	Collections []CollectionReport `json:"collections"`
	Damage      []Damage           `json:"damage"`
}

// CollectionReport counts the items of a collection that can be saved.
type CollectionReport struct {
	Name  string `json:"name"`
	Items int    `json:"items"`
}

// Damage is one thing that is wrong with a store.
type Damage struct {
	// Collection is empty for damage to the file as a whole.
	Collection string `json:"collection,omitempty"`
	// ID is a damaged item's, if it can be read. It may itself be what was changed.
	ID      string `json:"id,omitempty"`
	Problem string `json:"problem"`
}

func (d Damage) String() string {
	switch {
	case d.ID != "":
		return fmt.Sprintf("collection %q, item %q: %s", d.Collection, d.ID, d.Problem)
	case d.Collection != "":
		return fmt.Sprintf("collection %q: %s", d.Collection, d.Problem)
	}
	return d.Problem
}

// Check reads all of the store in a folder, and changes nothing. It returns an error only if
// the store cannot be opened at all.
func Check(ctx context.Context, dir string) (Report, error) {
	return inspect(ctx, dir, nil)
}

// inspection is one pass over a store.
type inspection struct {
	Report
	// saved takes all that is sound. It is nil for a check alone.
	saved *salvage
}

func inspect(ctx context.Context, dir string, saved *salvage) (Report, error) {
	f, err := openFile(filepath.Join(dir, FileName), Read)
	if err != nil {
		return Report{}, err
	}
	defer f.db.Close()
	defer readAhead(f.path)()
	in := &inspection{saved: saved}
	names, err := f.names()
	if err != nil {
		in.note("", "", "some collections cannot be found: "+causeOf(err))
	}
	for _, name := range names {
		err := f.read(func(tx *bbolt.Tx) error { return in.collection(ctx, name, collectionIn(tx, name)) })
		if isDamage(err) {
			in.note(name, "", "it cannot be read: "+causeOf(err))
		} else if err != nil {
			return in.Report, err
		}
	}
	if len(in.Damage) > 0 {
		return in.Report, nil
	}
	if err := f.checkPages(); err != nil {
		in.note("", "", "every item is whole, but the file's pages are not: "+causeOf(err))
	}
	return in.Report, nil
}

func causeOf(damage error) string {
	return strings.TrimPrefix(damage.Error(), ErrDamaged.Error()+": ")
}

func (in *inspection) note(collection, id, problem string) {
	in.Damage = append(in.Damage, Damage{collection, id, problem})
}

func (in *inspection) collection(ctx context.Context, name string, bucket *bbolt.Bucket) error {
	definition, err := in.definition(name, bucket)
	if err != nil {
		return err
	}
	if err := in.saved.begin(name, definition, soundValue(bucket, keyBasis)); err != nil {
		return err
	}
	items := bucket.Bucket(bucketItems)
	var sound, damaged int
	for key, value := range readableRecords(items) {
		if err := ctx.Err(); err != nil {
			return err
		}
		item := unseal(key, value)
		if item == nil {
			in.note(name, idIn(value), "its record fails its checksum")
			damaged++
			continue
		}
		sound++
		record := collection.Record{Key: binary.BigEndian.Uint64(key), Item: item}
		if err := in.saved.add(record, bucket); err != nil {
			return err
		}
	}
	if counted := items.Sequence(); counted > uint64(sound+damaged) {
		lost := counted - uint64(sound+damaged)
		in.note(name, "", fmt.Sprintf("%d of its %d items cannot be found or named", lost, counted))
	} else if counted < uint64(sound) {
		in.note(name, "", fmt.Sprintf("it counts %d items, but has %d", counted, sound))
	}
	in.Collections = append(in.Collections, CollectionReport{name, sound})
	return in.saved.flush()
}

// definition returns a collection's profile as JSON, mended if need be.
func (in *inspection) definition(name string, bucket *bbolt.Bucket) ([]byte, error) {
	_, err := profileIn(bucket)
	if !isDamage(err) {
		return soundValue(bucket, keyProfile), err
	}
	if mended := mendOneBit(keyProfile, bucket.Get(keyProfile)); mended != nil {
		in.note(name, "", "one bit of its profile is wrong, which can be mended")
		return mended, nil
	}
	if assumed, definition := profileOfItems(bucket); definition != nil {
		in.note(name, "", fmt.Sprintf("its profile is lost, but its items can be kept under %q", assumed))
		return definition, nil
	}
	return nil, err
}

// soundValue returns a copy of a value, or nil if it is damaged or on a page that is.
func soundValue(bucket *bbolt.Bucket, key []byte) (value []byte) {
	_ = guard(func() error {
		value = bytes.Clone(unseal(key, bucket.Get(key)))
		return nil
	})
	return value
}

// idIn returns what stands in the place of the ID in a damaged record.
func idIn(record []byte) string {
	it, _, _ := signature.ReadItem(record) // it gives as much as it read before any error
	if len(it.ID) > signature.MaxID {
		return ""
	}
	return strings.ToValidUTF8(it.ID, "\uFFFD")
}
