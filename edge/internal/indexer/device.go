//go:build !windows

package indexer

import "syscall"

// deviceAndNumber returns a folder's device and inode, or zeros if it is not there.
func deviceAndNumber(folder string) (device, number uint64) {
	var status syscall.Stat_t
	if syscall.Stat(folder, &status) != nil {
		return 0, 0
	}
	return uint64(status.Dev), status.Ino //nolint:unconvert // Dev is narrower on macOS
}
