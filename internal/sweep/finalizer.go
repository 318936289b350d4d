package sweep

import (
	"slices"
	"sync/atomic"

	"github.com/nibs/nibs/internal/handle"
)

// A Finalizer is a function that waits for an object to die.
type Finalizer struct {
	target handle.Handle
	fn     atomic.Pointer[func()] // nil once started or stopped
	age    Age                    // guarded by passMu
}

// Finalize arranges for fn to run as a hook once target is dead.
func Finalize(target handle.Handle, fn func()) *Finalizer {
	f := &Finalizer{target: target, age: Newborn}
	f.fn.Store(&fn)
	counters.finalizers.Add(1)
	registry.Lock()
	defer registry.Unlock()
	registry.finalizers = append(registry.finalizers, f)
	arm()
	return f
}

// Stop lets go of the function, and reports whether that kept it from running.
func (f *Finalizer) Stop() bool { return f.take() != nil }

func (f *Finalizer) take() *func() {
	fn := f.fn.Swap(nil)
	if fn != nil {
		counters.finalizers.Add(-1)
	}
	return fn
}

func (f *Finalizer) run() {
	if fn := f.take(); fn != nil {
		(*fn)()
	}
}

// probe reports whether f must go on waiting.
func (f *Finalizer) probe(p *Pass) bool {
	if f.fn.Load() == nil {
		return false
	}
	p.Probes++
	if handle.Dead(f.target) {
		p.Died(f.age, f.run)
		return false
	}
	return true
}

// generations holds the waiting finalizers. The old ones form a queue, with
// the longest unprobed in front.
type generations struct {
	young, old []*Finalizer
}

var finalizers generations // guarded by passMu

func (g *generations) len() int { return len(g.young) + len(g.old) }

func (g *generations) sweep(p *Pass) {
	before := len(g.old)
	unprobed, sliceLen := before, before/p.Slices+1
	p.SweepOld(func() bool {
		// Stopped finalizers are no probes. If they filled slices, the queue and
		// its slices would shrink together and its end be long in coming.
		for goal := p.Probes + sliceLen; p.Probes < goal && unprobed > 0; {
			f := g.old[0]
			g.old[0], g.old = nil, g.old[1:]
			unprobed--
			if f.probe(p) {
				g.old = append(g.old, f)
			}
		}
		return unprobed == 0
	})
	if len(g.old) < before {
		g.old = append([]*Finalizer(nil), g.old...) // cap cannot tell how much lies before the queue
	}

	g.young = shrunk(slices.DeleteFunc(g.young, func(f *Finalizer) bool {
		if !f.probe(p) {
			return true
		}
		if f.age = p.Aged(f.age); f.age == Old {
			g.old = append(g.old, f)
		}
		return f.age == Old
	}))
}
