//go:build !windows

package input

import (
	"fmt"
	"syscall"
)

// Identity is the same for every path that leads to one file, by a symbolic or a hard link.
func (f File) Identity() string {
	status := f.Info.Sys().(*syscall.Stat_t)
	// Some network file systems number their files badly, and must not make two files pass for one.
	return fmt.Sprint(status.Dev, status.Ino, f.Info.Size(), f.Info.ModTime().UnixNano())
}
