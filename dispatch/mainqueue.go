package dispatch

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/nibs/nibs/internal/local"
)

var mainLoop = struct {
	queue *Queue
	wake  chan struct{}   // has a token while the queue's worker waits for its turn
	ctx   context.Context // RunMain's while it runs; the main goroutine's alone
}{wake: make(chan struct{}, 1)}

func init() {
	mainLoop.queue = NewSerial("main", Option{func(q *Queue) { q.onMain = true }})
}

// Main returns the serial queue whose tasks run inside [RunMain], and wait while
// that is not running.
func Main() *Queue { return mainLoop.queue }

// RunMain hands the main goroutine over to the [Main] queue until ctx is done,
// and then returns ctx.Err() once the task in hand has ended. Call it from main.
// Tasks that are left wait for another call.
//
// For code that needs the process's first thread, such as a GUI toolkit, keep the
// main goroutine on it; importing this package does not:
//
//	func init() { runtime.LockOSThread() }
//
// If a task calls [runtime.Goexit] the queue goes on, but RunMain then ends that
// way too.
func RunMain(ctx context.Context) error {
	if local.Self() != local.MainGoroutine {
		panic("dispatch: RunMain is not on the main goroutine; call it from main or TestMain")
	}
	if mainLoop.ctx != nil {
		panic("dispatch: RunMain is called from a task of the main queue; return from the task instead")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mainLoop.ctx = ctx
	defer func() { mainLoop.ctx = nil }()
	serveMain(ctx)
	return ctx.Err()
}

func serveMain(ctx context.Context) {
	defer func() {
		if value := recover(); value != nil {
			panic(value)
		}
		if ctx.Err() == nil { // a task is exiting, which can be put off but not stopped
			serveMain(ctx)
		}
	}()
	for ctx.Err() == nil {
		select {
		case <-mainLoop.wake:
			mainLoop.queue.work()
		case <-ctx.Done():
		}
	}
}

// syncOnMain has the main goroutine run task in the caller's stead.
func (q *Queue) syncOnMain(ctx context.Context, call string, barrier bool, task func()) error {
	c := currentCaller().detached()
	if c.id == local.MainGoroutine {
		panic(fmt.Sprintf("dispatch: deadlock: %s on queue %q waits for the main goroutine, which is its caller; use Async before RunMain", call, q.label))
	}
	var pending atomic.Pointer[func()] // taken by whichever side is first
	pending.Store(&task)
	ended := make(chan ending, 1)
	submit := q.Async
	if barrier {
		submit = q.BarrierAsync
	}
	submit(func() {
		if task := pending.Swap(nil); task != nil {
			witness(func() { c.standIn(*task) }, func(end ending) { ended <- end })
		}
	})
	select {
	case end := <-ended:
		end.repeat()
	case <-ctx.Done():
		if pending.Swap(nil) != nil {
			return ctx.Err()
		}
		(<-ended).repeat()
	}
	return nil
}
