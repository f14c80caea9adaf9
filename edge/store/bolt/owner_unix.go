//go:build unix

package bolt

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner keeps a service's store its own when an administrator's command shrinks it.
func copyOwner(to *os.File, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	return to.Chown(int(owner.Uid), int(owner.Gid))
}
