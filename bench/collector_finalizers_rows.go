package main

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func init() {
	versusCleanup := func(name string, sizes []int, work func(*meter, finalizing, int)) row {
		return versus(name, sizes, "cleanup",
			func(m *meter, size int) { work(m, byOnFinalize, size) },
			func(m *meter, size int) { work(m, byAddCleanup, size) })
	}
	widerRows = append(widerRows,
		versusCleanup("collector-finalize", smallAndMedium, registerFinalizers),
		versusCleanup("collector-finalize-stop", smallAndMedium, stopFinalizers),
		versusCleanup("collector-finalize-run", smallAndMedium, runFinalizers).in(cpuTime),
		versusCleanup("collector-finalize-gc-cycle", medium, cycleWithFinalizers).in(cpuTime),
		versusCleanup("collector-finalize-bytes", medium, weighFinalizers).in(totalBytes).steadily(),
		versusCleanup("collector-worst-finalize", large, worstFinalizer).in(worstTime),
		versusCleanup("collector-exhaustively", []int{10, 1e5}, collectFinalizers),
		versus("collector-exhaustively-context", hundreds, "cleanup", collectWithContext, func(m *meter, size int) { collectFinalizers(m, byAddCleanup, size) }),
		versus("collector-worst-new-table", []int{3e5}, "mutex",
			worstNewTable(func(key *object) any { t := maptable.WeakToStrong[object, int](); t.Store(key, 0); return t }),
			worstNewTable(func(key *object) any { t := newMutexWeakKeys[int](); t.storeEach([]*object{key}, []int{0}); return t }),
		).in(worstTime),
	)
}

// A finalizing is a way to have deaths counted.
type finalizing struct {
	watch        func(o *object, deaths *atomic.Int64)
	watchAndStop func(objects []*object, deaths *atomic.Int64)
	collect      func() // returns when no death is left to count
}

func countDeath(deaths *atomic.Int64) { deaths.Add(1) }

var byOnFinalize = finalizing{
	watch: func(o *object, deaths *atomic.Int64) { collector.OnFinalize(o, countDeath, deaths) },
	watchAndStop: func(objects []*object, deaths *atomic.Int64) {
		for _, f := range generate(len(objects), func(i int) collector.Finalizer { return collector.OnFinalize(objects[i], countDeath, deaths) }) {
			f.Stop()
		}
	},
	collect: collector.CollectExhaustively,
}

var byAddCleanup = finalizing{
	watch: func(o *object, deaths *atomic.Int64) { runtime.AddCleanup(o, countDeath, deaths) },
	watchAndStop: func(objects []*object, deaths *atomic.Int64) {
		for _, c := range generate(len(objects), func(i int) runtime.Cleanup { return runtime.AddCleanup(objects[i], countDeath, deaths) }) {
			c.Stop()
		}
	},
	collect: func() {
		// As for nibs, only a cycle without deaths shows that no chain goes on.
		for {
			before, _ := cleanupCounts()
			runtime.GC()
			queued, executed := cleanupCounts()
			if queued == before {
				return
			}
			for ; executed < queued; _, executed = cleanupCounts() {
				runtime.Gosched()
			}
		}
	},
}

var cleanupSamples = []metrics.Sample{{Name: "/gc/cleanups/queued:cleanups"}, {Name: "/gc/cleanups/executed:cleanups"}}

func cleanupCounts() (queued, executed uint64) {
	metrics.Read(cleanupSamples)
	return cleanupSamples[0].Value.Uint64(), cleanupSamples[1].Value.Uint64()
}

// watchAll returns the count of the objects' deaths.
func (f finalizing) watchAll(objects []*object) *atomic.Int64 {
	deaths := new(atomic.Int64)
	for _, o := range objects {
		f.watch(o, deaths)
	}
	return deaths
}

func registerFinalizers(m *meter, f finalizing, size int) {
	onNewObjects(func(objects []*object) func() { return func() { f.watchAll(objects) } })(m, size)
}

func stopFinalizers(m *meter, f finalizing, size int) {
	var deaths atomic.Int64
	onNewObjects(func(objects []*object) func() {
		return func() { f.watchAndStop(objects, &deaths); runtime.KeepAlive(objects) }
	})(m, size)
	expect("stopped finalizers that ran", int(deaths.Load()), 0)
}

// runFinalizers times whole lives, under ordinary GC cycles.
func runFinalizers(m *meter, f finalizing, size int) {
	m.repeat(func() int {
		for deaths := f.watchAll(generate(size, newObject)); deaths.Load() < int64(size); {
			settle()
		}
		return size
	})
}

func cycleWithFinalizers(m *meter, f finalizing, size int) {
	objects := generate(size, newObject)
	f.watchAll(objects)
	for range 4 { // until they are old
		settle()
	}
	m.repeat(func() int { settle(); return 1 })
	runtime.KeepAlive(objects)
}

func weighFinalizers(m *meter, f finalizing, size int) {
	objects := generate(size, newObject)
	for m.more() {
		m.weigh(size, func() any { return f.watchAll(objects) })
	}
	runtime.KeepAlive(objects)
}

// collectFinalizers times one collection that must see size deaths through.
func collectFinalizers(m *meter, f finalizing, size int) {
	defer collector.Enable()
	for collector.Disable(); m.more(); {
		deaths := f.watchAll(generate(size, newObject))
		m.time(func() int { f.collect(); return 1 })
		expect("deaths", int(deaths.Load()), size)
	}
}

func collectWithContext(m *meter, size int) {
	f, ctx := byOnFinalize, cancellable()
	f.collect = func() { exitOn(collector.CollectExhaustivelyContext(ctx)) }
	collectFinalizers(m, f, size)
}

// worstOnNewObjects finds the slowest of the calls, one for each of size new objects.
// The GC cycles that they cause have all the earlier ones to sweep.
func worstOnNewObjects(m *meter, size int, call func(*object)) {
	onNewObjects(func(objects []*object) func() {
		return visiting(objects, func(o *object) {
			m.timeCall(func() { call(o) })
		})
	})(m, size)
}

func worstFinalizer(m *meter, f finalizing, size int) {
	var deaths atomic.Int64
	worstOnNewObjects(m, size, func(o *object) { f.watch(o, &deaths) })
}

func worstNewTable(holding func(key *object) any) workload {
	return func(m *meter, size int) {
		tables := make([]any, size)
		worstOnNewObjects(m, size, func(key *object) { tables[key.id] = holding(key) })
	}
}
