package dispatch

import (
	"context"
	"fmt"

	"github.com/nibs/nibs/internal/local"
)

// Sync waits for its turn on q and runs task on the caller's goroutine or, if
// the targets of q end at [Main], on that one.
//
// Within a task of a concurrent queue, Sync on that queue runs at once, ahead of
// any barrier. It panics if the caller has q or one of its targets to itself.
// It can't see every deadlock: from a task of a concurrent target, Sync waits for
// ever if earlier tasks of q wait for that target's width or behind its barrier.
func (q *Queue) Sync(task func()) {
	// syncQuickly would do this too, at a cost of a twentieth more.
	if self := local.Self(); task != nil && records.Vacant(self) && q.seize(self) {
		defer q.letGo(self)
		task()
		return
	}
	_ = q.syncQuickly(context.Background(), task, task)
}

// SyncHere is [Queue.Sync] that always runs task on the caller's goroutine, and so
// panics if the targets of q end at [Main]. That lets the compiler keep a closure
// and its variables on the stack, where Sync moves them to the heap.
func (q *Queue) SyncHere(task func()) { _ = q.syncQuickly(context.Background(), task, nil) }

// syncQuickly is sync that leaves the hold unrecorded if it can, and then takes
// no notice of ctx.
func (q *Queue) syncQuickly(ctx context.Context, task, movable func()) error {
	if self := local.Self(); task != nil && records.Vacant(self) {
		if q.seize(self) {
			defer q.letGo(self)
			task()
			return nil
		}
		if s := q.sit(self, self); s != nil {
			defer q.rise(s, self)
			task()
			return nil
		}
	}
	return q.sync(ctx, "Sync", false, task, movable)
}

// SyncContext is [Queue.Sync] that gives up, and returns ctx.Err(), if ctx is
// done before task starts.
func (q *Queue) SyncContext(ctx context.Context, task func()) error {
	return q.syncContext(ctx, task, task)
}

func (q *Queue) syncContext(ctx context.Context, task, movable func()) error {
	if ctx.Err() != nil { // misuse still panics
		return q.sync(ctx, "Sync", false, task, movable)
	}
	return q.syncQuickly(ctx, task, movable)
}

// BarrierSync is [Queue.Sync] for a task that runs alone, as in
// [Queue.BarrierAsync]. It panics if called from a task of q.
func (q *Queue) BarrierSync(task func()) { _ = q.BarrierSyncContext(context.Background(), task) }

// BarrierSyncContext is [Queue.BarrierSync] that gives up, and returns
// ctx.Err(), if ctx is done before task starts.
func (q *Queue) BarrierSyncContext(ctx context.Context, task func()) error {
	return q.sync(ctx, "BarrierSync", q.kind == concurrent, task, task)
}

// SyncValue is [Queue.Sync] for a task with results.
func SyncValue[T any](q *Queue, task func() (T, error)) (T, error) {
	return SyncValueContext(context.Background(), q, task)
}

// SyncValueContext is [Queue.SyncContext] for a task with results.
func SyncValueContext[T any](ctx context.Context, q *Queue, task func() (T, error)) (value T, err error) {
	if task == nil {
		panic(nilTask)
	}
	var waitErr error
	if q.onMain {
		var moved T // only these go to the heap
		var movedErr error
		waitErr = q.SyncContext(ctx, func() { moved, movedErr = task() })
		value, err = moved, movedErr
	} else {
		waitErr = q.syncContext(ctx, func() { value, err = task() }, nil)
	}
	if waitErr != nil {
		return value, waitErr
	}
	return value, err
}

// sync runs task on the caller's goroutine or, on the main one, movable: that is
// task again or nil, so that task itself doesn't escape.
func (q *Queue) sync(ctx context.Context, call string, barrier bool, task, movable func()) error {
	mustBeTask(task)
	if q.onMain && movable == nil {
		panic(fmt.Sprintf("dispatch: SyncHere on queue %q, whose tasks run on the main goroutine; use Sync", q.label))
	}
	c := currentCaller()
	held := c.firstHeld(call, q, barrier)
	if err := ctx.Err(); err != nil {
		return err
	}
	if q.onMain && held == nil {
		return q.syncOnMain(ctx, call, barrier, movable)
	}

	var s *seat
	seatable := held == nil && !barrier && q.budgeted()
	if seatable {
		s = q.sit(c.id, recorded)
	}
	if s != nil {
		defer q.rise(s, recorded)
	} else if err := q.acquireUpTo(ctx, held, barrier); err != nil {
		return err
	} else {
		defer q.releaseUpTo(held, barrier)
		if seatable {
			q.noteUnseated()
		}
	}
	defer enter(c.id, hold{queue: q, barrier: barrier}).leave(c.id)
	task()
	return nil
}

// firstHeld returns the first queue from q along its targets on which c has a
// place to share with a nested call, or nil. It panics if c is in its own way.
func (c *caller) firstHeld(call string, q *Queue, barrier bool) *Queue {
	for next := q; next != nil; next = next.target {
		switch grip, through := c.gripOn(next); {
		case grip == alone, grip == shared && barrier && next == q:
			panic(deadlock(call, q, through))
		case grip == shared:
			return next
		}
	}
	return nil
}
