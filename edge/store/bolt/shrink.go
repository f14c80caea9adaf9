package bolt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"go.etcd.io/bbolt"
)

const (
	// leastSaving is the fewest bytes for which the file is copied.
	leastSaving = 128 << 10
	// bytesPerCommit bounds the memory that copying takes.
	bytesPerCommit = 32 << 20
	draftSuffix    = ".shrinking"
)

func (f *file) removeDraft() error {
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	if err := os.Remove(target + draftSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// shrinkIfMostlyEmpty replaces the file with a compact copy. Writes wait meanwhile. Since more has
// been freed than is copied, that costs no more than the writes which freed it.
func (f *file) shrinkIfMostlyEmpty() error {
	f.writing.Lock()
	defer f.writing.Unlock()
	stats := f.db.Stats()
	free := int64(stats.FreePageN+stats.PendingPageN) * int64(f.db.Info().PageSize)
	var size int64
	err := f.read(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	})
	if err != nil || free < leastSaving || 2*free <= size {
		return err
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	draft := &file{path: target + draftSuffix}
	defer os.Remove(draft.path)
	if err := f.copyTo(draft); err != nil {
		draft.abandon()
		return err
	}
	return f.replaceWith(draft, target)
}

// copyTo leaves the copy open.
func (f *file) copyTo(draft *file) error {
	if err := draft.open(Write); err != nil {
		return err
	}
	// Until the copy has the store's name, a crash can do it no harm. It also grows only as it must.
	draft.db.NoSync, draft.db.NoGrowSync = true, true
	err := guard(func() error { return bbolt.Compact(draft.db, f.db, bytesPerCommit) })
	if err != nil {
		return err
	}
	draft.db.NoSync, draft.db.NoGrowSync = false, false
	original, err := f.raw.Stat()
	if err != nil {
		return err
	}
	if err := copyOwner(draft.raw, original); err != nil {
		return err
	}
	if err := draft.raw.Chmod(original.Mode()); err != nil {
		return err
	}
	return draft.raw.Sync()
}

// replaceWith takes over the open draft, so that no other process can lock the store in between.
func (f *file) replaceWith(draft *file, target string) error {
	f.reading.Lock()
	defer f.reading.Unlock()
	if runtime.GOOS == "windows" {
		// Windows renames no file that is open, and none over one that another process has opened.
		draft.abandon()
		f.abandon()
		err := os.Rename(draft.path, target)
		return errors.Join(err, f.open(Write))
	}
	if err := os.Rename(draft.path, target); err != nil {
		draft.abandon()
		return err
	}
	f.abandon()
	f.db, f.raw = draft.db, draft.raw
	// If a power cut undid the renaming, later writes would be lost with it.
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
