package main

import (
	"context"
	"errors"
	"runtime"

	"github.com/nibs/nibs/dispatch"
)

func init() {
	widerRows = append(widerRows,
		versus("dispatch-main-async", small, "channel", besideRunMain(mainAsync), stepping(lockedThreadAsync)).onMainGoroutine(),
		versus("dispatch-main-sync", []int{10}, "channel", besideRunMain(mainSync), stepping(lockedThreadSync)).onMainGoroutine(),
	)
}

func besideRunMain(r routine) workload {
	return func(m *meter, size int) {
		ctx, finish := context.WithCancel(context.Background())
		go func() {
			defer finish()
			stepping(r)(m, size)
		}()
		must(errors.Is(dispatch.RunMain(ctx), context.Canceled))
	}
}

func mainAsync(size int) func() { return awaiting(size, dispatch.Main().Async) }

func mainSync(size int) func() {
	q := dispatch.Main()
	return repeating(size, func() { q.Sync(doNothing) })
}

// lockedThreadAsync has a worker that keeps to one thread, as RunMain does.
func lockedThreadAsync(size int) func() {
	tasks := newChannelExecutor(1, roomyBuffer)
	tasks <- runtime.LockOSThread
	return awaiting(size, func(done func()) { tasks <- done })
}

func lockedThreadSync(size int) func() { return repeating(size, lockedThreadAsync(1)) }
