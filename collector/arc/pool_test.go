package arc_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/dispatch"
)

func TestPoolsNestAndDrainNewestFirst(t *testing.T) {
	var died deaths
	highWater := arc.WithPool(func() {
		x := arc.Autorelease(newThing(1, died.note))
		assert.Equal(t, 3, arc.WithPool(func() {
			arc.Retain(x)
			arc.Autorelease(x)
			arc.Autorelease(newThing(2, died.note))
			arc.Autorelease(newThing(3, died.note))
		}))
		assert.Equal(t, deaths{3, 2}, died)
		assert.Equal(t, 1, arc.Count(x))
		arc.Autorelease(newThing(4, died.note))
	})
	assert.Equal(t, deaths{3, 2, 4, 1}, died)
	assert.Equal(t, 4, highWater)
	assert.False(t, arc.InPool())
}

func TestPoolGrowsWhileDraining(t *testing.T) {
	var died deaths
	highWater := arc.WithPool(func() {
		arc.Autorelease(newThing(0, func(*thing) {
			arc.WithPool(func() { arc.Autorelease(newThing(-1, died.note)) })
			assert.Equal(t, deaths{-1}, died)
			for id := range 5000 {
				arc.Autorelease(newThing(id, died.note))
			}
		}))
	})
	assert.Len(t, died, 5001)
	assert.Equal(t, 5000, highWater)
}

func TestPoolsDrainHoweverTheyEnd(t *testing.T) {
	for name, fail := range failures {
		var died deaths
		together(func() {
			defer func() {
				assert.Equal(t, name == "panic", recover() == "boom")
				assert.False(t, arc.InPool())
			}()
			arc.WithPool(func() {
				arc.Autorelease(newThing(1, died.note))
				arc.Autorelease(newThing(2, func(x *thing) { died.note(x); fail() }))
				arc.WithPool(func() { arc.Autorelease(newThing(3, died.note)); fail() })
			})
		})
		assert.Equal(t, deaths{3, 2, 1}, died, name)
	}
}

func TestPoolBelongsToItsGoroutine(t *testing.T) {
	x := newThing(1, nil)
	arc.WithPool(func() {
		together(func() { assert.Contains(t, panicOf(func() { arc.Autorelease(x) }), "no pool") })
	})
	assert.Equal(t, 1, arc.Count(x))
	assert.Contains(t, panicOf(func() { arc.WithPool(nil) }), "nil")
}

func TestQueueDrainsAPoolAfterEachTask(t *testing.T) {
	pooled := dispatch.NewSerial("pooled", dispatch.WithAutoreleasePool(), dispatch.WithPanicHandler(func(any) {}))
	for _, q := range []*dispatch.Queue{pooled, dispatch.NewSerial("child", dispatch.WithTarget(pooled))} {
		var died deaths
		task := func() { arc.Autorelease(newThing(len(died), died.note)) }
		q.Async(task)
		q.BarrierAsync(task)
		for _, fail := range failures {
			q.Async(func() { task(); fail() })
		}
		q.After(0, task).Wait()
		var group dispatch.Group
		group.Async(q, task)
		group.Wait()
		assert.Equal(t, deaths{0, 1, 2, 3, 4, 5}, died)
	}
	plain := dispatch.NewSerial("plain")
	plain.After(0, func() { assert.False(t, arc.InPool()) }).Wait()
}

func TestApplyHelpersHavePoolsIfTheCallerDoes(t *testing.T) {
	var died atomic.Int32
	helped := make(chan struct{})
	arc.WithPool(func() {
		dispatch.NewConcurrent("apply", dispatch.WithWidth(2)).Apply(2, func(i int) {
			select { // so that each index has its own goroutine
			case helped <- struct{}{}:
			case <-helped:
			}
			arc.Autorelease(newThing(i, func(*thing) { died.Add(1) }))
		})
		assert.EqualValues(t, 1, died.Load())
	})
	assert.EqualValues(t, 2, died.Load())
}

func TestADeallocIsNoPoolAndOutlastsItsOwn(t *testing.T) {
	arc.Release(newThing(1, func(x *thing) {
		assert.False(t, arc.InPool())
		assert.Contains(t, panicOf(func() { arc.Autorelease(x) }), "no pool")
		arc.WithPool(func() {})
		assert.Same(t, x, arc.MakeUnretained(x).Load())
	}))
}

func TestEndedGoroutinesLeaveLittleMemory(t *testing.T) {
	type link struct {
		arc.Object
		next arc.Slot[*link]
	}
	liveBytes := func() int {
		collector.CollectExhaustively()
		runtime.GC() // a sync.Pool takes two
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const goroutines = 1000
	before := liveBytes()
	for range goroutines {
		var wg sync.WaitGroup
		wg.Go(func() {
			arc.WithPool(func() {
				last := arc.Autorelease(arc.New[link]())
				for range 70 {
					next := arc.Autorelease(arc.New[link]())
					last.next.Store(next)
					last = next
				}
			})
		})
		wg.Wait()
	}
	assert.Less(t, (liveBytes()-before)/goroutines, 400, "bytes for each")
}
