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
	fewAndMany := []int{100, 1e5}
	widerRows = append(widerRows,
		versus("dispatch-sync-closure", small, "mutex", stepping(syncClosure), stepping(mutexClosure)),
		versus("dispatch-sync-here-closure", small, "mutex", stepping(syncHereClosure), stepping(mutexClosure)),
		versus("dispatch-sync-value", small, "mutex", stepping(syncValue), stepping(mutexClosure)),
		versus("dispatch-sync-context", small, "weighted", stepping(syncContext), stepping(weightedContext)),
		versus("dispatch-sync-nested", small, "mutex", stepping(syncNested), stepping(mutexNested)),
		versus("dispatch-read", medium, "rwmutex", stepping(onEveryCore(syncRead)), stepping(onEveryCore(rwMutexRead))),
		versus("dispatch-barrier-sync", small, "rwmutex", stepping(barrierSync), stepping(rwMutexWrite)),
		versus("dispatch-barrier-async", fewAndMany, "channel", stepping(barrierAsync), stepping(rwMutexWriteAsync)),
		versus("dispatch-async-bounded", []int{8, 1e3}, "channel", stepping(asyncBounded), stepping(channelBounded)),
		versus("dispatch-suspend", small, "mutex", stepping(suspendResume), stepping(pauseUnderMutex)),
		versus("dispatch-after-fire", fewAndMany, "afterfunc", stepping(afterFire), stepping(afterFuncFire)),
		versus("dispatch-after-cancel", fewAndMany, "afterfunc", stepping(afterCancel), stepping(afterFuncCancel)),
		versus("dispatch-item-wait", small, "go", stepping(itemWait), stepping(goAndWait)),
		versus("dispatch-item-notify", small, "go", stepping(itemNotify), stepping(channelNotify)),
		versus("dispatch-assert-queue", small, "trylock", stepping(assertQueue), stepping(assertLocked)),
		versus("dispatch-group-notify", small, "waitgroup", stepping(groupNotify), stepping(waitGroupNotify)),
		versus("dispatch-semaphore-context", small, "weighted", stepping(semaphoreContext), stepping(weightedContext)),
		versus("dispatch-apply-short", []int{4, 256}, "shares", stepping(applyShort(context.Background)), stepping(sharesShort)),
		versus("dispatch-apply-context", medium, "shares", stepping(applyShort(cancellable)), stepping(sharesUntilDone)),
		versus("dispatch-once-first", small, "sync", stepping(onceFirst), stepping(syncOnceFirst)),
		versus("dispatch-once-value", small, "sync", stepping(gettingValue(dispatch.OnceValue(cores))), stepping(gettingValue(sync.OnceValue(cores)))),
		versus("dispatch-once-values", hundreds, "sync", stepping(gettingValues(dispatch.OnceValues(countCores))), stepping(gettingValues(sync.OnceValues(countCores)))),
		versus("dispatch-assert-barrier", hundreds, "trylock", stepping(assertBarrier), stepping(assertWriteLocked)),
		versus("dispatch-assert-not-queue", hundreds, "trylock", stepping(assertNotQueue), stepping(assertUnlocked)),
		versus("dispatch-semaphore-try", hundreds, "weighted", stepping(semaphoreTry), stepping(weightedTry)),
		versus("dispatch-key-delete", hundreds, "syncmap", stepping(keyDelete), stepping(syncMapDelete)),
		versus("dispatch-key-get", small, "syncmap", stepping(keyGet), stepping(syncMapGet)),
		versus("dispatch-key-set", small, "syncmap", stepping(keySet), stepping(syncMapSet)),
		versus("dispatch-key-current", small, "syncmap", stepping(keyCurrent), stepping(syncMapGet)),
	)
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

func semaphoreTry(size int) func() {
	s := dispatch.NewSemaphore(1)
	return repeating(size, func() { must(s.TryWait()); s.Signal() })
}

