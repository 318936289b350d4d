package main

import (
	"syscall"
	"time"
)

// processCPU returns the user and kernel time of all threads so far.
func processCPU() time.Duration {
	self, err := syscall.GetCurrentProcess()
	exitOn(err)
	var created, exited, kernel, user syscall.Filetime
	exitOn(syscall.GetProcessTimes(self, &created, &exited, &kernel, &user))
	// Filetime.Nanoseconds is for dates: it subtracts an epoch.
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100 * time.Nanosecond
}
