package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/nibs/nibs/dispatch"
)

func init() {
	few, fewAndMany := []int{1e3}, []int{100, 1e5}
	widerRows = append(widerRows,
		duel("dispatch-sync-closure", few, syncClosure, "mutex", mutexClosure),
		duel("dispatch-sync-here-closure", few, syncHereClosure, "mutex", mutexClosure),
		duel("dispatch-sync-value", few, syncValue, "mutex", mutexClosure),
		duel("dispatch-sync-context", few, syncContext, "weighted", weightedContext),
		duel("dispatch-sync-nested", few, syncNested, "mutex", mutexNested),
		duel("dispatch-read", []int{1e5}, onEveryCore(syncRead), "rwmutex", onEveryCore(rwMutexRead)),
		duel("dispatch-barrier-sync", few, barrierSync, "rwmutex", rwMutexWrite),
		duel("dispatch-barrier-async", fewAndMany, barrierAsync, "go", rwMutexWriteAsync),
		duel("dispatch-async-bounded", []int{8, 1e3}, asyncBounded, "channel", channelBounded),
		duel("dispatch-suspend", few, suspendResume, "mutex", pauseUnderMutex),
		duel("dispatch-after-fire", fewAndMany, afterFire, "afterfunc", afterFuncFire),
		duel("dispatch-after-cancel", fewAndMany, afterCancel, "afterfunc", afterFuncCancel),
		duel("dispatch-item-wait", few, itemWait, "go", goAndWait),
		duel("dispatch-group-notify", few, groupNotify, "waitgroup", waitGroupNotify),
		duel("dispatch-semaphore-context", few, semaphoreContext, "weighted", weightedContext),
		duel("dispatch-apply-short", []int{4, 256}, applyShort(context.Background), "shares", sharesShort),
		duel("dispatch-apply-context", []int{1e5}, applyShort(cancellable), "shares", sharesShort),
		duel("dispatch-once-first", few, onceFirst, "sync", syncOnceFirst),
		duel("dispatch-once-value", few, gettingValue(dispatch.OnceValue(cores)), "sync", gettingValue(sync.OnceValue(cores))),
		duel("dispatch-key-get", few, keyGet, "syncmap", syncMapGet),
		duel("dispatch-key-set", few, keySet, "syncmap", syncMapSet),
		duel("dispatch-key-current", few, keyCurrent, "syncmap", syncMapGet),
	)
}

// A routine sets up some work, and returns a step that does size operations.
type routine func(size int) (step func())

func (r routine) run(m *meter, size int) {
	step := r(size)
	m.repeat(func() int { step(); return size })
}

// duel is a row on which nibs should be no slower than one hand-rolled form.
func duel(name string, sizes []int, own routine, peerName string, peer routine) row {
	contenders := []contender{{"nibs", ours, own.run}, {peerName, expert, peer.run}}
	return row{name: name, sizes: sizes, unit: wallTime, contenders: contenders, targets: []target{timesBest(1)}}
}

// repeating inlines, and op with it.
func repeating(size int, op func()) func() {
	return func() {
		for range size {
			op()
		}
	}
}

func onEveryCore(r routine) routine {
	return func(size int) func() {
		step := r(size / cores())
		return func() { together(cores(), func(int) { step() }) }
	}
}

// cancellable returns a context that could be done, and never is.
func cancellable() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	_ = cancel
	return ctx
}

func syncClosure(size int) func() {
	q, c := dispatch.NewSerial("bench"), new(counter)
	return repeating(size, func() {
		var n int
		q.Sync(func() { c.n++; n = c.n })
		expect("count", n, c.n)
	})
}

func syncHereClosure(size int) func() {
	q, c := dispatch.NewSerial("bench"), new(counter)
	return repeating(size, func() {
		var n int
		q.SyncHere(func() { c.n++; n = c.n })
		expect("count", n, c.n)
	})
}

