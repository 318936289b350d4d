//go:build unix

package source

import (
	"os"
	"syscall"
)

// lastSignal is the highest number that os/signal relays.
const lastSignal = 64

func catchable(sig os.Signal) bool {
	n, _ := sig.(syscall.Signal)
	// The runtime keeps SIGPROF for its profiler.
	return 0 < n && n <= lastSignal && n != syscall.SIGKILL && n != syscall.SIGSTOP && n != syscall.SIGPROF
}
