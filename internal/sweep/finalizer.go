package sweep

import (
	"sync/atomic"

	"github.com/nibs/nibs/internal/fifo"
	"github.com/nibs/nibs/internal/handle"
)

// A Finalizer is a call that waits for an object to die.
type Finalizer interface {
	// Stop lets go of the call, and reports whether that kept it from running.
	Stop() bool
	run()
	state() *waiting
}

// waiting is the part of a Finalizer that passes look at.
type waiting struct {
	target handle.Handle
	taken  atomic.Bool // by whoever starts or stops the call, who then owns its fields
	age    Age         // guarded by passMu
}

func (w *waiting) state() *waiting { return w }

// A call has its function and argument in the one allocation.
type call[S any] struct {
	waiting
	fn  func(S)
	arg S
}

// Finalize arranges for fn to run as a hook once target is dead.
func Finalize(target handle.Handle, fn func()) Finalizer {
	return FinalizeWith(target, func(fn func()) { fn() }, fn)
}

// FinalizeWith is [Finalize] for fn(arg).
func FinalizeWith[S any](target handle.Handle, fn func(S), arg S) Finalizer {
	f := &call[S]{waiting{target: target, age: Newborn}, fn, arg}
	enroll(f)
	return f
}

func enroll(f Finalizer) {
	counters.finalizers.Add(1)
	registry.Lock()
	defer registry.Unlock()
	registry.finalizers.Push(f)
	arm()
}

func (c *call[S]) Stop() bool {
	fn, _ := c.take()
	return fn != nil
}

func (c *call[S]) run() {
	if fn, arg := c.take(); fn != nil {
		fn(arg)
	}
}

// take gives the call to the first who asks, and nil to the rest.
func (c *call[S]) take() (fn func(S), arg S) {
	if !c.taken.Swap(true) {
		counters.finalizers.Add(-1)
		fn, arg, c.fn, c.arg = c.fn, c.arg, fn, arg
	}
	return fn, arg
}

// probe reports whether f must go on waiting.
func probe(f Finalizer, p *Pass) bool {
	w := f.state()
	if w.taken.Load() {
		return false
	}
	p.Probes++
	if handle.Dead(w.target) {
		p.Died(w.age, f.run)
		return false
	}
	return true
}

// generations holds the waiting finalizers. Of the old ones, the longest
// unprobed is in front.
type generations struct {
	young, old fifo.Queue[Finalizer]
}

var finalizers generations // guarded by passMu

func (g *generations) len() int { return g.young.Len() + g.old.Len() }

func (g *generations) sweep(p *Pass) {
	unprobed := g.old.Len()
	sliceLen := unprobed/p.Slices + 1
	p.SweepOld(func() bool {
		// Stopped finalizers are no probes. If they filled slices, the queue and
		// its slices would shrink together and its end be long in coming.
		for goal := p.Probes + sliceLen; p.Probes < goal && unprobed > 0; unprobed-- {
			if f := g.old.Pop(); probe(f, p) {
				g.old.Push(f)
			}
		}
		return unprobed == 0
	})
	g.young.Filter(func(f Finalizer) bool {
		if !probe(f, p) {
			return false
		}
		w := f.state()
		if w.age = p.Aged(w.age); w.age == Old {
			g.old.Push(f)
		}
		return w.age != Old
	})
}
