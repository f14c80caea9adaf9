//go:build amd64 || arm64

package bolt

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// failOnThisThread has a system call fail whenever one of its arguments has any of some bits.
func failOnThisThread(call, argument, bits uint32, failure unix.Errno) error {
	const load = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	filter := []unix.SockFilter{
		{Code: load, K: 0},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: call, Jf: 3},
		{Code: load, K: 16 + 8*argument},
		{Code: unix.BPF_JMP | unix.BPF_JSET, K: bits, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(failure)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

// The failures are those of NFS with no lock daemon, and of a FUSE mount with direct I/O.
func TestAFilesystemWithNoLocksOrMappingIsNotCalledDamage(t *testing.T) {
	existing, _ := filled(t, 5)
	for name, fail := range map[string]func() error{
		"locks": func() error { return failOnThisThread(unix.SYS_FLOCK, 1, unix.LOCK_NB, unix.ENOLCK) },
		"mmap":  func() error { return failOnThisThread(unix.SYS_MMAP, 3, unix.MAP_SHARED, unix.ENODEV) },
	} {
		t.Run(name, func(t *testing.T) {
			runtime.LockOSThread() // and never unlocked, so that the thread ends with the test
			if err := fail(); err != nil {
				t.Skip("this system has no seccomp:", err)
			}
			for _, dir := range []string{existing, t.TempDir()} {
				if _, err := Open(dir, Write); !errors.Is(err, ErrFilesystem) || errors.Is(err, ErrDamaged) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}
