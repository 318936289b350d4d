//go:build race

package dispatch

import (
	"runtime"
	"unsafe"
)

// A barrier that finds the seats gone comes after all who sat in them, since a
// collection lies between. The race detector doesn't know that, and has to be told.

func (q *Queue) announceRise() { runtime.RaceReleaseMerge(unsafe.Pointer(&q.label)) }
func (q *Queue) observeRises() { runtime.RaceAcquire(unsafe.Pointer(&q.label)) }
