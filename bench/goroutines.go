package main

import (
	"runtime"
	"sync"
)

func cores() int { return runtime.GOMAXPROCS(0) }

func alone() int { return 1 }

// crowd is the number of goroutines that compete in the contended rows.
func crowd() int { return 2 * cores() }

// together runs work on so many goroutines, and waits for them.
func together(goroutines int, work func(i int)) {
	var wg sync.WaitGroup
	for i := range goroutines {
		wg.Go(func() { work(i) })
	}
	wg.Wait()
}

// linePad keeps what workers write off the cache lines that producers read.
type linePad [128]byte

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
