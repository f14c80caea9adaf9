package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store"
)

var (
	// ErrBusy means that another process has the store open.
	ErrBusy = errors.New("another semblance process is using the store")
	// ErrVersion means that a later release wrote the store.
	ErrVersion = errors.New("the store was written by a later release")
	// ErrDamaged means that the file is not as it was written. [Check] says what is affected.
	ErrDamaged = errors.New("the store is damaged, and has been left as it is")
	// ErrFilesystem means that the system would not lock the file or map it into memory.
	ErrFilesystem = errors.New(
		"this filesystem cannot lock a file or map it into memory (mmap), so keep the store on a local disk")
)

func isDamage(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, collection.ErrDamaged)
}

func withAdvice(err error) error {
	if isDamage(err) {
		return fmt.Errorf("%w; run `semblance check` to see what can be saved", err)
	}
	return err
}

// explainOpening tells the system's refusals from damage, which is the cause of all other failures.
func explainOpening(err error) error {
	_, aboutPath := errors.AsType[*fs.PathError](err)
	// bbolt passes on the bare error of a lock or a mapping, and only the text of madvise's.
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return ErrBusy
	case aboutPath, errors.Is(err, ErrBusy), errors.Is(err, ErrVersion), errors.Is(err, ErrDamaged):
		return err
	case errors.Is(err, syscall.ENOMEM):
		return fmt.Errorf("the file cannot be mapped into memory: %w", err)
	case fromSystem, strings.HasPrefix(err.Error(), "madvise"):
		return fmt.Errorf("%w: %w", ErrFilesystem, err)
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// explainFull goes by the end of the text, since bbolt does not wrap a failure to grow its file.
func explainFull(err error) error {
	if err == nil {
		return nil
	}
	causes := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if runtime.GOOS == "windows" {
		causes = []syscall.Errno{39, 112, 1295} // ERROR_HANDLE_DISK_FULL, ERROR_DISK_FULL, ERROR_DISK_QUOTA_EXCEEDED
	}
	for _, cause := range causes {
		if strings.HasSuffix(err.Error(), ": "+cause.Error()) {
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
