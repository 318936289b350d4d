package collector_test

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// keepDoing repeats fn on another goroutine until the test ends.
func keepDoing(t *testing.T, fn func()) {
	var group sync.WaitGroup
	group.Go(func() {
		for t.Context().Err() == nil {
			fn()
			runtime.Gosched()
		}
	})
	t.Cleanup(group.Wait)
}

func owningTable(relinquish func(*node)) *maptable.Table[int, *node] {
	return maptable.New(pointerfunctions.Strong[int](), pointerfunctions.Value[*node]().WithOwnership(nil, relinquish))
}

// A link makes to live until from is dead and swept.
type link func(from, to *node)

func finalizerLink(from, to *node) { collector.OnFinalize(from, func(*node) {}, to) }

// assertChainIsCollected drops a chain that uses the links in turn.
func assertChainIsCollected(t *testing.T, depth int, links ...link) {
	nodes := newNodes(depth + 1)
	for i := range depth {
		links[i%len(links)](nodes[i], nodes[i+1])
	}
	var finalized atomic.Bool
	collector.OnFinalize(nodes[depth], finalized.Store, true)
	last := collector.MakeWeak(nodes[depth])
	clear(nodes)
	collector.CollectExhaustively()
	assert.Nil(t, last.Load())
	assert.True(t, finalized.Load())
}

func TestCollectFollowsChains(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // hundreds of small GC cycles cost far less on one core
	table, ephemerons := maptable.WeakToStrong[node, *node](), maptable.Ephemeron[node, *node]()
	anchor := new(node)
	droppedOwner := func(from, to *node) {
		owner := owningTable(func(*node) {})
		owner.Store(0, to)
		collector.OnFinalize(from, runtime.KeepAlive, any(owner))
	}
	droppedEphemeron := func(from, to *node) {
		dropped := maptable.Ephemeron[node, *node]()
		dropped.Store(anchor, to)
		collector.OnFinalize(from, runtime.KeepAlive, any(dropped))
	}
	for name, links := range map[string][]link{
		"finalizers": {finalizerLink},
		"table":      {table.Store},
		"mixed":      {finalizerLink, table.Store, ephemerons.Store, droppedOwner, droppedEphemeron},
	} {
		t.Run(name, func(t *testing.T) {
			assertChainIsCollected(t, 100, links...)
			assert.Zero(t, table.Len())
			assert.Zero(t, ephemerons.Len())
		})
	}
	runtime.KeepAlive(anchor)
}

func TestCollectAmongOtherGoroutines(t *testing.T) {
	for name, collectors := range map[string]int{"that make garbage": 1, "that also collect": 4} {
		t.Run(name, func(t *testing.T) {
			table := maptable.WeakToStrong[node, *node](maptable.WithRemovalHook(func(_, _ *node, _ maptable.Cause) {}))
			// Every round finds new garbage, but only so much: without a bound, a slow
			// round would leave more for the next, and make that slower still.
			var key *node
			var made, madeAt uint64
			keepDoing(t, func() {
				if passes := collector.ReadStats().Passes; passes != madeAt {
					made, madeAt = 0, passes
				}
				if made++; made <= 200 {
					key = new(node)
					table.Store(key, nil)
					finalizerLink(key, nil)
				}
			})
			var group sync.WaitGroup
			for i := range collectors {
				group.Go(func() {
					for range 4 {
						assertChainIsCollected(t, 1+2*i, finalizerLink, table.Store)
					}
				})
			}
			group.Wait()
		})
	}
}

func TestCollectReturnsAlthoughAFinalizerRenewsItself(t *testing.T) {
	var ran atomic.Int32
	var renew func()
	renew = func() {
		if ran.Add(1); t.Context().Err() == nil {
			whenDead(renew)
		}
	}
	whenDead(renew)
	collector.CollectExhaustively()
	assert.Positive(t, ran.Load())
}

func TestCollectServesAndAwaitsAHookThatWaitsForAnotherDeath(t *testing.T) {
	pauseGC(t)
	var started, finished atomic.Bool
	awaited := make(chan struct{})
	whenDead(func() { started.Store(true); <-awaited; finished.Store(true) })
	gcUntil(t, started.Load)
	awaitIdle(t, goleak.IgnoreAnyFunction("github.com/nibs/nibs/internal/sweep.(*batch).work"))

	whenDead(func() { close(awaited) })
	collector.CollectExhaustively()
	assert.True(t, finished.Load())
}

