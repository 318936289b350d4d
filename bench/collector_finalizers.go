package main

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func init() {
	add := func(name string, sizes []int, u unit, workload func(*meter, finalizing, int)) {
		r := versus("collector-"+name, sizes, "cleanup",
			func(m *meter, size int) { workload(m, byOnFinalize, size) },
			func(m *meter, size int) { workload(m, byAddCleanup, size) })
		r.unit, r.steady = u, u == totalBytes
		widerRows = append(widerRows, r)
	}
	add("finalize", []int{1000, 100_000}, wallTime, registerFinalizers)
	add("finalize-stop", []int{1000, 100_000}, wallTime, stopFinalizers)
	add("finalize-run", []int{1000, 100_000}, cpuTime, runFinalizers)
	add("finalize-gc-cycle", []int{100_000}, cpuTime, cycleWithFinalizers)
	add("finalize-bytes", []int{100_000}, totalBytes, weighFinalizers)
	add("finalize-worst", []int{1_000_000}, worstTime, slowestFinalizer)
	add("exhaustively", []int{10, 100_000}, wallTime, collectFinalizers)

	widerRows = append(widerRows, versus("collector-new-table-worst", []int{300_000}, "mutex",
		slowestNewTable(func(key *object) any { t := maptable.WeakToStrong[object, int](); t.Store(key, 0); return t }),
		slowestNewTable(func(key *object) any { t := newMutexWeakKeys[int](); t.storeEach([]*object{key}, []int{0}); return t })))
	widerRows[len(widerRows)-1].unit = worstTime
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

// slowestCall finds the slowest of the calls, one for each of size new objects.
// The GC cycles that they cause have all the earlier ones to sweep.
func slowestCall(m *meter, size int, call func(*object)) {
	onNewObjects(func(objects []*object) func() {
		return visiting(objects, func(o *object) {
			start := time.Now()
			call(o)
			m.worst = max(m.worst, time.Since(start), 1)
		})
	})(m, size)
}

func slowestFinalizer(m *meter, f finalizing, size int) {
	var deaths atomic.Int64
	slowestCall(m, size, func(o *object) { f.watch(o, &deaths) })
}

func slowestNewTable(holding func(key *object) any) func(*meter, int) {
	return func(m *meter, size int) {
		tables := make([]any, size)
		slowestCall(m, size, func(key *object) { tables[key.id] = holding(key) })
	}
}
