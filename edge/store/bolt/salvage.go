package bolt

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/tokens"
	"github.com/semblance/semblance/edge/wire"
)

// Salvage is [Check], and also writes every sound item and the tokens to a new store in another
// folder. That store appears whole or not at all.
func Salvage(ctx context.Context, dir, newDir string) (Report, error) {
	path := filepath.Join(newDir, FileName)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if err == nil {
			err = fmt.Errorf("%s %w: choose a folder with no store", path, collection.ErrExists)
		}
		return Report{}, err
	}
	draftPath := path + ".salvaging"
	_ = os.Remove(draftPath) // what an interrupted run has left
	defer os.Remove(draftPath)
	if err := createFile(draftPath); err != nil {
		return Report{}, err
	}
	draft, err := openFile(draftPath, Write)
	if err != nil {
		return Report{}, err
	}
	report, err := inspect(ctx, dir, &salvage{file: draft})
	if err := errors.Join(err, draft.db.Close()); err != nil {
		return report, err
	}
	// The tokens go first, so that the new store is never open to all.
	if err := tokens.In(dir).CopyTo(tokens.In(newDir)); err != nil {
		return report, err
	}
	return report, os.Rename(draftPath, path)
}

// salvage writes collections to a new file, one after another. A nil salvage writes nothing.
type salvage struct {
	file         *file
	name         string
	pending      collection.Change
	pendingBytes int
}

func (s *salvage) begin(name string, definition, basis []byte) error {
	if s == nil {
		return nil
	}
	s.name = name
	s.pending = collection.Change{Basis: basis}
	return s.file.update(func(tx *bbolt.Tx) error { return createRecords(tx, name, definition) })
}

// add saves a record, with its projection from the collection's old bucket.
func (s *salvage) add(record collection.Record, from *bbolt.Bucket) error {
	if s == nil {
		return nil
	}
	record.Projection = soundValue(from.Bucket(bucketProjections), recordKey(record.Key))
	s.pending.Put = append(s.pending.Put, record)
	s.pendingBytes += len(record.Item) + len(record.Projection)
	if s.pendingBytes < bytesPerCommit {
		return nil
	}
	return s.flush()
}

func (s *salvage) flush() error {
	if s == nil {
		return nil
	}
	change := s.pending
	s.pending = collection.Change{}
	s.pendingBytes = 0
	return s.file.update(func(tx *bbolt.Tx) error { return writeChange(collectionIn(tx, s.name), change) })
}

// mendOneBit returns the value that passes its checksum with one bit changed, or nil.
func mendOneBit(key, sealed []byte) []byte {
	const longest = 64 << 10 // the work grows with the square of the length
	if len(sealed) > longest {
		return nil
	}
	sealed = bytes.Clone(sealed)
	for bit := range 8 * len(sealed) {
		sealed[bit/8] ^= 1 << (bit % 8)
		if value := unseal(key, sealed); value != nil {
			return value
		}
		sealed[bit/8] ^= 1 << (bit % 8)
	}
	return nil
}

// profileOfItems returns the built-in profile that a collection's first sound item names, if there is one.
func profileOfItems(bucket *bbolt.Bucket) (name string, definition []byte) {
	for key, value := range readableRecords(bucket.Bucket(bucketItems)) {
		it, _, err := signature.ReadItem(unseal(key, value))
		if err != nil {
			continue
		}
		if p, err := profile.Of(it.Profile); err == nil {
			definition, _ = json.Marshal(wire.FromProfile(p)) // a built-in profile cannot fail
			return p.Name, definition
		}
		break
	}
	return "", nil
}
