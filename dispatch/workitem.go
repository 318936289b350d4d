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
	item := NewWorkItem(task)
	item.observed = true
	run := func() { item.run(q.extras) }
	if delay <= 0 || q.kind == 0 {
		q.Async(run)
		return item
	}
	item.mu.Lock()
	defer item.mu.Unlock()
	item.timer = time.AfterFunc(delay, func() { q.Async(run) })
	return item
}

// Run calls the task on the caller's goroutine, unless the item is cancelled. It
// panics if the item has completed and been waited for or observed.
func (w *WorkItem) Run() { w.run(nil) }

func (w *WorkItem) run(e *extras) {
	w.mu.Lock()
	task, cancelled := w.task, w.cancelled
	w.mu.Unlock()
	if task == nil && !cancelled {
		panic("dispatch: Run of a WorkItem that has no task left: one that is waited for, observed or made by After runs once; make another with NewWorkItem")
	}
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.complete()
	}()
	if task != nil {
		e.guard(task)
	}
}

func (w *WorkItem) complete() {
	w.completed, w.timer = true, nil
	if w.observed {
		w.task = nil
	}
	w.ended.fire()
}

// Cancel skips the runs that have not begun, and lets go of the task at once. The
// item still completes when its turn comes, or now if its delay has not passed.
func (w *WorkItem) Cancel() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancelled, w.task = true, nil
	if w.timer != nil && w.timer.Stop() {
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

// Wait returns once the item has completed.
func (w *WorkItem) Wait() { _ = w.WaitContext(context.Background()) }

// WaitContext is [WorkItem.Wait] that gives up, and returns ctx.Err(), when ctx
// is done.
func (w *WorkItem) WaitContext(ctx context.Context) error {
	w.mu.Lock()
	var done <-chan struct{}
	if !w.completed {
		done = w.ended.channel()
	}
	w.mu.Unlock()
	if err := waitFor(ctx, done); err != nil {
		return err
	}
	w.observe()
	return nil
}

// Notify queues task on q once the item has completed.
func (w *WorkItem) Notify(q *Queue, task func()) { w.observe(newNotice(q, task)) }

func (w *WorkItem) observe(notices ...notice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.observed = true
	if w.ended.notices = append(w.ended.notices, notices...); w.completed {
		w.complete()
	}
}
