package sweep

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"
)

// A batch runs the hooks of one pass, on workers that take the next
// hook until none is left. It starts with one worker, and doubles them at each
// tick in which no hook ended, so blocked hooks hold up no others. Ticks
// lengthen as workers multiply, so that a stall, such as a wait for a mutex that
// all the hooks share, costs goroutines only in proportion to its length.
//
// A batch shares no goroutine, timer or channel with another, since it may
// have been started inside a synctest bubble.
type batch struct {
	hooks      []func()
	begun      atomic.Int64
	unfinished atomic.Int64
	awaited    chan struct{}

	// Guarded by running.
	ticker  *time.Timer
	waiters []func()
}

const (
	shortestTick  = time.Millisecond
	tickPerWorker = 50 * time.Microsecond
)

var running struct {
	sync.Mutex
	batches map[*batch]struct{}
}

// workers has the goroutine IDs of all workers.
var workers sync.Map

// InHook reports whether the caller runs as a hook.
func InHook() bool {
	_, ok := workers.Load(goid.Get())
	return ok
}

var panicHandler atomic.Pointer[func(any)]

// SetPanicHandler has handler receive the panics of hooks. With none, they
// crash the program.
func SetPanicHandler(handler func(any)) {
	if handler == nil {
		panicHandler.Store(nil)
	} else {
		panicHandler.Store(&handler)
	}
}

// RunHooks is for a hook whose work is to run others. It runs them as a batch,
// so that none can stall or abort the rest, and waits for them.
func RunHooks(hooks []func()) {
	if len(hooks) > 0 {
		done := make(chan struct{})
		startBatch(hooks, done)
		<-done
	}
}

func startBatch(hooks []func(), awaited chan struct{}) {
	b := &batch{hooks: hooks, awaited: awaited}
	b.unfinished.Store(int64(len(hooks)))
	running.Lock()
	defer running.Unlock()
	if running.batches == nil {
		running.batches = make(map[*batch]struct{})
	}
	running.batches[b] = struct{}{}
	go b.work()
	if len(hooks) > 1 {
		b.watch(1, int64(len(hooks)))
	}
}

// watch schedules the next tick. The caller holds running.
func (b *batch) watch(width, unfinishedBefore int64) {
	tick := max(shortestTick, time.Duration(width)*tickPerWorker)
	b.ticker = time.AfterFunc(tick, func() {
		running.Lock()
		defer running.Unlock()
		waiting := int64(len(b.hooks)) - b.begun.Load()
		if waiting <= 0 {
			return
		}
		unfinished := b.unfinished.Load()
		if unfinished == unfinishedBefore {
			for range min(width, waiting) {
				go b.work()
				width++
			}
		}
		b.watch(width, unfinished)
	})
}

func (b *batch) work() {
	id := goid.Get()
	workers.Store(id, nil)
	drained := false
	defer func() {
		workers.Delete(id)
		if !drained { // a hook called runtime.Goexit
			go b.work()
		}
	}()
	for i := b.begun.Add(1) - 1; i < int64(len(b.hooks)); i = b.begun.Add(1) - 1 {
		b.run(i)
	}
	drained = true
}

func (b *batch) run(i int64) {
	defer func() {
		// A crashing hook never finishes, or a waiter might end the program
		// first, and quietly.
		if value := recover(); value != nil {
			panic(value)
		}
		b.finishOne()
	}()
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		counters.hookPanics.Add(1)
		handler := panicHandler.Load()
		if handler == nil {
			panic(value)
		}
		(*handler)(value)
	}()
	hook := b.hooks[i]
	b.hooks[i] = nil
	hook()
}

func (b *batch) finishOne() {
	counters.hooksRun.Add(1)
	if b.unfinished.Add(-1) > 0 {
		return
	}
	running.Lock()
	defer running.Unlock()
	delete(running.batches, b)
	if b.ticker != nil {
		b.ticker.Stop()
	}
	if b.awaited != nil {
		close(b.awaited)
	}
	for _, wake := range b.waiters {
		wake()
	}
}

func unfinishedBatches() []*batch {
	running.Lock()
	defer running.Unlock()
	return slices.Collect(maps.Keys(running.batches))
}

// await parks on a mutex, the one thing that a worker outside the caller's
// synctest bubble may wake it from.
func (b *batch) await(ctx context.Context) {
	var gate sync.Mutex
	gate.Lock()
	wake := sync.OnceFunc(gate.Unlock)

	running.Lock()
	_, unfinished := running.batches[b]
	b.waiters = append(b.waiters, wake)
	running.Unlock()
	if unfinished {
		defer context.AfterFunc(ctx, wake)()
		gate.Lock()
	}
}
