package bolt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"go.etcd.io/bbolt"
)

// bbolt never changes a page in place: it writes a new one, and lists the old one as free. So a
// removed item stays readable in free pages until they are overwritten. Doing that is safe at any
// moment, since the next write could reuse them anyway.

// EraseInterval is how often an open store erases what has been removed from it.
const EraseInterval = 5 * time.Second

// pagesPerTurn is how many pages are erased before waiting writes get their turn.
const pagesPerTurn = 2048

// keyErased is in the file while its free pages hold no removed item. It goes in the same commit
// as a removal, so that after a crash the next writer knows to erase.
var keyErased = []byte("erased")

func markErased(tx *bbolt.Tx) error {
	return tx.Bucket(bucketMeta).Put(keyErased, []byte("1"))
}

// noteRemoval is part of every write that removes something.
func (f *file) noteRemoval(tx *bbolt.Tx) error {
	f.removals.Add(1)
	return tx.Bucket(bucketMeta).Delete(keyErased)
}

func (f *file) keepErasing(ctx context.Context) {
	ticker := time.NewTicker(EraseInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := f.erase(); err != nil {
			slog.Error("removed items may still be readable in the store's file", "error", withAdvice(err))
		}
	}
}

// erase overwrites all that has been removed so far, and shrinks the file if it is mostly empty.
// Calls must not overlap.
func (f *file) erase() error {
	// Waiting for the write in progress means that every counted removal has been committed.
	f.writing.Lock()
	removals := f.removals.Load()
	f.writing.Unlock()
	if removals == 0 && f.foundDamaged.Load() {
		return nil // a store that has been refused is left as it is
	}
	var erased bool
	err := f.read(func(tx *bbolt.Tx) error {
		erased = tx.Bucket(bucketMeta).Get(keyErased) != nil
		return nil
	})
	if err != nil || erased {
		return err
	}
	if err := f.zeroFreePages(); err != nil {
		return explainFull(err)
	}
	err = f.update(func(tx *bbolt.Tx) error {
		if f.removals.Load() != removals {
			return nil // the next call has more to do
		}
		return markErased(tx)
	})
	if err != nil {
		return err
	}
	if err := f.shrinkIfMostlyEmpty(); err != nil {
		slog.Warn("the store's file could not be shrunk; nothing is lost", "error", err)
	}
	return nil
}

func (f *file) zeroFreePages() error {
	// A damaged list could call a page free that is in use.
	if !f.pagesChecked {
		if err := f.checkPages(); err != nil {
			return err
		}
		f.pagesChecked = true
	}
	// A process that was killed while shrinking has left a copy of the items.
	if err := f.removeDraft(); err != nil {
		return err
	}
	for first := 0; ; first += pagesPerTurn {
		err := f.zeroFreeAmong(first, first+pagesPerTurn)
		if errors.Is(err, io.EOF) {
			return f.raw.Sync()
		}
		if err != nil {
			return err
		}
	}
}

// zeroFreeAmong returns io.EOF if the file ends among the pages.
func (f *file) zeroFreeAmong(first, end int) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.reading.Lock()
	defer f.reading.Unlock()
	size := f.db.Info().PageSize
	contents := make([]byte, size)
	zeros := make([]byte, size)
	return f.db.View(func(tx *bbolt.Tx) error {
		for number := first; number < end; number++ {
			page, err := tx.Page(number)
			if err != nil {
				return err
			}
			// Past the last page there is none, but there may be what an unfinished commit wrote.
			if page != nil && page.Type != "free" {
				continue
			}
			offset := int64(number) * int64(size)
			length, readErr := f.raw.ReadAt(contents, offset)
			if !bytes.Equal(contents[:length], zeros[:length]) {
				if _, err := f.raw.WriteAt(zeros[:length], offset); err != nil {
					return err
				}
			}
			if readErr != nil {
				return readErr
			}
		}
		return nil
	})
}
