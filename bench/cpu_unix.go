//go:build unix

package main

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time of all threads so far.
func processCPU() time.Duration {
	var usage syscall.Rusage
	exitOn(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