func TestCollectWithACancelledContextDoesNothing(t *testing.T) {
	pauseGC(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	before := gcCycles()
	assert.ErrorIs(t, collector.CollectExhaustivelyContext(ctx), context.Canceled)
	assert.Equal(t, before, gcCycles())
}

func TestOneOldDeathAmongManyLivesIsSweptWithinTheRatio(t *testing.T) {
	pauseGC(t)
	const size = 30_000
	assertMisuse(t, func() { collector.SetFullSweepRatio(0) }, "collector.SetFullSweepRatio", "use 1")
	defer collector.SetFullSweepRatio(collector.SetFullSweepRatio(1))

	for _, ratio := range []int{1, 3, 8} {
		collector.SetFullSweepRatio(ratio)
		nodes, table := newNodes(size), maptable.WeakToStrong[node, int]()
		for _, n := range nodes {
			table.Store(n, 0)
			finalizerLink(n, nil)
		}
		collector.CollectExhaustively()
		awaitIdle(t) // no pass is under way
		before := collector.ReadStats()
		nodes[size-1] = nil
		for passes := 0; collector.ReadStats().Deaths < before.Deaths+2; passes++ {
			require.Less(t, passes, ratio+1, "ratio %d", ratio)
			sweepOnce(t)
		}
		assert.Equal(t, size-1, table.Len())
		after := collector.ReadStats() // may include a late pass, after the last collection
		assert.InEpsilon(t, 2*size/ratio, (after.Probes-before.Probes)/(after.Passes-before.Passes), 0.25, "probes per pass at ratio %d", ratio)
		runtime.KeepAlive(nodes)
		collector.CollectExhaustively()
	}
}

// sweepOnce runs an ordinary GC cycle and waits for the pass that follows it.
// GC must be paused, and no pass under way.
func sweepOnce(t *testing.T) {
	before := collector.ReadStats().Passes
	runtime.GC()
	require.Eventually(t, func() bool { return collector.ReadStats().Passes > before }, 30*time.Second, time.Millisecond)
	awaitIdle(t)
}

func TestStoppedFinalizersDoNotDelayOldOnes(t *testing.T) {
	pauseGC(t)
	owner, last := new(node), new(node)
	var crowd []collector.Finalizer
	var waiting atomic.Int32
	for i, n := range newNodes(100_000) {
		if i%1000 == 0 { // so that one is near the end, wherever the sweep begins
			waiting.Add(1)
			collector.OnFinalize(last, func(int) { waiting.Add(-1) }, 0)
		}
		n.next, owner = owner, n
		crowd = append(crowd, collector.OnFinalize(n, call, nil))
	}
	collector.CollectExhaustively()
	awaitIdle(t)
	for _, f := range crowd {
		f.Stop()
	}
	runtime.KeepAlive(owner)
	runtime.KeepAlive(last)
	for passes := 0; waiting.Load() > 0; passes++ {
		require.Less(t, passes, 16)
		sweepOnce(t)
	}
}

func TestTablesCleanThemselvesUnderATightMemoryLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1))
	var garbage atomic.Pointer[[1 << 10]byte]
	keepDoing(t, func() { garbage.Store(new([1 << 10]byte)) })

	kept, dropped := maptable.WeakToStrong[node, *node](), maptable.WeakToStrong[node, *node]()
	key, value := new(node), new(node)
	dropped.Store(key, value)
	var freed atomic.Bool
	collector.OnFinalize(value, freed.Store, true)
	for range 500 {
		kept.Store(new(node), nil)
	}
	runtime.KeepAlive(dropped)
	assert.Eventually(t, func() bool { return freed.Load() && kept.Len() == 0 }, 30*time.Second, time.Millisecond)
	assertChainIsCollected(t, 10, finalizerLink, kept.Store)
	runtime.KeepAlive(key)
}

func TestNoGoroutineWhileIdle(t *testing.T) {
	pauseGC(t)
	table, key := maptable.WeakToStrong[node, int](), new(node)
	table.Store(key, 0)
	table.Store(new(node), 0)
	defer collector.OnFinalize(key, call, nil).Stop()
	gcUntil(t, func() bool { return table.Len() == 1 })
	awaitIdle(t)
	runtime.KeepAlive(key)
}

func TestTablesOutliveTheirBubble(t *testing.T) {
	var removed, relinquished atomic.Int32
	var table *maptable.Table[*node, int]
	keys := newNodes(10)
	synctest.Test(t, func(*testing.T) {
		table = maptable.WeakToStrong[node, int](maptable.WithRemovalHook(func(*node, int, maptable.Cause) { removed.Add(1) }))
		owner := owningTable(func(*node) { relinquished.Add(1) })
		for i, key := range keys {
			table.Store(key, i)
			owner.Store(i, new(node))
		}
	})
	clear(keys)
	gcUntil(t, func() bool { return removed.Load() == 10 && relinquished.Load() == 10 })
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			assertChainIsCollected(t, 4, finalizerLink, func(from, to *node) {
				table.Store(from, 0)
				from.next = to
			})
			assert.Zero(t, table.Len())
		})
	}
}

func TestCollectInABubbleLetsTheClockRunForItsHooks(t *testing.T) {
	pauseGC(t)
	awaitIdle(t)
	synctest.Test(t, func(t *testing.T) {
		var woke atomic.Int32
		for range 10 {
			whenDead(func() { time.Sleep(time.Hour); woke.Add(1) })
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
		defer cancel()
		assert.NoError(t, collector.CollectExhaustivelyContext(ctx))
		assert.EqualValues(t, 10, woke.Load())
	})
}

func TestCollectInABubbleAwaitsHooksOutsideIt(t *testing.T) {
	var started, inside, finished atomic.Bool
	whenDead(func() {
		for started.Store(true); !inside.Load(); {
			runtime.Gosched()
		}
		time.Sleep(20 * time.Millisecond) // a slow hook
		finished.Store(true)
	})
	gcUntil(t, started.Load)
	synctest.Test(t, func(t *testing.T) {
		inside.Store(true)
		collector.CollectExhaustively()
		assert.True(t, finished.Load())
	})
}
