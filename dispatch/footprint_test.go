package dispatch_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"
)

func liveHeapBytes() int64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// capturingTask returns a task that holds an object, and a check that the object is gone.
func capturingTask(then func()) (task func(), freed func() bool) {
	object := new([1024]byte)
	watch := weak.Make(object)
	return func() { object[0]++; then() }, func() bool { runtime.GC(); return watch.Value() == nil }
}

func TestNoGoroutineAtImportOrWhileIdle(t *testing.T) {
	assert.NoError(t, goroutinesAtImport)
	before := goleak.IgnoreCurrent()
	for _, q := range []*dispatch.Queue{queueOfWidth(1, nil), queueOfWidth(0, nil), queueOfWidth(50, dispatch.Global(dispatch.Low))} {
		for range 1000 {
			q.Async(runtime.Gosched)
		}
		q.BarrierSync(q.Suspend)
		q.Async(emptyTask)
		goleak.VerifyNone(t, before)
		runtime.KeepAlive(q)
	}
}

func TestIdleQueueIsSmall(t *testing.T) {
	target := dispatch.NewSerial("target")
	for name, newQueue := range map[string]func() *dispatch.Queue{
		"serial":     func() *dispatch.Queue { return queueOfWidth(1, nil) },
		"concurrent": func() *dispatch.Queue { return queueOfWidth(0, nil) },
		"targeted":   func() *dispatch.Queue { return queueOfWidth(4, target) },
	} {
		queues := make([]*dispatch.Queue, 10_000)
		before := liveHeapBytes()
		for i := range queues {
			queues[i] = newQueue()
			queues[i].Async(emptyTask)
			queues[i].BarrierSync(emptyTask)
		}
		assert.Less(t, (liveHeapBytes()-before)/int64(len(queues)), int64(256), name)
		runtime.KeepAlive(queues)
	}
}

// poolsKeepWhatTheyGet is false under the race detector, which drops some.
func poolsKeepWhatTheyGet() bool {
	pool := sync.Pool{New: func() any { return new(int) }}
	return testing.AllocsPerRun(1, func() {
		for range 1000 {
			pool.Put(pool.Get())
		}
	}) < 50
}

func TestSteadyQueueDoesNotAllocate(t *testing.T) {
	for _, width := range []int{1, 0, 4} {
		q := queueOfWidth(width, nil)
		assert.Zero(t, testing.AllocsPerRun(100, func() { q.Sync(emptyTask) }), "Sync, width %d", width)

		const burst = 1000
		var wg sync.WaitGroup
		done := wg.Done
		allowed := 10 // for a widener's timer
		if width == 1 && poolsKeepWhatTheyGet() {
			allowed = 0
		}
		perBurst := leastUpTo(allowed, func() int { // the count is of the whole process
			return int(testing.AllocsPerRun(100, func() {
				wg.Add(burst)
				for range burst {
					q.Async(done)
				}
				wg.Wait()
			}))
		})
		assert.LessOrEqual(t, perBurst, allowed, "%d calls of Async, width %d", burst, width)
	}
}

func TestFinishedTaskLetsGoWhileItsWorkerGoesOn(t *testing.T) {
	bounded := func(q *dispatch.Queue, task func()) { assert.NoError(t, q.AsyncBounded(t.Context(), 9, task)) }
	for name, submit := range map[string]submission{"Async": viaAsync, "BarrierAsync": viaBarrierAsync, "AsyncBounded": bounded} {
		t.Run(name, func(t *testing.T) {
			for _, q := range []*dispatch.Queue{queueOfWidth(1, nil), queueOfWidth(0, nil), queueOfWidth(1, queueOfWidth(0, nil)), dispatch.NewSerial("q", dispatch.WithProfiling())} {
				release := make(chan struct{})
				task, freed := capturingTask(emptyTask)
				q.Suspend()
				submit(q, task)
				q.Async(func() { <-release })
				q.Async(emptyTask)
				q.Resume()
				requireSoon(t, freed, "the capture is held")
				close(release)
				q.BarrierSync(emptyTask)
			}
		})
	}
}

func TestAbandonedSyncLetsGoWhileTheMainQueueIsBusy(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	dispatch.Main().Async(func() { <-release })
	task, freed := capturingTask(emptyTask)
	q := dispatch.NewSerial("q", dispatch.WithTarget(dispatch.Main()))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer cancel()
		for q.Backlog() == 0 {
			runtime.Gosched()
		}
	}()
	assert.Error(t, q.SyncContext(ctx, task))
	requireSoon(t, freed, "the capture is held")
}

func TestMemoryOfAMillionWaitingTasksComesBack(t *testing.T) {
	const tasks = 1_000_000
	for _, width := range []int{1, 0} {
		q := queueOfWidth(width, nil)
		var ran atomic.Int32
		task := func() { ran.Add(1) }
		before := liveHeapBytes()
		q.Suspend()
		for range tasks {
			q.Async(task)
		}
		assert.Equal(t, tasks, q.Backlog())
		assert.Less(t, liveHeapBytes()-before, int64(16*tasks))
		q.Resume()
		q.BarrierSync(func() { assert.Less(t, liveHeapBytes()-before, int64(tasks/4)) })
		assert.EqualValues(t, tasks, ran.Load())
	}
}

func TestDroppedQueueRunsPendingWorkAndThenDies(t *testing.T) {
	q, release := dispatch.NewSerial("q"), make(chan struct{})
	var ran atomic.Bool
	q.Async(func() { <-release })
	q.Async(func() { ran.Store(true) })
	ranAtDeath := make(chan bool, 1)
	runtime.AddCleanup(q, func(ran *atomic.Bool) { ranAtDeath <- ran.Load() }, &ran)
	runtime.GC()
	close(release)
	requireSoon(t, func() bool { runtime.GC(); return len(ranAtDeath) > 0 }, "the queue lives on")
	assert.True(t, <-ranAtDeath)
}

func TestDroppedSuspendedQueueIsGarbage(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for _, width := range []int{1, 0} {
		for _, target := range []*dispatch.Queue{nil, dispatch.Global(dispatch.Default)} {
			q := queueOfWidth(width, target)
			task, freed := capturingTask(func() { t.Error("a task ran on", q.Label()) })
			q.BarrierAsync(q.Suspend)
			for range 100 {
				q.Async(task)
			}
			q.BarrierAsync(task)
			requireSoon(t, freed, "the capture is held")
		}
	}
}

func TestDroppedChildOfASuspendedTargetIsGarbage(t *testing.T) {
	child := queueOfWidth(0, dispatch.NewSerial("target", dispatch.Inactive()))
	task, freed := capturingTask(emptyTask)
	for range 10 * runtime.GOMAXPROCS(0) {
		child.Async(task)
	}
	requireSoon(t, freed, "the capture is held")
}