func weightedTry(size int) func() {
	s := semaphore.NewWeighted(1)
	return repeating(size, func() { must(s.TryAcquire(1)); s.Release(1) })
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

func barrierAsync(size int) func() {
	return awaiting(size, dispatch.NewConcurrent("bench").BarrierAsync)
}

func rwMutexWriteAsync(size int) func() {
	var mu sync.RWMutex
	tasks := make(chan func(), roomyBuffer)
	go func() {
		for task := range tasks {
			mu.Lock()
			task()
			mu.Unlock()
		}
	}()
	return awaiting(size, func(done func()) { tasks <- done })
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
	var mu sync.Mutex
	resumed, pauses := sync.NewCond(&mu), 0
	pause := func(by int) {
		mu.Lock()
		if pauses += by; pauses == 0 {
			resumed.Broadcast()
		}
		mu.Unlock()
	}
	return repeating(size, func() { pause(1); pause(-1) })
}

func afterFire(size int) func() {
	q := dispatch.NewSerial("bench")
	return awaiting(size, func(done func()) { q.After(time.Microsecond, done) })
}

func afterFuncFire(size int) func() {
	var mu sync.Mutex
	var serially func() // made once, as the queue's task is
	return awaiting(size, func(done func()) {
		if serially == nil {
			serially = func() { mu.Lock(); done(); mu.Unlock() }
		}
		time.AfterFunc(time.Microsecond, serially)
	})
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

func itemNotify(size int) func() {
	q := dispatch.NewConcurrent("bench")
	return awaiting(size, func(done func()) {
		item := dispatch.NewWorkItem(doNothing)
		item.Notify(q, done)
		item.Run()
	})
}

func channelNotify(size int) func() {
	return awaiting(size, func(done func()) {
		finished := make(chan struct{})
		go func() { <-finished; done() }()
		doNothing()
		close(finished)
	})
}

func assertQueue(size int) func() {
	q := dispatch.NewSerial("bench")
	step := repeating(size, func() { dispatch.AssertQueue(q) })
	return func() { q.Sync(step) }
}

// assertLocked shows only that somebody holds the lock, which is all that a mutex can tell.
func assertLocked(size int) func() {
	var mu sync.Mutex
	step := repeating(size, func() { must(!mu.TryLock()) })
	return func() { mu.Lock(); step(); mu.Unlock() }
}

func assertBarrier(size int) func() {
	q := dispatch.NewConcurrent("bench")
	step := repeating(size, func() { dispatch.AssertBarrier(q) })
	return func() { q.BarrierSync(step) }
}

func assertWriteLocked(size int) func() {
	var mu sync.RWMutex
	step := repeating(size, func() { must(!mu.TryRLock()) })
	return func() { mu.Lock(); step(); mu.Unlock() }
}

func assertNotQueue(size int) func() {
	q := dispatch.NewSerial("bench")
	return repeating(size, func() { dispatch.AssertNotQueue(q) })
}

func assertUnlocked(size int) func() {
	var mu sync.Mutex
	return repeating(size, func() { must(mu.TryLock()); mu.Unlock() })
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

func sharesUntilDone(size int) func() {
	l, ctx, shares := tinyLoop(size), cancellable(), cores()
	return func() {
		together(shares, func(share int) {
			for i, end := share*size/shares, (share+1)*size/shares; i < end && ctx.Err() == nil; i++ {
				l.byIndex(i)
			}
		})
	}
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

func countCores() (int, error) { return cores(), nil }

func gettingValues(get func() (int, error)) routine {
	return func(size int) func() { return repeating(size, func() { _, err := get(); must(err == nil) }) }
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

func keyDelete(size int) func() {
	key, q := keyedQueue()
	return repeating(size, func() { key.Delete(q); key.Set(q, 1) })
}

func syncMapDelete(size int) func() {
	key, values := new(int), new(sync.Map)
	return repeating(size, func() { values.Delete(key); values.Store(key, 1) })
}
