package dispatch

import (
	"context"
	"runtime/pprof"

	"github.com/nibs/nibs/internal/local"
)

// startWorker takes a place for a new worker. The caller holds mu.
func (q *Queue) startWorker() {
	q.running++
	q.workers++
	q.starting++
	if q.budgeted() {
		budgetSpent.Add(1)
	}
	switch {
	case q.target != nil:
		q.target.Async(q.runWork)
	case q.onMain:
		mainLoop.wake <- struct{}{} // has room, since the queue is serial
	default:
		go q.runWork()
	}
}

// A worker is the state of one call of work.
type worker struct {
	window  *chunk // the one that it last took from
	begun   bool
	barrier bool // the task that it last took is one
	retired bool
}

// turnLength is the most tasks that a worker runs as one task of its target.
const turnLength = 32

// work runs tasks until none is free to start. A worker that borrows another's
// goroutine takes only a short turn, so that the lender can serve others or stop.
func (q *Queue) work() {
	var w worker
	defer func() {
		if !w.retired { // its turn is over, or a task panicked or exited
			if q.crashesOnPanic() {
				crashFirst(recover())
			}
			q.lock()
			q.retire(&w)
			q.unlock()
		}
	}()
	borrowed, extras := q.target != nil || q.onMain, q.extras
	if !borrowed {
		pprof.SetGoroutineLabels(context.Background()) // not those of whoever started it
	}
	self := local.Self()
	g := enter(self, hold{queue: q})
	defer g.leave(self)

	for task := q.next(&w); task != nil; task = q.next(&w) {
		g.innermost().barrier = w.barrier
		for ran := 1; task != nil; task, ran = w.window.claim(), ran+1 {
			if extras == nil {
				task()
			} else {
				extras.run(task)
			}
			if borrowed && (ran == turnLength || q.onMain && mainLoop.ctx.Err() != nil || q.target.wantedBack()) {
				return
			}
		}
		if borrowed {
			return
		}
	}
}

// wantedBack reports whether q or a target is suspended, or has a gate waiting.
func (q *Queue) wantedBack() bool {
	for q != nil && !q.pressed.Load() {
		q = q.target
	}
	return q != nil
}

func (q *Queue) crashesOnPanic() bool { return !q.onMain && !q.extras.handlesPanics() }

// crashFirst resumes a panic that nothing will recover, before whoever waits for
// the task can go on and end the program as if all were well.
func crashFirst(value any) {
	if value != nil {
		panic(value)
	}
}

// next returns the worker's next task, or retires it. A queue with a worker is
// always managed.
func (q *Queue) next(w *worker) (task func()) {
	if !q.mu.TryLock() { // let a busy producer get ahead, and then take a long window
		backOff()
		q.mu.Lock()
	}
	if !w.begun {
		w.begun = true
		q.workerBegan()
	}
	q.endTask(w)

	ready, g := q.ready(), q.firstGate()
	switch {
	case ready > 0:
		end := q.tasks.pushed - 1
		if g != nil {
			end = g.after - 1
		}
		if q.waiting != nil && q.waiting.producers.Len() > 0 {
			end = 0
		}
		task, w.window = q.tasks.take(end, q.workers == 1)
	case g != nil && g.task != nil && q.running == 1 && !q.stopped() && q.exclude():
		q.passGate()
		q.waiting.barriers--
		task, w.barrier = g.task, true
	default:
		q.retire(w)
	}
	q.unlock()
	return task
}

func (q *Queue) endTask(w *worker) {
	w.window = nil
	if w.barrier {
		w.barrier = false
		q.exclusive.Store(false)
	}
}

func (q *Queue) retire(w *worker) {
	q.endTask(w)
	w.retired = true
	q.running--
	q.workers--
	if q.budgeted() {
		budgetSpent.Add(-1)
	}
}