func syncValue(size int) func() {
	q, c := dispatch.NewSerial("bench"), new(counter)
	return repeating(size, func() {
		n, _ := dispatch.SyncValue(q, func() (int, error) { c.n++; return c.n, nil })
		expect("count", n, c.n)
	})
}

func mutexClosure(size int) func() {
	mu, c := new(sync.Mutex), new(counter)
	return repeating(size, func() {
		mu.Lock()
		c.n++
		n := c.n
		mu.Unlock()
		expect("count", n, c.n)
	})
}

func syncContext(size int) func() {
	q, ctx := dispatch.NewSerial("bench"), cancellable()
	return repeating(size, func() { exitOn(q.SyncContext(ctx, doNothing)) })
}

func semaphoreContext(size int) func() {
	s, ctx := dispatch.NewSemaphore(1), cancellable()
	return repeating(size, func() { exitOn(s.WaitContext(ctx)); s.Signal() })
}

func weightedContext(size int) func() {
	s, ctx := semaphore.NewWeighted(1), cancellable()
	return repeating(size, func() { exitOn(s.Acquire(ctx, 1)); s.Release(1) })
}

func syncNested(size int) func() {
	q := dispatch.NewSerial("bench", dispatch.WithTarget(dispatch.NewSerial("target")))
	return repeating(size, func() { q.Sync(doNothing) })
}

func mutexNested(size int) func() {
	var outer, inner sync.Mutex
	return repeating(size, func() { outer.Lock(); inner.Lock(); doNothing(); inner.Unlock(); outer.Unlock() })
}

func syncRead(size int) func() {
	q := dispatch.NewConcurrent("bench")
	return repeating(size, func() { q.Sync(doNothing) })
}

func rwMutexRead(size int) func() {
	var mu sync.RWMutex
	return repeating(size, func() { mu.RLock(); doNothing(); mu.RUnlock() })
}

func barrierSync(size int) func() {
	q := dispatch.NewConcurrent("bench")
	return repeating(size, func() { q.BarrierSync(doNothing) })
}

func rwMutexWrite(size int) func() {
	var mu sync.RWMutex
	return repeating(size, func() { mu.Lock(); doNothing(); mu.Unlock() })
}

// awaiting returns a step that calls start so many times, and waits until each has called done.
func awaiting(size int, start func(done func())) func() {
	var pending sync.WaitGroup
	done := pending.Done
	return func() {
		pending.Add(size)
		for range size {
			start(done)
		}
		pending.Wait()
	}
}

func barrierAsync(size int) func() {
	return awaiting(size, dispatch.NewConcurrent("bench").BarrierAsync)
}

func rwMutexWriteAsync(size int) func() {
	var mu sync.RWMutex
	return awaiting(size, func(done func()) { go func() { mu.Lock(); done(); mu.Unlock() }() })
}

// In the bounded rows the size is the limit too.
func asyncBounded(size int) func() {
	q, ctx := dispatch.NewSerial("bench"), cancellable()
	return repeating(size, func() { exitOn(q.AsyncBounded(ctx, size, doNothing)) })
}

func channelBounded(size int) func() {
	tasks, ctx := newChannelExecutor(1, size), cancellable()
	return repeating(size, func() {
		select {
		case tasks <- doNothing:
		case <-ctx.Done():
		}
	})
}

func suspendResume(size int) func() {
	q := dispatch.NewSerial("bench")
	return repeating(size, func() { q.Suspend(); q.Resume() })
}

func pauseUnderMutex(size int) func() {
	resumed, pauses := sync.NewCond(new(sync.Mutex)), 0
	pause := func(by int) {
		resumed.L.Lock()
		if pauses += by; pauses == 0 {
			resumed.Broadcast()
		}
		resumed.L.Unlock()
	}
	return repeating(size, func() { pause(1); pause(-1) })
}

func afterFire(size int) func() {
	q := dispatch.NewSerial("bench")
	return awaiting(size, func(done func()) { q.After(time.Microsecond, done) })
}

