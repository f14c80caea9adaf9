package indexer

import (
	"os"
	"syscall"
)

// deviceAndNumber gives no device, since a drive has its own letter. The number is the time at which
// the folder was made, or 0 if it is not there.
func deviceAndNumber(folder string) (device, number uint64) {
	info, err := os.Stat(folder)
	if err != nil {
		return 0, 0
	}
	return 0, uint64(info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}
