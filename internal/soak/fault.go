package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// A hook is one kind of function that the library calls.
type hook struct {
	name                 string
	period               uint64 // calls for each fault, on average
	panicsOnly           bool   // the library promises nothing about runtime.Goexit here
	unsupported          atomic.Bool
	calls, panics, exits atomic.Uint64
}

var (
	hooks     []*hook
	armed     atomic.Bool
	faultSeed atomic.Uint64

	errInjected = errors.New("injected fault")
)

func newHook(name string, period uint64) *hook {
	h := &hook{name: name, period: period}
	hooks = append(hooks, h)
	return h
}

func (h *hook) withoutExits() *hook {
	h.panicsOnly = true
	return h
}

// strike may panic or exit. The first two calls always do, so that even a short
// run has both.
func (h *hook) strike() {
	if !armed.Load() {
		return
	}
	n := h.calls.Add(1)
	if n > 2 {
		n = rand.NewPCG(faultSeed.Load(), n).Uint64() % (2 * h.period)
		n++
	}
	switch {
	case n > 2:
	case n == 1 || h.panicsOnly:
		h.panics.Add(1)
		panic(errInjected)
	default:
		h.exits.Add(1)
		runtime.Goexit()
	}
}

func checkFaults() (err error) {
	for _, h := range hooks {
		if !h.unsupported.Load() && (h.panics.Load() == 0 || h.exits.Load() == 0 && !h.panicsOnly) {
			err = errors.Join(err, fmt.Errorf("the %s hook had %d panics and %d exits, so it was not tested", h.name, h.panics.Load(), h.exits.Load()))
		}
	}
	return err
}

// absorb is the handler for all panics. It accepts only the injected ones.
func absorb(value any) {
	if err, _ := value.(error); value != nil && !errors.Is(err, errInjected) {
		fail("unexpected panic: %v\n\n%s", value, debug.Stack())
	}
}

// survive calls fn, and returns however that ends.
func survive(fn func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { absorb(recover()) }()
		fn()
	}()
	<-done
}
