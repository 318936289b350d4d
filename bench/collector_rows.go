package main

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nibs/nibs/collector"
)

func init() {
	widerRows = append(widerRows,
		versus("collector-make-weak", smallAndMedium, "weak", onNewObjects(makeWeaks), onNewObjects(makeWeakPointers)),
		versus("collector-make-weak-again", small, "weak", onObjects(makeWeaks), onObjects(makeWeakPointers)),
		versus("collector-weak-load", smallAndMedium, "weak", onObjects(loadWeaks), onObjects(loadWeakPointers)),
		versus("collector-weakvar-load", smallAndMedium, "atomic", onObjects(loadWeakVars), onObjects(loadAtomicWeaks)),
		versus("collector-weakvar-store", small, "atomic", onObjects(storeWeakVar), onObjects(storeAtomicWeak)),
		versus("collector-weakvar-swap", small, "atomic", onObjects(swapWeakVar), onObjects(swapAtomicWeak)),
		versus("collector-weakvar-compare-and-swap", small, "atomic", onObjects(compareAndSwapWeakVar), onObjects(compareAndSwapAtomicWeak)),
		versus("collector-weakvar-interface", small, "atomic", onObjects(delegateByWeakVar), onObjects(delegateByAtomicWeak)),
		versus("collector-disable-for", smallAndMedium, "map", onObjects(disableForEach), onObjects(rootEachInMap)),
		versus("collector-disable", []int{10}, "debug", calling(disableAndEnable), calling(liftAndRestoreLimits)),
		versus("collector-if-needed", small, "metrics", collectIfNeverNeeded, calling(readHeapMetrics)),
		versus("collector-read-stats", small, "metrics", calling(func() { collector.ReadStats() }), calling(func() { cleanupCounts() })),
	)
}

func makeWeaks(objects []*object) func() {
	weaks := make([]collector.Weak[object], len(objects))
	return func() {
		for i, o := range objects {
			weaks[i] = collector.MakeWeak(o)
		}
	}
}

func makeWeakPointers(objects []*object) func() {
	weaks := make([]weak.Pointer[object], len(objects))
	return func() {
		for i, o := range objects {
			weaks[i] = weak.Make(o)
		}
	}
}

func loadWeaks(objects []*object) func() {
	weaks := generate(len(objects), func(i int) collector.Weak[object] { return collector.MakeWeak(objects[i]) })
	return func() {
		for i, w := range weaks {
			must(w.Load() == objects[i])
		}
	}
}

func loadWeakPointers(objects []*object) func() {
	weaks := generate(len(objects), func(i int) weak.Pointer[object] { return weak.Make(objects[i]) })
	return func() {
		for i, w := range weaks {
			must(w.Value() == objects[i])
		}
	}
}

// An atomicWeak is the weak variable that the standard library allows.
type atomicWeak struct {
	atomic.Pointer[weak.Pointer[object]]
}

func weakValue(w *weak.Pointer[object]) *object {
	if w == nil {
		return nil
	}
	return w.Value()
}

func loadWeakVars(objects []*object) func() {
	variables := make([]collector.WeakVar[*object], len(objects))
	for i, o := range objects {
		variables[i].Store(o)
	}
	return func() {
		for i := range variables {
			must(variables[i].Load() == objects[i])
		}
	}
}

func loadAtomicWeaks(objects []*object) func() {
	variables := make([]atomicWeak, len(objects))
	for i, o := range objects {
		variables[i].Store(new(weak.Make(o)))
	}
	return func() {
		for i := range variables {
			must(weakValue(variables[i].Load()) == objects[i])
		}
	}
}

func storeWeakVar(objects []*object) func() {
	var v collector.WeakVar[*object]
	return visiting(objects, func(o *object) { v.Store(o) })
}

func storeAtomicWeak(objects []*object) func() {
	var v atomicWeak
	return visiting(objects, func(o *object) { v.Store(new(weak.Make(o))) })
}

func swapWeakVar(objects []*object) func() {
	var v collector.WeakVar[*object]
	return visiting(objects, func(o *object) { must(v.Swap(o) != o) })
}

func swapAtomicWeak(objects []*object) func() {
	var v atomicWeak
	return visiting(objects, func(o *object) { must(weakValue(v.Swap(new(weak.Make(o)))) != o) })
}

func compareAndSwapWeakVar(objects []*object) func() {
	var v collector.WeakVar[*object]
	var last *object
	return visiting(objects, func(o *object) {
		must(v.CompareAndSwap(last, o))
		last = o
	})
}

func compareAndSwapAtomicWeak(objects []*object) func() {
	var v atomicWeak
	var last *object
	return visiting(objects, func(o *object) {
		held := v.Load()
		must(weakValue(held) == last && v.CompareAndSwap(held, new(weak.Make(o))))
		last = o
	})
}

// The delegate rows load a weak interface. The peer has a closure restore its type.
func delegateByWeakVar(objects []*object) func() {
	var v collector.WeakVar[fmt.Stringer]
	delegate := new(weakDelegate)
	v.Store(delegate)
	return visiting(objects, func(*object) { must(v.Load() == delegate) })
}

func delegateByAtomicWeak(objects []*object) func() {
	var v atomic.Pointer[func() fmt.Stringer]
	delegate := new(weakDelegate)
	w := weak.Make(delegate)
	v.Store(new(func() fmt.Stringer {
		if p := w.Value(); p != nil {
			return p
		}
		return nil
	}))
	return visiting(objects, func(*object) { must((*v.Load())() == delegate) })
}

func disableForEach(objects []*object) func() {
	return func() {
		for _, o := range objects {
			collector.DisableFor(o)
		}
		for _, o := range objects {
			collector.EnableFor(o)
		}
	}
}

func rootEachInMap(objects []*object) func() {
	var mu sync.Mutex
	counts := map[unsafe.Pointer]int{}
	return func() {
		for _, o := range objects {
			mu.Lock()
			counts[unsafe.Pointer(o)]++
			mu.Unlock()
		}
		for _, o := range objects {
			mu.Lock()
			if root := unsafe.Pointer(o); counts[root] == 1 {
				delete(counts, root)
			} else {
				counts[root]--
			}
			mu.Unlock()
		}
	}
}

func disableAndEnable() {
	collector.Disable()
	collector.Enable()
}

func liftAndRestoreLimits() {
	limit, percent := debug.SetMemoryLimit(1<<63-1), debug.SetGCPercent(-1)
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
}

func collectIfNeverNeeded(m *meter, size int) {
	defer collector.SetThreshold(collector.SetThreshold(1 << 62))
	calling(collector.CollectIfNeeded)(m, size)
}

var heapSamples = []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}

func readHeapMetrics() { metrics.Read(heapSamples) }
