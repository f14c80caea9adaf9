package pgtest

import "syscall"

// attributes end the server with this process, even after a panic.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT} }
