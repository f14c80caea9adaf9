// Package bolt keeps collections in one bbolt file, and in memory while they are open.
// A write is on the disk before it is acknowledged. docs/stored-forms.md gives the layout.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// FileName is the store's file within its folder.
const FileName = "semblance.db"

// Access says how a store is opened.
type Access int

// Any number of processes may read a store, unless one writes it.
const (
	Read Access = iota
	Write
)

// Store is a [store.Catalog]. In the background it maintains its collections' indexes,
// and erases what has been removed.
type Store struct {
	*file
	access Access

	mutex sync.Mutex
	open  map[string]*opened

	stopping    context.Context
	stop        func()
	maintenance sync.WaitGroup

	stopErasing func()
	erasing     sync.WaitGroup
}

// Open opens the store in a folder. To write, it makes both if they are missing.
func Open(dir string, access Access) (*Store, error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && access == Write {
		if err := createFile(path); err != nil {
			return nil, err
		}
	}
	f, err := openFile(path, access)
	if err != nil {
		return nil, withAdvice(err)
	}
	s := &Store{file: f, access: access, open: map[string]*opened{}}
	s.stopping, s.stop = context.WithCancel(context.Background())
	if access == Write {
		ctx, cancel := context.WithCancel(context.Background())
		s.stopErasing = cancel
		s.erasing.Go(func() { f.keepErasing(ctx) })
	}
	return s, nil
}

// Settle waits until no maintenance is left to do, or ctx ends.
func (s *Store) Settle(ctx context.Context) {
	defer context.AfterFunc(ctx, s.stop)()
	s.maintenance.Wait()
}

// Close stops any maintenance, which loses nothing, and closes the file. Unless it fails,
// the file then holds nothing of the items that were removed or replaced.
func (s *Store) Close() error {
	s.stop()
	s.maintenance.Wait()
	if s.access == Read {
		return s.db.Close()
	}
	s.stopErasing()
	s.erasing.Wait()
	err := s.erase()
	if err != nil {
		err = fmt.Errorf("%s: removed items may still be readable in the file: %w", s.path, withAdvice(err))
	}
	return errors.Join(err, s.db.Close())
}
