//go:build unix

package report

import (
	"syscall"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
)

// ProcessorTime is what this process has used so far, on all cores together.
func ProcessorTime() time.Duration {
	var used syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
