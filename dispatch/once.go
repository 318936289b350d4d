package dispatch

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/local"
)

// Once runs one function once. Unlike [sync.Once], it panics on re-entry rather
// than hanging, and never passes a failed call off as done. The zero value is
// ready. Don't copy it.
type Once struct {
	returned atomic.Bool
	started  atomic.Bool

	mu      sync.Mutex
	failure any // what every call panics with, if the function did not return
	ended   completion
}

// Do calls fn if no call of Do on o has before, and returns once that first fn
// has, which synchronizes before it. If that fn panicked, every call panics with
// the same value, as with [sync.OnceFunc].
func (o *Once) Do(fn func()) {
	if !o.returned.Load() {
		o.doSlow(fn)
	}
}

//go:noinline
func (o *Once) doSlow(fn func()) { _ = o.DoContext(context.Background(), fn) }

// DoContext is [Once.Do] that gives up, and returns ctx.Err(), if ctx is done
// while it waits for another goroutine's call.
func (o *Once) DoContext(ctx context.Context, fn func()) error {
	if o.returned.Load() {
		return nil
	}
	mustBeTask(fn)
	if o.started.CompareAndSwap(false, true) {
		o.run(fn)
		return nil
	}
	if slices.Contains(currentCaller().holds, hold{once: o}) {
		panic("dispatch: deadlock: a Once's function called Do on that Once; break the cycle")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.returned.Load() && o.failure == nil {
		if err := o.ended.wait(ctx, &o.mu); err != nil {
			return err
		}
	}
	if o.failure != nil {
		panic(o.failure)
	}
	return nil
}

func (o *Once) run(fn func()) {
	self := local.Self()
	defer enter(self, hold{once: o}).leave(self)
	var failure any = "dispatch: a Once's function called runtime.Goexit, so its work is not done; let it return"
	defer func() {
		value := recover()
		if value != nil {
			failure = value
		}
		o.mu.Lock()
		o.failure = failure
		o.returned.Store(failure == nil)
		o.ended.fire()
		o.mu.Unlock()
		if value != nil {
			panic(value)
		}
	}()
	fn()
	failure = nil
}

// OnceValue returns a function that calls fn under a [Once], and always returns
// that result.
func OnceValue[T any](fn func() T) func() T {
	mustBeGiven(fn != nil)
	var once Once
	var value T
	compute := func() {
		call := fn
		fn = nil
		value = call()
	}
	return func() T {
		once.Do(compute)
		return value
	}
}

// OnceValues is [OnceValue] for two results, such as a value and an error.
func OnceValues[T1, T2 any](fn func() (T1, T2)) func() (T1, T2) {
	mustBeGiven(fn != nil)
	type results struct {
		first  T1
		second T2
	}
	get := OnceValue(func() (r results) {
		r.first, r.second = fn()
		return r
	})
	return func() (T1, T2) {
		r := get()
		return r.first, r.second
	}
}

func mustBeGiven(given bool) {
	if !given {
		panic("dispatch: the function to call once is nil; give a function")
	}
}
