package main

import (
	"github.com/Arceliar/phony"
	"github.com/alitto/pond/v2"
	"github.com/panjf2000/ants/v2"
	concpool "github.com/sourcegraph/conc/pool"
	"golang.org/x/sync/errgroup"

	"github.com/nibs/nibs/dispatch"
)

// Importing ants starts a pool whose timers would run under every row.
func init() { ants.Release() }

// An executor runs tasks in the background. It has the loop, so that the calls
// being timed are direct.
type executor interface {
	submit(times int, task func())
	stop()
}

type queueExecutor struct{ queue *dispatch.Queue }

func newSerialQueue() executor     { return queueExecutor{dispatch.NewSerial("bench")} }
func newConcurrentQueue() executor { return queueExecutor{dispatch.NewConcurrent("bench")} }

func newTargetedQueue() executor {
	return queueExecutor{dispatch.NewSerial("bench", dispatch.WithTarget(dispatch.NewSerial("target")))}
}

func (e queueExecutor) stop() {}

func (e queueExecutor) submit(times int, task func()) {
	for range times {
		e.queue.Async(task)
	}
}

type channelExecutor chan func()

// roomyBuffer lets a producer and its workers each run for long stretches.
const roomyBuffer = 4096

func newChannelExecutor(workers, buffer int) channelExecutor {
	tasks := make(channelExecutor, buffer)
	for range workers {
		go func() {
			for task := range tasks {
				task()
			}
		}()
	}
	return tasks
}

func (e channelExecutor) stop() { close(e) }

func (e channelExecutor) submit(times int, task func()) {
	for range times {
		e <- task
	}
}

type goExecutor struct{}

func (goExecutor) stop() {}

func (goExecutor) submit(times int, task func()) {
	for range times {
		go task()
	}
}

type phonyExecutor struct{ inbox phony.Inbox }

func (e *phonyExecutor) stop() {}

func (e *phonyExecutor) submit(times int, task func()) {
	for range times {
		e.inbox.Act(nil, task)
	}
}

type pondExecutor struct{ pool pond.Pool }

// newPond takes a width of 0 as no limit.
func newPond(width int) executor {
	return pondExecutor{pond.NewPool(width, pond.WithoutPanicRecovery())}
}

func (e pondExecutor) stop() { e.pool.StopAndWait() }

func (e pondExecutor) submit(times int, task func()) {
	for range times {
		exitOn(e.pool.Go(task))
	}
}

type antsExecutor struct{ pool *ants.Pool }

// newAnts takes a width of 0 as no limit.
func newAnts(width int) executor {
	pool, err := ants.NewPool(width, ants.WithDisablePurge(true))
	exitOn(err)
	return antsExecutor{pool}
}

func (e antsExecutor) stop() { e.pool.Release() }

func (e antsExecutor) submit(times int, task func()) {
	for range times {
		exitOn(e.pool.Submit(task))
	}
}

type concExecutor struct{ pool *concpool.Pool }

func newConc() executor { return concExecutor{concpool.New().WithMaxGoroutines(cores())} }

func (e concExecutor) stop() { e.pool.Wait() }

func (e concExecutor) submit(times int, task func()) {
	for range times {
		e.pool.Go(task)
	}
}

type errgroupExecutor struct{ group errgroup.Group }

func newErrgroup() executor {
	e := new(errgroupExecutor)
	e.group.SetLimit(cores())
	return e
}

func (e *errgroupExecutor) stop() { exitOn(e.group.Wait()) }

func (e *errgroupExecutor) submit(times int, task func()) {
	infallible := func() error { task(); return nil }
	for range times {
		e.group.Go(infallible)
	}
}
