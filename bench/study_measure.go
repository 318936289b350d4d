package main

import (
	"maps"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/nibs/nibs/bench/internal/results"
)

// An experiment is one contender at one setting. It changes the collector's
// settings for good, so it wants a process of its own.
type experiment struct {
	setting
	workers []*worker
	entries int
	// otherHeap is the live heap without the table: keys, their values and the harness.
	otherHeap float64
	figures   figures
}

func (s setting) measure(contender string) figures {
	member := studied.impls[slices.IndexFunc(studied.impls, func(i impl[*object, *object]) bool { return i.name == contender })]
	return s.measureTable(member.newTable)
}

func (s setting) measureTable(newTable func() table[*object, *object]) figures {
	e := &experiment{setting: s}
	setGC(100, math.MaxInt64)
	e.fill(newTable)
	setGC(s.GOGC, s.MemoryLimit)
	e.phase(e.plainBatch) // a warm-up, which leaves the next phase at the start of a GC cycle
	e.measureThroughput()
	e.measureLatency()
	if s.Deaths > 0 {
		setGC(-1, math.MaxInt64)
		e.measureLinger()
	}
	return e.figures
}

func setGC(percent int, memoryLimit int64) {
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(memoryLimit)
}

// fill makes the workers and their table, and weighs the table.
func (e *experiment) fill(newTable func() table[*object, *object]) {
	workers, keys := newWorkers(e.setting)
	values := generate(len(keys), newObject)
	e.workers, e.entries = workers, len(keys)
	var m meter
	m.weigh(e.entries, func() any {
		// These two lists are about to go, as they would keep the dead alive.
		lists := uintptr(cap(keys)+cap(values)) * unsafe.Sizeof(keys[0])
		e.otherHeap = readMetric(markedHeap) - float64(lists)
		t := newTable()
		t.storeEach(keys, values)
		for _, w := range workers {
			w.table = t
		}
		return t
	})
	runtime.KeepAlive(keys)
	runtime.KeepAlive(values)
	e.figures = m.figures()
	if e.entries < 100_000 {
		delete(e.figures, totalBytes) // the runtime's records come in chunks that would swamp the figure
	}
	settle()
}

const (
	markedHeap   = "/gc/heap/live:bytes"
	cyclesEnded  = "/gc/cycles/total:gc-cycles"
	secondsForGC = "/cpu/classes/gc/total:cpu-seconds"
)

func readMetric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	if sample[0].Value.Kind() == metrics.KindUint64 {
		return float64(sample[0].Value.Uint64())
	}
	return sample[0].Value.Float64()
}

// batchOps is the number of operations between two looks at whether to stop.
const batchOps = 256

func (e *experiment) plainBatch(worker int) { e.workers[worker].work(batchOps) }

// phase has every worker do batches for e.Time, and then until a GC cycle ends.
// So each phase spans whole cycles, and pays for as much garbage as it makes.
// It returns the size of the marked heap after each cycle that it saw end.
func (e *experiment) phase(batch func(worker int)) (ops int, marked []float64) {
	var (
		stop    atomic.Bool
		batches atomic.Int64
		group   sync.WaitGroup
	)
	start, cycles := time.Now(), readMetric(cyclesEnded)
	for i := range e.workers {
		group.Go(func() {
			n := int64(0)
			for ; n == 0 || !stop.Load(); n++ {
				batch(i)
			}
			batches.Add(n)
		})
	}
	for !stop.Load() {
		time.Sleep(2 * time.Millisecond)
		before := cycles
		if cycles = readMetric(cyclesEnded); cycles > before {
			marked = append(marked, readMetric(markedHeap))
		}
		if overtime := time.Since(start) - e.Time; overtime >= 0 && (cycles > before || !e.collects() || overtime >= e.Wait) {
			stop.Store(true)
		}
	}
	group.Wait()
	return int(batches.Load()) * batchOps, marked
}

func (e *experiment) measureThroughput() {
	var (
		m      meter
		marked []float64
	)
	cycles, gcSeconds := readMetric(cyclesEnded), readMetric(secondsForGC)
	m.time(func() (ops int) {
		ops, marked = e.phase(e.plainBatch)
		return ops
	})
	maps.Copy(e.figures, m.figures())
	e.figures[results.Throughput] = 1e9 / e.figures[wallTime]
	e.figures[results.GCCycles] = readMetric(cyclesEnded) - cycles
	if len(marked) > 0 { // the runtime updates both figures only as a cycle ends
		e.figures[results.GCTime] = (readMetric(secondsForGC) - gcSeconds) * 1e9 / float64(m.ops)
		e.figures[results.LoadedBytes] = (mean(marked) - e.otherHeap) / float64(e.entries)
	}
}

// measureLatency times every call, in a phase of its own so that the clock
// does not slow the throughput. Each latency includes one reading of the clock.
func (e *experiment) measureLatency() {
	newHistogram := func(int) *hdrhistogram.Histogram { return hdrhistogram.New(1, int64(time.Hour), 2) }
	histograms, origin := generate(len(e.workers), newHistogram), time.Now()
	// Unlike time.Now, time.Since reads the monotonic clock alone.
	now := func() int64 { return int64(time.Since(origin)) }
	e.phase(func(worker int) {
		w, latencies := e.workers[worker], histograms[worker]
		for range batchOps {
			w.prepare()
			start := now()
			w.perform()
			exitOn(latencies.RecordValue(now() - start))
		}
	})
	all := newHistogram(0)
	for _, latencies := range histograms {
		all.Merge(latencies)
	}
	for _, p := range results.Percentiles {
		e.figures[p.Unit] = float64(all.ValueAtPercentile(p.Percent))
	}

	all.Reset()
	for range 10_000 {
		start := now()
		exitOn(all.RecordValue(now() - start))
	}
	e.figures[results.ClockCost] = float64(all.ValueAtPercentile(50))
}

// lingerLimit is the number of GC cycles after which measureLinger gives up.
const lingerLimit = 32

// measureLinger counts the GC cycles from the death of a key until its value is
// freed. It forces them one by one and looks only in between, since a look
// during a cycle would keep the value alive. The workload goes on between cycles
// too, for the sake of tables that clean up only when they are called.
func (e *experiment) measureLinger() {
	const mostWatched = 1000
	w := e.workers[0]
	settle()
	// The oldest tenth have all but reached their lifetime.
	watched := w.killOldest(min(len(w.mortal)/10+1, mostWatched))
	var lingered []float64
	for cycle := 1; len(watched) > 0; cycle++ {
		w.work(batchOps)
		settle()
		watched = slices.DeleteFunc(watched, func(value weak.Pointer[object]) bool {
			done := value.Value() == nil || cycle == lingerLimit
			if done {
				lingered = append(lingered, float64(cycle))
			}
			return done
		})
	}
	runtime.KeepAlive(e.workers)
	e.figures[results.Linger], e.figures[results.MaxLinger] = mean(lingered), slices.Max(lingered)
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
