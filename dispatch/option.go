package dispatch

import (
	"context"
	"fmt"
	"runtime/pprof"
	"runtime/trace"

	"github.com/nibs/nibs/collector/arc"
)

// An Option adjusts a new [Queue].
type Option struct{ apply func(*Queue) }

// WithTarget makes the queue's tasks count as tasks of target too. So queues
// that share a serial target exclude each other, the narrowest queue in a chain
// caps all before it, and a barrier on target, or suspending it, holds the queue
// back. The queue inherits its target's panic handler.
func WithTarget(target *Queue) Option {
	if target == nil || target.kind == 0 {
		panic("dispatch: WithTarget needs a queue; make one with NewSerial or NewConcurrent, or leave the option out")
	}
	return Option{func(q *Queue) { q.target, q.onMain = target, target.onMain }}
}

// WithWidth makes a concurrent queue run at most n tasks at once, counting those
// of Sync and Apply, and start that many without waiting to see if they block.
func WithWidth(n int) Option {
	if n < 1 {
		panic(fmt.Sprintf("dispatch: WithWidth(%d) leaves no room for a task; give 1 or more", n))
	}
	return Option{func(q *Queue) {
		if q.kind == serial && n != 1 {
			panic(fmt.Sprintf("dispatch: the serial queue %q can't have width %d; use NewConcurrent", q.label, n))
		}
		q.width = int32(min(n, defaultWidth-1))
	}}
}

// WithPanicHandler has handler called with the value of a panic in an
// asynchronous task, in place of a crash. It runs as part of that task, with the
// panic's stack intact. A panic in handler itself crashes the program.
func WithPanicHandler(handler func(value any)) Option {
	if handler == nil {
		panic("dispatch: the panic handler is nil; give a function, or leave the option out")
	}
	return Option{func(q *Queue) { q.ownExtras().onPanic = handler }}
}

// WithProfiling names the queue's asynchronous tasks in CPU profiles, by the
// pprof label "queue", and in execution traces, by a region.
func WithProfiling() Option {
	return Option{func(q *Queue) {
		q.ownExtras().profiled = pprof.WithLabels(context.Background(), pprof.Labels("queue", q.label))
	}}
}

// WithAutoreleasePool runs each asynchronous task in an autorelease pool of its
// own (see [arc.WithPool]). Queues that target this one inherit that.
func WithAutoreleasePool() Option { return Option{func(q *Queue) { q.ownExtras().pooled = true }} }

// Inactive makes a queue that holds its work until [Queue.Activate].
func Inactive() Option { return Option{func(q *Queue) { q.inactive, q.suspended = true, 1 }} }

// extras are what a queue wraps its asynchronous tasks in.
type extras struct {
	label    string
	onPanic  func(any)
	pooled   bool
	profiled context.Context // with the pprof label, or nil
}

func (q *Queue) ownExtras() *extras {
	if q.extras == nil {
		q.extras = &extras{label: q.label}
	}
	return q.extras
}

// inherit completes a queue whose options have been applied.
func (q *Queue) inherit() {
	if t := q.target; t != nil && t.extras.handlesPanics() && q.ownExtras().onPanic == nil {
		q.extras.onPanic = t.extras.onPanic
	}
	if t := q.target; t != nil && t.extras != nil && t.extras.pooled {
		q.ownExtras().pooled = true
	}
	q.direct = q.kind == serial && q.target == nil && !q.onMain
}

func (e *extras) run(task func()) {
	if e.profiled != nil {
		pprof.SetGoroutineLabels(e.profiled)
		defer pprof.SetGoroutineLabels(context.Background())
		defer trace.StartRegion(e.profiled, e.label).End()
	}
	e.guard(task)
}

func (e *extras) handlesPanics() bool { return e != nil && e.onPanic != nil }

// guard runs task in its pool and under the panic handler, if it has them.
func (e *extras) guard(task func()) {
	if e.handlesPanics() {
		defer func() {
			if value := recover(); value != nil {
				witness(func() { e.onPanic(value) }, ending.crash)
			}
		}()
	}
	if e != nil && e.pooled {
		arc.WithPool(task)
	} else {
		task()
	}
}
