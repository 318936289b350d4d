package dispatch

import (
	"context"
	"runtime"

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
	if self := local.Self(); q.direct && task != nil && records.Vacant(self) && q.state.CompareAndSwap(0, int64(self)*onePlace) {
		defer func() {
			if !q.state.CompareAndSwap(int64(self)*onePlace, 0) {
				q.releaseManaged(false)
			}
		}()
		task()
		return
	}
	_ = q.sync(context.Background(), "Sync", false, task)
}

// SyncContext is [Queue.Sync] that gives up, and returns ctx.Err(), if ctx is
// done before task starts.
func (q *Queue) SyncContext(ctx context.Context, task func()) error {
	return q.sync(ctx, "Sync", false, task)
}

// BarrierSync is [Queue.Sync] for a task that runs alone, as in
// [Queue.BarrierAsync]. It panics if called from a task of q.
func (q *Queue) BarrierSync(task func()) { _ = q.BarrierSyncContext(context.Background(), task) }

// BarrierSyncContext is [Queue.BarrierSync] that gives up, and returns
// ctx.Err(), if ctx is done before task starts.
func (q *Queue) BarrierSyncContext(ctx context.Context, task func()) error {
	return q.sync(ctx, "BarrierSync", q.kind == concurrent, task)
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
	if waitErr := q.SyncContext(ctx, func() { value, err = task() }); waitErr != nil {
		return value, waitErr
	}
	return value, err
}

func (q *Queue) sync(ctx context.Context, call string, barrier bool, task func()) error {
	mustBeTask(task)
	c := currentCaller()
	held := c.firstHeld(call, q, barrier)
	if err := ctx.Err(); err != nil {
		return err
	}
	if q.onMain && held == nil {
		return q.syncOnMain(ctx, call, barrier, task)
	}

	unreached := q
	defer func() { q.releaseUpTo(unreached, barrier) }()
	for ; unreached != held; unreached = unreached.target {
		if err := unreached.acquire(ctx, barrier && unreached == q); err != nil {
			return err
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

// acquire waits for a place on q.
func (q *Queue) acquire(ctx context.Context, barrier bool) error {
	if !barrier && q.spinUnmanaged() {
		return nil
	}
	q.lock()
	if !barrier && !q.hasPlace(false) && q.workers == 0 && q.firstGate() == nil {
		// Only Sync callers are ahead, perhaps woken and yet to run. Parking behind
		// them would start a convoy, in which each call costs a goroutine switch.
		q.unlock()
		if runtime.Gosched(); q.spinUnmanaged() {
			return nil
		}
		q.lock()
	}
	// Without a limit, starting ahead of plain tasks takes nothing from them.
	overtakes := q.ready() == 0 || q.budgeted() && !barrier
	if overtakes && !q.stopped() && q.firstGate() == nil && q.hasPlace(barrier) {
		q.takePlace(barrier)
		q.unlock()
		return nil
	}
	g := &gate{barrier: barrier, granted: make(chan struct{})}
	place := q.addGate(g)
	q.unlock()
	return await(ctx, g.granted, q.lock, q.unlock, func() { q.waiting.gates.Remove(place) })
}

// spinUnmanaged waits a little for a place that another Sync caller has.
func (q *Queue) spinUnmanaged() bool {
	for tries := 0; !q.tryUnmanaged(); tries++ {
		if tries == 4 || q.state.Load()&managed != 0 || processors() == 1 {
			return false
		}
		backOff()
	}
	return true
}

func (q *Queue) tryUnmanaged() bool {
	if q.kind == serial {
		return q.state.CompareAndSwap(0, recorded*onePlace)
	}
	for {
		state := q.state.Load()
		if state&managed != 0 || state/onePlace >= int64(q.width) {
			return false
		}
		if q.state.CompareAndSwap(state, state+onePlace) {
			return true
		}
	}
}

// releaseUpTo gives back a place on each queue from q to before end. Targets go
// first, so that whoever gets a queue next finds them free.
func (q *Queue) releaseUpTo(end *Queue, barrier bool) {
	if q != end {
		q.target.releaseUpTo(end, false)
		q.release(barrier)
	}
}

func (q *Queue) release(barrier bool) {
	for {
		state := q.state.Load()
		if state&managed != 0 {
			q.releaseManaged(barrier)
			return
		}
		next := state - onePlace
		if q.kind == serial {
			next = 0
		}
		if q.state.CompareAndSwap(state, next) {
			return
		}
	}
}

func (q *Queue) releaseManaged(barrier bool) {
	q.lock()
	q.running--
	if barrier {
		q.exclusive = false
	}
	if q.kind == serial && q.state.Load() != managed {
		q.state.Store(managed) // forget the holder
		if q.values.Load() != nil {
			valuedWhileHeld.Delete(q)
		}
	}
	q.unlock()
}
