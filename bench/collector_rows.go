package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nibs/nibs/collector"
)

func init() {
	small, both := []int{1000}, []int{1000, 100_000}
	widerRows = append(widerRows,
		versus("collector-make-weak", both, "weak", onNewObjects(makeWeaks), onNewObjects(makeWeakPointers)),
		versus("collector-make-weak-again", small, "weak", onObjects(makeWeaks), onObjects(makeWeakPointers)),
		versus("collector-weak-load", both, "weak", onObjects(loadWeaks), onObjects(loadWeakPointers)),
		versus("collector-weakvar-load", both, "atomic", onObjects(loadWeakVars), onObjects(loadAtomicWeaks)),
		versus("collector-weakvar-store", small, "atomic", onObjects(storeWeakVar), onObjects(storeAtomicWeak)),
		versus("collector-weakvar-swap", small, "atomic", onObjects(swapWeakVar), onObjects(swapAtomicWeak)),
		versus("collector-weakvar-compare-and-swap", small, "atomic", onObjects(compareAndSwapWeakVar), onObjects(compareAndSwapAtomicWeak)),
		versus("collector-weakvar-interface", small, "atomic", onObjects(delegateByWeakVar), onObjects(delegateByAtomicWeak)),
		versus("collector-disable-for", both, "map", onObjects(disableForEach), onObjects(rootEachInMap)),
		versus("collector-disable", []int{10}, "debug", calling(disableAndEnable), calling(liftAndRestoreLimits)),
		versus("collector-if-needed", small, "metrics", collectIfNeverNeeded, calling(readHeapMetrics)),
		versus("collector-read-stats", small, "metrics", calling(func() { collector.ReadStats() }), calling(func() { cleanupCounts() })),
	)
}

// versus returns a row on which nibs should be no slower than one expert peer.
func versus(name string, sizes []int, peerName string, own, peer func(*meter, int)) row {
	return row{
		name: name, sizes: sizes, unit: wallTime, targets: []target{timesBest(1)},
		contenders: []contender{{"nibs", ours, own}, {peerName, expert, peer}},
	}
}

// calling times size calls a step.
func calling(call func()) func(*meter, int) {
	return func(m *meter, size int) {
		m.repeat(func() int {
			for range size {
				call()
			}
			return size
		})
	}
}

// An objectPass prepares a step that does one operation on each object.
type objectPass func(objects []*object) (step func())

func onObjects(prepare objectPass) func(*meter, int) {
	return func(m *meter, size int) {
		objects := generate(size, newObject)
		step := prepare(objects)
		step()
		m.repeat(func() int { step(); return size })
		runtime.KeepAlive(objects)
	}
}

func onNewObjects(prepare objectPass) func(*meter, int) {
	return func(m *meter, size int) {
		for m.more() {
			step := prepare(generate(size, newObject))
			m.time(func() int { step(); return size })
		}
	}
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
			mustLoad(w.Load() == objects[i])
		}
	}
}

func loadWeakPointers(objects []*object) func() {
	weaks := generate(len(objects), func(i int) weak.Pointer[object] { return weak.Make(objects[i]) })
	return func() {
		for i, w := range weaks {
			mustLoad(w.Value() == objects[i])
		}
	}
}

func mustLoad(right bool) {
	if !right {
		panic("loaded the wrong object")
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
			mustLoad(variables[i].Load() == objects[i])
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
			mustLoad(weakValue(variables[i].Load()) == objects[i])
		}
	}
}

// visiting makes a step of visit, whose indirect call is lost in that of weak.Make.
func visiting(objects []*object, visit func(*object)) func() {
	return func() {
		for _, o := range objects {
			visit(o)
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
	return visiting(objects, func(o *object) { mustLoad(v.Swap(o) != o) })
}

func swapAtomicWeak(objects []*object) func() {
	var v atomicWeak
	return visiting(objects, func(o *object) { mustLoad(weakValue(v.Swap(new(weak.Make(o)))) != o) })
}

func compareAndSwapWeakVar(objects []*object) func() {
	var v collector.WeakVar[*object]
	var last *object
	return visiting(objects, func(o *object) {
		mustLoad(v.CompareAndSwap(last, o))
		last = o
	})
}

func compareAndSwapAtomicWeak(objects []*object) func() {
	var v atomicWeak
	var last *object
	return visiting(objects, func(o *object) {
		held := v.Load()
		mustLoad(weakValue(held) == last && v.CompareAndSwap(held, new(weak.Make(o))))
		last = o
	})
}

type weakDelegate struct{ object }

func (*weakDelegate) String() string { return "delegate" }

// The delegate rows load a weak interface. The peer has a closure restore its type.
func delegateByWeakVar(objects []*object) func() {
	var v collector.WeakVar[fmt.Stringer]
	delegate := new(weakDelegate)
	v.Store(delegate)
	return visiting(objects, func(*object) { mustLoad(v.Load() == delegate) })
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
	return visiting(objects, func(*object) { mustLoad((*v.Load())() == delegate) })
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
