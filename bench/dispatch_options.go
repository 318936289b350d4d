package main

// Queues with options, and the same services added by hand to other executors.

import (
	"context"
	"runtime/pprof"
	"runtime/trace"

	"github.com/nibs/nibs/dispatch"
)

// globalExecutor looks its queue up for each task, as callers do.
type globalExecutor struct{}

func (globalExecutor) stop() {}

func (globalExecutor) submit(times int, task func()) {
	for range times {
		dispatch.Global(dispatch.Default).Async(task)
	}
}

func queueWith(construct func(string, ...dispatch.Option) *dispatch.Queue, option dispatch.Option) entrant[executor] {
	return entrant[executor]{"nibs", ours, func() executor { return queueExecutor{construct("bench", option)} }}
}

// A wrappingExecutor wraps once a burst, so that it allocates nothing for a task.
type wrappingExecutor struct {
	executor
	wrap func(task func()) func()
}

func (e wrappingExecutor) submit(times int, task func()) { e.executor.submit(times, e.wrap(task)) }

func wrapping(e entrant[executor], wrap func(task func()) func()) entrant[executor] {
	return entrant[executor]{e.name, e.role, func() executor { return wrappingExecutor{e.open(), wrap} }}
}

func recovering(task func()) func() {
	return func() {
		defer func() { must(recover() == nil) }()
		task()
	}
}

func draining(task func()) func() {
	var pool []*manualResource
	return func() {
		defer func() {
			for ; len(pool) > 0; pool = pool[:len(pool)-1] {
				pool[len(pool)-1].release()
			}
		}()
		task()
	}
}

var queueLabels = pprof.WithLabels(context.Background(), pprof.Labels("queue", "bench"))

func inRegion(task func()) func() { return func() { trace.WithRegion(queueLabels, "bench", task) } }

// labelled is for an executor that changes goroutines, each of which is its own.
func labelled(task func()) func() {
	return func() { pprof.SetGoroutineLabels(queueLabels); trace.WithRegion(queueLabels, "bench", task) }
}

func newLabelledWorker() executor {
	tasks := newChannelExecutor(1, roomyBuffer)
	tasks <- func() { pprof.SetGoroutineLabels(queueLabels) }
	return wrappingExecutor{tasks, inRegion}
}
