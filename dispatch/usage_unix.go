//go:build unix

package dispatch

import (
	"syscall"
	"time"
)

func processUsage() usage {
	var now syscall.Timeval
	var self syscall.Rusage
	if syscall.Gettimeofday(&now) != nil || syscall.Getrusage(syscall.RUSAGE_SELF, &self) != nil {
		return usage{}
	}
	return usage{time.Duration(now.Nano()), time.Duration(self.Utime.Nano() + self.Stime.Nano())}
}
