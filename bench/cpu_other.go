//go:build !unix && !windows

package main

import "time"

var processStart = time.Now()

// processCPU falls back on wall time, which is close on WebAssembly's one thread.
func processCPU() time.Duration { return time.Since(processStart) }
