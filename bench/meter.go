package main

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/nibs/nibs/bench/internal/results"
)

type (
	unit    = results.Unit
	figures = results.Figures
)

// The units of the rows. Less is better in all of them.
const (
	wallTime    unit = "ns/op"
	cpuTime          = results.CPUTime // of the whole process: the GC and background work count
	worstTime   unit = "worst-ns"
	allocations unit = "allocs/op"
	allocated   unit = "B/op"
	heapBytes        = results.HeapBytes
	totalBytes       = results.TotalBytes // the heap, and the runtime's records of weak pointers and cleanups

	peakGoroutines unit = "goroutines/core"
)

// A meter tells a workload how long to go on, and adds up what it measures.
type meter struct {
	// more reports whether to do another step. It is true at least once, and
	// a workload calls it until it is false, as with [testing.B.Loop].
	more         func() bool
	beforeTiming func()
	// A rehearsal only shows that a workload runs, so it may cut down what doesn't depend on the size.
	rehearsal bool

	ops    int
	totals figures
	worst  time.Duration

	otherGoroutines int
	mostGoroutines  atomic.Int64
}

// during returns a more function whose clock starts at its first call.
func during(budget time.Duration) func() bool {
	var start time.Time
	return func() bool {
		if start.IsZero() {
			start = time.Now()
			return true
		}
		return time.Since(start) < budget
	}
}

// time measures work, which returns how many operations it did.
func (m *meter) time(work func() (ops int)) {
	if m.beforeTiming != nil {
		m.beforeTiming()
	}
	before := memStats()
	startCPU, start := processCPU(), time.Now()
	ops := work()
	wall, cpu := time.Since(start), processCPU()-startCPU
	after := memStats()
	m.add(ops, figures{
		wallTime:    float64(wall),
		cpuTime:     float64(cpu),
		allocations: float64(after.Mallocs - before.Mallocs),
		allocated:   float64(after.TotalAlloc - before.TotalAlloc),
	})
}

// repeat times step for as long as the meter wants more. A step should take
// tens of microseconds or longer, to hide the cost of asking.
func (m *meter) repeat(step func() (ops int)) {
	m.time(func() (ops int) {
		for m.more() {
			ops += step()
		}
		return ops
	})
}

// timeCall keeps the time of the slowest call that it is given.
func (m *meter) timeCall(call func()) {
	start := time.Now()
	call()
	m.worst = max(m.worst, time.Since(start), 1) // a coarse clock may not tick
}

// fixed returns n, an amount of work that is the same at every size, or a little of it in a rehearsal.
func (m *meter) fixed(n int) int {
	if m.rehearsal {
		return max(n/1000, 1)
	}
	return n
}

// weigh measures the memory that build's result holds, per item.
func (m *meter) weigh(items int, build func() any) {
	// A cleanup holds what it refers to for one more cycle.
	settledMemStats := func() runtime.MemStats { settle(); settle(); return memStats() }
	before := settledMemStats()
	built := build()
	after := settledMemStats()
	runtime.KeepAlive(built)
	if m.ops > 0 {
		return // the runtime reuses its records, so only the first weighing sees them
	}
	heap := float64(after.HeapAlloc) - float64(before.HeapAlloc)
	// Weak pointers count under GCSys and cleanups under OtherSys. Both move in
	// chunks, so the figure means little for a small table.
	records := float64(after.GCSys+after.OtherSys) - float64(before.GCSys+before.OtherSys)
	m.add(items, figures{heapBytes: heap, totalBytes: heap + records})
}

// countGoroutinesFromHere leaves the goroutines that exist now out of the peak.
func (m *meter) countGoroutinesFromHere() { m.otherGoroutines = runtime.NumGoroutine() }

// noteGoroutines samples the peak. Unlike the other methods, it is for tasks to call.
func (m *meter) noteGoroutines() {
	now := int64(max(runtime.NumGoroutine()-m.otherGoroutines, 1))
	for most := m.mostGoroutines.Load(); now > most; most = m.mostGoroutines.Load() {
		m.mostGoroutines.CompareAndSwap(most, now)
	}
}

func (m *meter) add(ops int, amounts figures) {
	if m.totals == nil {
		m.totals = figures{}
	}
	m.ops += ops
	for u, amount := range amounts {
		m.totals[u] += amount
	}
}

func (m *meter) figures() figures {
	result := figures{}
	for u, total := range m.totals {
		result[u] = total / float64(m.ops)
	}
	if m.worst > 0 {
		result[worstTime] = float64(m.worst)
	}
	if most := m.mostGoroutines.Load(); most > 0 {
		result[peakGoroutines] = float64(most) / float64(cores())
	}
	return result
}

func memStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// settle runs one GC cycle and waits for the work that it sets off, be that a
// peer's cleanups or the nibs sweeper. It knows of neither, so it favours neither.
func settle() {
	runtime.GC()
	samples := []metrics.Sample{
		{Name: "/gc/cleanups/queued:cleanups"},
		{Name: "/gc/cleanups/executed:cleanups"},
		{Name: "/sched/goroutines/running:goroutines"},
		{Name: "/sched/goroutines/runnable:goroutines"},
	}
	count := func(i int) uint64 { return samples[i].Value.Uint64() }
	// The counts are approximate, so one quiet look proves little.
	for quietLooks := 0; quietLooks < 2; {
		time.Sleep(time.Millisecond)
		metrics.Read(samples)
		quietLooks++
		if count(0) > count(1) || count(2)+count(3) > 1 {
			quietLooks = 0
		}
	}
}
