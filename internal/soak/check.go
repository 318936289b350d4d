package main

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// failures has the first thing that went wrong between checkpoints.
var failures = make(chan error, 1)

func fail(format string, args ...any) {
	select {
	case failures <- fmt.Errorf(format, args...):
	default:
	}
}

func expect(ok bool, otherwise string) {
	if !ok {
		fail("%s", otherwise)
	}
}

// A balance counts things that must each end once.
type balance struct {
	name         string
	begun, ended atomic.Int64
}

var balances []*balance

func newBalance(name string) *balance {
	b := &balance{name: name}
	balances = append(balances, b)
	return b
}

func (b *balance) begin() { b.begun.Add(1) }
func (b *balance) end()   { b.ended.Add(1) }

// ending returns a function that ends one, and may then have a fault.
func (b *balance) ending(h *hook) func() {
	return func() { b.end(); h.strike() }
}

func checkBalances() (err error) {
	for _, b := range balances {
		if begun, ended := b.begun.Load(), b.ended.Load(); begun != ended {
			err = errors.Join(err, fmt.Errorf("%s: out of balance, at %d and %d", b.name, begun, ended))
		}
	}
	return err
}

// An exclusion notices who is inside a section that the library should guard.
type exclusion struct{ writers, readers atomic.Int32 }

func (e *exclusion) alone(otherwise string) (leave func()) {
	expect(e.writers.Add(1) == 1 && e.readers.Load() == 0, otherwise)
	return func() { e.writers.Add(-1) }
}

func (e *exclusion) shared(otherwise string) (leave func()) {
	e.readers.Add(1)
	expect(e.writers.Load() == 0, otherwise)
	return func() { e.readers.Add(-1) }
}
