package main

// The other calls that take a context, none of which has to wait for a rival.

import (
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/nibs/nibs/dispatch"
)

func init() {
	widerRows = append(widerRows,
		versus("dispatch-barrier-sync-context", hundreds, "weighted", stepping(barrierSyncContext), stepping(weightedContext)),
		versus("dispatch-sync-value-context", hundreds, "weighted", stepping(syncValueContext), stepping(weightedValue)),
		versus("dispatch-group-context", hundreds, "waitgroup", stepping(groupContext), stepping(waitGroupWait)),
		versus("dispatch-item-context", hundreds, "channel", stepping(itemContext), stepping(closeAndSelect)),
		versus("dispatch-once-context", thousands, "sync", stepping(onceContext), stepping(syncOnceFirst)),
	)
}

func barrierSyncContext(size int) func() {
	q, ctx := dispatch.NewConcurrent("bench"), cancellable()
	return repeating(size, func() { exitOn(q.BarrierSyncContext(ctx, doNothing)) })
}

func syncValueContext(size int) func() {
	q, c, ctx := dispatch.NewSerial("bench"), new(counter), cancellable()
	return repeating(size, func() {
		n, _ := dispatch.SyncValueContext(ctx, q, func() (int, error) { c.n++; return c.n, nil })
		expect("count", n, c.n)
	})
}

func weightedValue(size int) func() {
	s, c, ctx := semaphore.NewWeighted(1), new(counter), cancellable()
	return repeating(size, func() {
		exitOn(s.Acquire(ctx, 1))
		c.n++
		n := c.n
		s.Release(1)
		expect("count", n, c.n)
	})
}

func groupContext(size int) func() {
	g, ctx := new(dispatch.Group), cancellable()
	return repeating(size, func() { g.Enter(); g.Leave(); exitOn(g.WaitContext(ctx)) })
}

func waitGroupWait(size int) func() {
	var wg sync.WaitGroup
	return repeating(size, func() { wg.Add(1); wg.Done(); wg.Wait() })
}

func itemContext(size int) func() {
	ctx := cancellable()
	return repeating(size, func() {
		item := dispatch.NewWorkItem(doNothing)
		item.Run()
		exitOn(item.WaitContext(ctx))
	})
}

func closeAndSelect(size int) func() {
	ctx := cancellable()
	return repeating(size, func() {
		done := make(chan struct{})
		doNothing()
		close(done)
		if !isClosed(done) { // far cheaper than a select of two
			select {
			case <-done:
			case <-ctx.Done():
			}
		}
	})
}

func onceContext(size int) func() {
	ctx := cancellable()
	return func() {
		for i, all := 0, make([]dispatch.Once, size); i < size; i++ {
			must(all[i].DoContext(ctx, doNothing) == nil)
		}
	}
}