func afterFuncFire(size int) func() {
	var mu sync.Mutex
	return awaiting(size, func(done func()) { time.AfterFunc(time.Microsecond, func() { mu.Lock(); done(); mu.Unlock() }) })
}

// startingThenStopping has size things under way at once.
func startingThenStopping[T any](size int, start func(time.Duration) T, stop func(T)) func() {
	started := make([]T, size)
	return func() {
		for i := range started {
			started[i] = start(distantDelay(i))
		}
		for _, thing := range started {
			stop(thing)
		}
	}
}

func afterCancel(size int) func() {
	q := dispatch.NewSerial("bench")
	return startingThenStopping(size, func(d time.Duration) *dispatch.WorkItem { return q.After(d, doNothing) }, (*dispatch.WorkItem).Cancel)
}

func afterFuncCancel(size int) func() {
	return startingThenStopping(size, func(d time.Duration) *time.Timer { return time.AfterFunc(d, doNothing) }, func(t *time.Timer) { t.Stop() })
}

func itemWait(size int) func() {
	q := dispatch.NewConcurrent("bench")
	return repeating(size, func() {
		item := dispatch.NewWorkItem(doNothing)
		q.Async(item.Run)
		item.Wait()
	})
}

func goAndWait(size int) func() {
	return repeating(size, func() {
		var cancelled atomic.Bool
		done := make(chan struct{})
		go func() {
			defer close(done)
			if !cancelled.Load() {
				doNothing()
			}
		}()
		<-done
	})
}

func groupNotify(size int) func() {
	q := dispatch.NewConcurrent("bench")
	return awaiting(size, func(done func()) {
		var g dispatch.Group
		g.Enter()
		g.Notify(q, done)
		g.Leave()
	})
}

func waitGroupNotify(size int) func() {
	return awaiting(size, func(done func()) {
		var wg sync.WaitGroup
		wg.Add(1)
		go func() { wg.Wait(); done() }()
		wg.Done()
	})
}

func applyShort(newContext func() context.Context) routine {
	return func(size int) func() {
		q, l, ctx := dispatch.NewConcurrent("bench"), tinyLoop(size), newContext()
		return func() { exitOn(q.ApplyContext(ctx, size, l.byIndex)) }
	}
}

func sharesShort(size int) func() {
	run, l := sharesLooper(), tinyLoop(size)
	return func() { run(l) }
}

func onceFirst(size int) func() {
	return func() {
		for i, all := 0, make([]dispatch.Once, size); i < size; i++ {
			all[i].Do(doNothing)
		}
	}
}

func syncOnceFirst(size int) func() {
	return func() {
		for i, all := 0, make([]sync.Once, size); i < size; i++ {
			all[i].Do(doNothing)
		}
	}
}

func gettingValue(get func() int) routine {
	return func(size int) func() { return repeating(size, func() { get() }) }
}

func keyedQueue() (*dispatch.Key[int], *dispatch.Queue) {
	key, q := new(dispatch.Key[int]), dispatch.NewSerial("bench")
	key.Set(q, 1)
	return key, q
}

func keyGet(size int) func() {
	key, q := keyedQueue()
	return repeating(size, func() { value, _ := key.Get(q); expect("value", value, 1) })
}

func keySet(size int) func() {
	key, q := keyedQueue()
	return repeating(size, func() { key.Set(q, size) })
}

func keyCurrent(size int) func() {
	key, q := keyedQueue()
	step := repeating(size, func() { value, _ := key.Current(); expect("value", value, 1) })
	return func() { q.Sync(step) }
}

func syncMapGet(size int) func() {
	key, values := new(int), new(sync.Map)
	values.Store(key, 1)
	return repeating(size, func() { value, _ := values.Load(key); expect("value", value.(int), 1) })
}

func syncMapSet(size int) func() {
	key, values := new(int), new(sync.Map)
	return repeating(size, func() { values.Store(key, size) })
}
