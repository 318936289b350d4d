package dispatch_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

func useProcessors(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

var computed atomic.Uint64

// compute takes about a nanosecond per step.
func compute(steps int) {
	x := uint64(steps)
	for range steps {
		x = x*6364136223846793005 + 1
	}
	computed.Store(x)
}

func TestWideningStartsTasksBehindBlockedOnes(t *testing.T) {
	for _, c := range []struct {
		name            string
		q               *dispatch.Queue
		tasks, spinners int
		oneByOne        bool
	}{
		{"idle process", dispatch.NewConcurrent("q"), 1000, 0, false},
		{"each queued after the last take", dispatch.NewConcurrent("q"), 100, 0, true},
		{"beside spinners", dispatch.NewConcurrent("q"), 32, 4, false},
		{"through a target", queueOfWidth(0, queueOfWidth(0, nil)), 100, 0, false},
		{"through a target beside spinners", queueOfWidth(0, queueOfWidth(0, nil)), 16, 4, false},
		{"background", dispatch.Global(dispatch.Background), 100, 0, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			useProcessors(t, 2)
			var wg sync.WaitGroup
			var stop atomic.Bool
			var started atomic.Int32
			release := make(chan struct{})
			defer func() { stop.Store(true); close(release); wg.Wait() }()
			for range c.spinners {
				wg.Go(func() {
					for !stop.Load() {
						compute(1000)
					}
				})
			}
			for i := range c.tasks {
				c.q.Async(counted(&wg, func() { started.Add(1); <-release }))
				if c.oneByOne || i == c.tasks-1 {
					requireSoon(t, func() bool { return int(started.Load()) == i+1 }, "a task waits behind blocked ones")
				}
			}
		})
	}
}

func TestWideningSparesTasksThatAreNotBlocked(t *testing.T) {
	var mu sync.Mutex
	locked := func(steps int) func() { return func() { mu.Lock(); defer mu.Unlock(); compute(steps) } }
	for _, c := range []struct {
		name  string
		tasks int
		task  func()
	}{
		{"short computations", 20_000, func() { compute(10_000) }},
		{"long computations", 200, func() { compute(2_000_000) }},
		{"short turns at a mutex", 20_000, locked(5000)},
		{"long turns at a mutex", 200, locked(1_000_000)},
	} {
		t.Run(c.name, func(t *testing.T) {
			useProcessors(t, 2)
			q := dispatch.NewConcurrent("q")
			var o occupancy
			for range c.tasks {
				q.Async(func() { o.during(c.task) })
			}
			q.BarrierSync(emptyTask)
			t.Log("peak", o.peak.Load())
			assert.LessOrEqual(t, int(o.peak.Load()), 32) // a loaded machine may cause a few doublings
		})
	}
}

func TestWideningIsEagerUpToAGivenWidth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, release := dispatch.NewConcurrent("q", dispatch.WithWidth(300)), make(chan struct{})
		defer close(release)
		for range 301 {
			q.Async(func() { <-release })
		}
		synctest.Wait() // no time passes
		assert.Equal(t, 1, q.Backlog())
	})
}

func TestWideningSharesOneBudget(t *testing.T) {
	const budget = 8000
	synctest.Test(t, func(t *testing.T) {
		var o occupancy
		fill := func(q *dispatch.Queue, tasks int) chan struct{} {
			release := make(chan struct{})
			for range tasks {
				q.Async(func() { o.during(func() { <-release }) })
			}
			for range 20 {
				quiesce()
			}
			return release
		}
		first := fill(dispatch.NewConcurrent("first"), 5000)
		defer close(fill(dispatch.NewConcurrent("second"), 5000))
		assert.EqualValues(t, budget, o.now.Load())
		defer close(fill(dispatch.NewConcurrent("late"), 10))
		assert.EqualValues(t, budget+1, o.now.Load(), "each queue can start one")
		defer close(fill(dispatch.NewConcurrent("own limit", dispatch.WithWidth(10)), 10))
		assert.EqualValues(t, budget+11, o.now.Load(), "a given width is outside the budget")
		close(first)
		for range 20 {
			quiesce()
		}
		assert.EqualValues(t, 5020, o.now.Load(), "the budget came back")
	})
}
