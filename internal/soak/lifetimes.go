package main

import (
	"math/rand/v2"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

var (
	finalizerHook = newHook("finalizer", 10)
	poolHook      = newHook("pool body", 20)

	finalizers = newBalance("finalizer set, run or stopped")
)

func lifetimes() []scenario {
	var delegate collector.WeakVar[*resource]
	return []scenario{
		{name: "finalizers", step: finalize},
		{name: "pools", step: func(r *rand.Rand) { arc.WithPool(func() { chain(r) }) }},
		{name: "scopes", step: func(r *rand.Rand) {
			arc.WithScope(func(s arc.Scope) {
				for range r.IntN(50) {
					arc.NewLocal(s, sharedNode(r))
				}
				poolHook.strike()
			})
		}},
		{name: "weak references and handles", step: func(r *rand.Rand) {
			if c := arc.Autorelease(arc.LoadRetained(&delegate)); c != nil {
				expect(!c.dead.Load(), "a weak variable gave a count of a dead object")
			}
			c := sharedResource(r)
			delegate.Store(c)
			arc.UnretainedHandle(c)
			taken, err := arc.TakeHandle[resource](arc.RetainedHandle(c))
			expect(err == nil && arc.Autorelease(taken) == c, "a handle did not lead to its object")
		}},
	}
}

func finalize(r *rand.Rand) {
	n := sharedNode(r)
	run := finalizers.ending(finalizerHook)
	for _, target := range []*node{n, freshNode(r)} {
		finalizers.begin()
		f := collector.OnFinalize(target, func(w collector.Weak[node]) {
			expect(w.Load() == nil, "a finalizer ran while its object could be loaded")
			run()
		}, collector.MakeWeak(target))
		if runtime.Gosched(); r.IntN(4) == 0 && f.Stop() {
			finalizers.end()
		}
	}
}

// chain leaves its pool a list that may be too long to deallocate by recursion.
func chain(r *rand.Rand) {
	last := freshResource(r)
	arc.WithPool(func() {
		for range r.IntN(100) {
			link := freshResource(r)
			last.next.Store(link)
			last = link
		}
		last.next.Store(sharedResource(r))
		poolHook.strike()
	})
}
