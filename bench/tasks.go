package main

// Small pieces of work for contenders to run or guard.

import (
	"context"
	"sync/atomic"
)

func doNothing() {}

// A counter is the state behind a guard.
type counter struct {
	_ linePad
	n int
	_ linePad
}

func (c *counter) increment() { c.n++ }

// count checks that work increments c so many times.
func (c *counter) count(increments int, work func()) int {
	c.n = 0
	work()
	expect("increments", c.n, increments)
	return increments
}

var burnt atomic.Bool

// burn computes for a nanosecond or two a round, and touches no memory.
func burn(rounds int) {
	x := uint64(1)
	for range rounds {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	if x == 0 { // never, but the compiler can't tell
		burnt.Store(true)
	}
}

// cancellable returns a context that could be done, and never is.
func cancellable() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	_ = cancel
	return ctx
}
