//go:build unix

package source

import (
	"os"
	"runtime"
	"syscall"
)

func catchable(sig os.Signal) bool {
	n, _ := sig.(syscall.Signal)
	if n > 31 { // Linux has real-time signals, of which the C library keeps three
		return runtime.GOOS == "linux" && 34 < n && n <= 64
	}
	// The runtime keeps SIGPROF for its profiler.
	return n > 0 && n != syscall.SIGKILL && n != syscall.SIGSTOP && n != syscall.SIGPROF
}
