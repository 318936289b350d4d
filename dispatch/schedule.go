package dispatch

import (
	"container/list"
	"context"
)

// lock takes mu and makes the queue managed.
func (q *Queue) lock() {
	q.mu.Lock()
	q.manage()
}

func (q *Queue) manage() {
	if q.state.Load()&managed != 0 {
		return
	}
	if q.kind == 0 {
		q.mu.Unlock()
		panic("dispatch: a zero Queue can't run tasks; make it with NewSerial or NewConcurrent")
	}
	holders := q.state.Or(managed) / onePlace
	if q.kind != serial {
		q.running = int32(holders)
	} else if holders != 0 {
		q.running = 1
	}
}

// unlock acts on whatever the caller has changed, and releases mu.
func (q *Queue) unlock() {
	q.schedule()
	q.mu.Unlock()
}

func (q *Queue) waitLists() *waitLists {
	if q.waiting == nil {
		q.waiting = new(waitLists)
	}
	return q.waiting
}

func (q *Queue) addGate(g *gate) *list.Element {
	g.after = q.tasks.pushed
	q.pressed.Store(true) // before schedule looks at the seats
	return q.waitLists().gates.PushBack(g)
}

func (q *Queue) firstGate() *gate {
	if q.waiting == nil || q.waiting.gates.Len() == 0 {
		return nil
	}
	return q.waiting.gates.Front().Value.(*gate)
}

func (q *Queue) passGate() { q.waiting.gates.Remove(q.waiting.gates.Front()) }

func (q *Queue) stopped() bool { return q.suspended > 0 || q.exclusive.Load() }

// ready returns how many tasks are free to start, given workers.
func (q *Queue) ready() int {
	if q.stopped() {
		return 0
	}
	end := q.tasks.pushed
	if g := q.firstGate(); g != nil {
		end = g.after
	}
	return int(end - q.tasks.taken())
}

// schedule starts the workers and lets in the callers whose turn has come.
func (q *Queue) schedule() {
	if q.waiting != nil {
		q.admitProducers()
		q.openGates()
		if q.suspended == 0 && q.waiting.resumed.waiters > 0 {
			q.waiting.resumed.fire()
		}
	}
	if pressed := q.suspended > 0 || q.firstGate() != nil; pressed != q.pressed.Load() {
		q.pressed.Store(pressed)
	}
	ready := q.ready()
	if q.saturated = !q.staff(ready) || q.workers == q.width; ready > 0 {
		return
	}
	if q.widener != nil {
		q.stopWidening()
	}
	if q.workers == 0 && !q.stopped() && q.firstGate() == nil {
		q.rest()
	}
}

func (q *Queue) admitProducers() {
	for q.waiting.producers.Len() > 0 {
		first := q.waiting.producers.Front()
		p := first.Value.(*producer)
		if q.backlog() >= p.limit {
			return
		}
		q.waiting.producers.Remove(first)
		q.tasks.push(p.task)
		close(p.accepted)
	}
}

func (q *Queue) openGates() {
	for g := q.firstGate(); g != nil && !q.stopped() && q.ready() == 0; g = q.firstGate() {
		if g.task != nil && q.running == 0 && !q.seating().anyone(false) {
			q.startWorker() // which passes the gate itself
		}
		if g.task != nil || !q.takePlace(g.barrier) {
			return
		}
		q.passGate()
		close(g.granted)
	}
}

// takePlace takes a place for a Sync caller, if there is one.
func (q *Queue) takePlace(barrier bool) bool {
	if q.running >= q.width || barrier && (q.running > 0 || !q.exclude()) {
		return false
	}
	q.running++
	return true
}

// rest frees what only a busy queue needs, and lets Sync skip the lock again.
func (q *Queue) rest() {
	q.waiting = nil
	q.tasks.release()
	switch {
	case q.kind != serial:
		q.state.Store(int64(q.running) * onePlace)
	case q.running > 0, q.values.Load() != nil: // holds must be recorded for Key.Current
		return
	default:
		q.state.Store(0)
	}
	q.running = 0
}

// await waits until done is closed, which happens between lock and unlock, or
// until ctx is. In that case it calls withdraw there, unless done has won after
// all, so a wait that fails consumes nothing.
func await(ctx context.Context, done <-chan struct{}, lock, unlock, withdraw func()) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
	}
	lock()
	defer unlock()
	select {
	case <-done:
		return nil
	default:
		withdraw()
		return ctx.Err()
	}
}
