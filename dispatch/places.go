package dispatch

import (
	"context"
	"runtime"

	"github.com/nibs/nibs/internal/local"
)

// seize takes an idle serial queue for a goroutine that has no record.
func (q *Queue) seize(self local.ID) bool {
	return q.direct && q.state.CompareAndSwap(0, int64(self)*onePlace)
}

// letGo undoes seize.
func (q *Queue) letGo(self local.ID) {
	if !q.state.CompareAndSwap(int64(self)*onePlace, 0) {
		q.releaseManaged(false)
	}
}

// acquireUpTo takes a place on each queue from q to before end, or on none.
func (q *Queue) acquireUpTo(ctx context.Context, end *Queue, barrier bool) (err error) {
	for next := q; next != end; {
		if err = next.acquire(ctx, barrier && next == q); err == nil {
			next = next.target
			// A queue that was suspended during the wait for its targets keeps the
			// caller's place, but must not hold them up.
			if s := q.firstSuspended(next); s != nil {
				s.target.releaseUpTo(next, false)
				next, err = s.target, s.awaitResume(ctx)
			}
		}
		if err != nil {
			q.releaseUpTo(next, barrier)
			return err
		}
	}
	return nil
}

// firstSuspended looks at the queues from q on whose targets come before end.
func (q *Queue) firstSuspended(end *Queue) *Queue {
	for ; q.target != end; q = q.target {
		if q.pressed.Load() {
			q.mu.Lock()
			suspended := q.suspended > 0
			q.mu.Unlock()
			if suspended {
				return q
			}
		}
	}
	return nil
}

func (q *Queue) awaitResume(ctx context.Context) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.suspended == 0 {
		return nil
	}
	return q.waitLists().resumed.wait(ctx, &q.mu)
}

// acquire waits for a place on q.
//
// While only other Sync callers are ahead, perhaps woken and yet to run, it yields
// a few times before it joins the line. Parking at once would start a convoy, in
// which each call costs a goroutine switch.
func (q *Queue) acquire(ctx context.Context, barrier bool) error {
	const mostYields = 8
	for yields := 0; ; yields++ {
		if !barrier && q.spinUnmanaged() {
			return nil
		}
		q.lock()
		// Without a limit, starting ahead of plain tasks takes nothing from them.
		overtakes := q.ready() == 0 || q.budgeted() && !barrier
		if overtakes && !q.stopped() && q.firstGate() == nil && q.takePlace(barrier) {
			q.unlock()
			return nil
		}
		if yields == mostYields || q.workers > 0 || q.suspended > 0 {
			break
		}
		q.unlock()
		runtime.Gosched()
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
		q.exclusive.Store(false)
	}
	if q.kind == serial && q.state.Load() != managed {
		q.state.Store(managed) // forget the holder
		q.trackUnrecorded()
	}
	q.unlock()
}
