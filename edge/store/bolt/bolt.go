// Package bolt keeps collections in one bbolt file, and in memory while they are open.
// A write is on the disk before it is acknowledged. docs/formats.md gives the layout.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/semblance/semblance/edge/store"
)

// FileName is the store's file within its folder.
const FileName = "semblance.db"

const formatVersion = "1"

var (
	bucketMeta        = []byte("semblance")
	bucketCollections = []byte("collections")
	keyFormat         = []byte("format")
)

var (
	// ErrBusy means that another process has the store open.
	ErrBusy = errors.New("another semblance process is using the store")
	// ErrVersion means that a later release wrote the store.
	ErrVersion = errors.New("the store was written by a later release")
	// ErrDamaged means that the file is not as it was written.
	ErrDamaged = errors.New("the store is damaged, and has been left as it is")
)

// Access says how a store is opened.
type Access int

// Any number of processes may read a store, unless one writes it.
const (
	Read Access = iota
	Write
)

// Open opens the store in a folder. To write, it makes both if they are missing.
func Open(dir string, access Access) (s *Store, err error) {
	path := filepath.Join(dir, FileName)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && access == Write {
		if err := create(path); err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	} else if info.Size() == 0 {
		return nil, fmt.Errorf("%s: %w: it is empty", path, ErrDamaged) // bbolt would start it afresh
	}
	s = &Store{path: path, access: access, open: map[string]*opened{}}
	err = guard(func() (err error) {
		s.db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 300 * time.Millisecond, ReadOnly: access == Read, FreelistType: bbolt.FreelistMapType})
		if err != nil {
			return err
		}
		return s.db.View(checkFormat)
	})
	if err == nil {
		s.stopping, s.stop = context.WithCancel(context.Background())
		return s, nil
	}
	if s.db != nil {
		_ = s.db.Close() // the first error is the one to report
	}
	if _, system := errors.AsType[*fs.PathError](err); errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrBusy
	} else if !system && !errors.Is(err, ErrVersion) && !errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

// pageSize holds many items, so that little of each page is wasted.
const pageSize = 16 << 10

// create makes the file under another name first, so that a crash leaves no half of one.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer os.Remove(draft)
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{PageSize: pageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket(bucketMeta)
		if err != nil {
			return err
		}
		_, err = tx.CreateBucket(bucketCollections)
		return errors.Join(err, meta.Put(keyFormat, []byte(formatVersion)))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if _, err := os.Stat(path); err == nil {
		return nil // another process was quicker
	}
	return os.Rename(draft, path)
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

// explainFull goes by the end of the text, since bbolt does not wrap a failure to grow its file.
func explainFull(err error) error {
	causes := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if runtime.GOOS == "windows" {
		causes = []syscall.Errno{39, 112, 1295} // ERROR_HANDLE_DISK_FULL, ERROR_DISK_FULL, ERROR_DISK_QUOTA_EXCEEDED
	}
	for _, cause := range causes {
		if err != nil && strings.HasSuffix(err.Error(), ": "+cause.Error()) {
			return fmt.Errorf("%w: %w", store.ErrFull, err)
		}
	}
	return err
}

// guard turns bbolt's panics and faults on a damaged file into errors.
func guard(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return do()
}
