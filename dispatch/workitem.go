package dispatch

import (
	"context"
	"sync"
	"time"
)

// A WorkItem is a task that can be cancelled and waited for. Make one with
// [NewWorkItem] or [Queue.After]. It is safe for concurrent use.
//
// It completes when its first run ends, however that ends. It can be run again
// until it is waited for or observed; from then on, once complete, it lets go of
// its task.
type WorkItem struct {
	mu        sync.Mutex
	task      func() // nil once it can't run again
	timer     *time.Timer
	cancelled bool
	observed  bool
	begun     bool
	completed bool
	ended     completion
}

// NewWorkItem returns an item for task. Submit its Run method, as in
// q.Async(item.Run).
func NewWorkItem(task func()) *WorkItem {
	mustBeTask(task)
	return &WorkItem{task: task}
}

// After queues task on q once delay has passed, or now if delay is not positive.
// The item that it returns runs once.
func (q *Queue) After(delay time.Duration, task func()) *WorkItem {
	mustBeQueue("After", q)
	item := NewWorkItem(task)
	item.observed = true
	run := func() { item.run(q.extras) } // finds nothing to do if Run came first
	if delay <= 0 {
		q.Async(run)
		return item
	}
	item.mu.Lock()
	defer item.mu.Unlock()
	item.timer = time.AfterFunc(delay, func() { q.Async(run) })
	return item
}

// Run calls the task on the caller's goroutine, unless the item is cancelled. It
// panics if the item has had its one run: see [WorkItem]. For an item from
// [Queue.After], this run replaces the delayed one.
func (w *WorkItem) Run() {
	if !w.run(nil) {
		panic("dispatch: Run of a WorkItem that has no task left: one that is waited for, observed or made by After runs once, and a zero one never; make another with NewWorkItem")
	}
}

// run reports whether w had a run left, be it one to skip.
func (w *WorkItem) run(e *extras) bool {
	w.mu.Lock()
	task := w.task
	if task == nil {
		defer w.mu.Unlock()
		if w.cancelled && !w.begun {
			w.complete()
		}
		return w.cancelled
	}
	if w.begun = true; w.observed {
		w.task = nil
	}
	w.stopTimer()
	w.mu.Unlock()

	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.complete()
	}()
	e.guard(task)
	return true
}

// stopTimer reports whether it was in time to keep w off its queue.
func (w *WorkItem) stopTimer() bool {
	timer := w.timer
	w.timer = nil
	return timer != nil && timer.Stop()
}

func (w *WorkItem) complete() {
	w.completed = true
	if w.observed {
		w.task = nil
	}
	w.ended.fire()
}

// Cancel skips the runs that have not begun, and lets go of the task at once. The
// item still completes when its turn comes, or now if its delay has not passed. So
// one that is never submitted never completes.
func (w *WorkItem) Cancel() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancelled, w.task = true, nil
	if w.stopTimer() {
		w.complete()
	}
}

// Cancelled reports whether [WorkItem.Cancel] has been called. A long task can
// poll it.
func (w *WorkItem) Cancelled() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cancelled
}

// Wait returns once the item has completed. It hangs if the item is queued behind
// the caller on a serial queue; there, use [WorkItem.Notify].
func (w *WorkItem) Wait() { _ = w.WaitContext(context.Background()) }

// WaitContext is [WorkItem.Wait] that gives up, and returns ctx.Err(), when ctx
// is done.
func (w *WorkItem) WaitContext(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.completed {
		if err := w.ended.wait(ctx, &w.mu); err != nil {
			return err
		}
	}
	w.observe()
	return nil
}

// Notify queues task on q once the item has completed.
func (w *WorkItem) Notify(q *Queue, task func()) {
	n := newNotice(q, task)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ended.notices = append(w.ended.notices, n)
	w.observe()
}

func (w *WorkItem) observe() {
	if w.observed = true; w.completed {
		w.complete()
	}
}
