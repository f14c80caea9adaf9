package media

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
)

// The process's allowances for pictures. A file is read before its pixels are counted, so a
// goroutine always takes from them in this order, and none can wait for another in a circle.
var (
	fileMemory  = newAllowance(256 << 20)
	pixelMemory = newAllowance(768 << 20)
)

// allowance is a number of bytes that all goroutines share.
type allowance struct {
	bytes int
	free  *semaphore.Weighted
}

func newAllowance(bytes int) allowance { return allowance{bytes, semaphore.NewWeighted(int64(bytes))} }

// spend calls use when some bytes are free. A use that needs more than there are runs alone.
func (a allowance) spend(ctx context.Context, bytes int, use func() error) error {
	share := int64(min(bytes, a.bytes))
	if err := a.free.Acquire(ctx, share); err != nil {
		return err
	}
	defer a.free.Release(share)
	// Left to itself, the collector would keep one large picture until the next had doubled the heap.
	if bytes > a.bytes/3 {
		defer debug.FreeOSMemory()
	}
	return use()
}

// maxPictureFile is the limit in bytes of a picture or an animation.
const maxPictureFile = 1 << 30

// withFile passes use the whole of a picture's file, which it must not keep.
func withFile(ctx context.Context, path string, use func(data []byte) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() > maxPictureFile {
		return fmt.Errorf("the file has %d bytes; the limit for a picture is %d", info.Size(), maxPictureFile)
	}
	return fileMemory.spend(ctx, int(info.Size()), func() error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return use(data)
	})
}
