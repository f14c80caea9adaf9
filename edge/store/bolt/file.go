package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
)

const (
	formatVersion = "1"
	// pageSize holds many items, so that little of each page is wasted.
	pageSize = 16 << 10
	// lockWait is how long to wait for another process to close the store.
	lockWait = 300 * time.Millisecond
)

var (
	bucketMeta        = []byte("semblance")
	bucketCollections = []byte("collections")
	keyFormat         = []byte("format")
)

// file is the open database. Shrinking replaces db and raw, with both locks held.
type file struct {
	path string
	db   *bbolt.DB
	// raw is db's own handle, through which free pages are overwritten.
	raw *os.File

	// writing is held for each write. It is taken before reading, if both are needed.
	writing sync.Mutex
	// reading is shared by reads. Holding it alone ensures that none can see a freed page.
	reading sync.RWMutex

	// removals counts the writes that have left something to erase.
	removals atomic.Uint64
	// foundDamaged is set once a read has met damage.
	foundDamaged atomic.Bool
	// pagesChecked is true once the list of free pages is known to be right. Only erase uses it.
	pagesChecked bool
}

func openFile(path string, access Access) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, fmt.Errorf("%s: %w: it is empty", path, ErrDamaged) // bbolt would start it afresh
	}
	f := &file{path: path}
	err = guard(func() error {
		if err := f.open(access); err != nil {
			return err
		}
		return f.db.View(checkFormat)
	})
	if err != nil {
		f.abandon()
		return nil, fmt.Errorf("%s: %w", path, explainOpening(err))
	}
	return f, nil
}

// open sets db and raw. It makes an empty database if there is no file.
func (f *file) open(access Access) error {
	db, err := bbolt.Open(f.path, 0o600, &bbolt.Options{
		Timeout:      lockWait,
		ReadOnly:     access == Read,
		FreelistType: bbolt.FreelistMapType,
		PageSize:     pageSize,
		OpenFile: func(name string, flag int, mode fs.FileMode) (raw *os.File, err error) {
			f.raw, err = os.OpenFile(name, flag, mode)
			return f.raw, err
		},
	})
	if err != nil {
		return err
	}
	f.db = db
	// The process that had the lock may have shrunk the store, and writes to its old file would be lost.
	locked, err := f.raw.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if !os.SameFile(locked, named) {
		return ErrBusy
	}
	return nil
}

// abandon closes whatever a failure has left open.
func (f *file) abandon() {
	if f.db != nil {
		_ = f.db.Close() // the first error is the one to report
	} else if f.raw != nil {
		_ = f.raw.Close() // bbolt leaves it open if it panics
	}
}

func checkFormat(tx *bbolt.Tx) error {
	meta := tx.Bucket(bucketMeta)
	if meta == nil {
		return fmt.Errorf("%w: it is not a Semblance store", ErrDamaged)
	}
	if version := string(meta.Get(keyFormat)); version != formatVersion {
		return fmt.Errorf("%w: it has format %q, and this one reads format %s", ErrVersion, version, formatVersion)
	}
	return nil
}

// createFile makes an empty store under another name first, so that a crash leaves no half of one.
func createFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := &file{path: fmt.Sprintf("%s.%d", path, os.Getpid())}
	defer os.Remove(draft.path)
	if err := draft.open(Write); err != nil {
		draft.abandon()
		return fmt.Errorf("%s: %w", path, explainOpening(err))
	}
	err := draft.update(createLayout)
	if err := errors.Join(err, draft.db.Close()); err != nil {
		return err
	}
	if _, err := os.Stat(path); err == nil {
		return nil // another process was quicker
	}
	return os.Rename(draft.path, path)
}

func createLayout(tx *bbolt.Tx) error {
	if _, err := tx.CreateBucket(bucketCollections); err != nil {
		return err
	}
	meta, err := tx.CreateBucket(bucketMeta)
	if err != nil {
		return err
	}
	if err := meta.Put(keyFormat, []byte(formatVersion)); err != nil {
		return err
	}
	return markErased(tx)
}

// read runs do in a snapshot. It must not be called again from within do.
func (f *file) read(do func(*bbolt.Tx) error) error {
	f.reading.RLock()
	defer f.reading.RUnlock()
	err := guard(func() error { return f.db.View(do) })
	if isDamage(err) {
		f.foundDamaged.Store(true)
	}
	return err
}

// update makes all of do's changes durable, or none of them.
func (f *file) update(do func(*bbolt.Tx) error) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	err := guard(func() error { return f.db.Update(do) })
	return withAdvice(explainFull(err))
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
		for {
			if _, err := file.Read(buffer); err != nil {
				return
			}
		}
	}()
	return func() { _ = file.Close() } // which also ends the reading
}
