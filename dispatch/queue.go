package dispatch

import (
	"container/list"
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"weak"
)

// A queue has width places. A worker or a Sync caller holds one while it runs
// tasks, and a barrier runs when it has the only one. What waits is in two
// lists that share one order: plain tasks in the run list, and gates (barriers
// and Sync callers), each of which knows how many tasks came before it. After
// any change under mu, schedule starts whatever can start.
//
// Three short cuts avoid mu. Workers claim tasks from a window of the run list
// (see runList). And while nothing waits and no worker runs, the queue is
// unmanaged: Sync takes its place with one compare-and-swap on state. Whoever
// locks mu first moves those places into running, and the last change before
// the queue falls quiet moves them back. Last, the Sync callers of a much-read
// queue take seats in place of places (see seating).
//
// A worker of a queue with a target is a task on that target, and runs a few
// tasks per turn. A Sync caller takes a place on each queue of the chain in turn.
//
// Lock order: a queue, then its target.

// A Queue runs tasks. Make one with [NewSerial] or [NewConcurrent]. It is safe
// for concurrent use. Work that can run keeps it alive; a dropped queue that is
// suspended is garbage, tasks and all.
type Queue struct {
	// state has the flag managed. Above that is, for a serial queue, its holder's
	// goroutine ID or recorded, and for a concurrent one that is unmanaged, the
	// number of places taken.
	state atomic.Int64

	// These never change.
	label   string
	target  *Queue
	width   int32
	kind    kind
	onMain  bool    // the chain of targets ends at the main queue
	direct  bool    // serial, with no target, and not the main queue
	extras  *extras // nil if tasks need no wrapping
	runWork func()  // the method value work, so that starting a worker allocates nothing

	values   atomic.Pointer[valueSet]
	seats    atomic.Pointer[weak.Pointer[seating]]
	unseated atomic.Uint32 // counts the Sync callers that found no seats

	// These change under mu, and are also read without it.
	pressed   atomic.Bool // suspended, or has a gate
	exclusive atomic.Bool // a barrier is running

	mu        sync.Mutex
	tasks     runList
	waiting   *waitLists // nil until needed
	widener   *widener   // nil unless tasks wait for want of workers
	running   int32      // places taken, by workers and Sync callers
	workers   int32
	starting  int32 // workers that have not yet looked for a task
	suspended int32 // counts inactive too
	baseWidth int32 // how many workers to start without a widener; 0 for one per processor
	inactive  bool
	saturated bool // one more task would start no worker
}

type kind uint8

const (
	serial kind = iota + 1
	concurrent
	global // concurrent, without barriers or suspension
)

const (
	managed  = 1
	onePlace = 2
	recorded = -1 // the holder of a serial queue has it in its holds

	defaultWidth = math.MaxInt32
)

type waitLists struct {
	gates     list.List  // of *gate
	producers list.List  // of *producer
	barriers  int        // gates that are asynchronous barriers
	resumed   completion // Sync callers that had their place before a Suspend
}

// A gate is a barrier or a Sync caller, waiting for its turn.
type gate struct {
	after   uint64 // how many tasks must have been taken first
	barrier bool
	task    func()        // an asynchronous barrier,
	granted chan struct{} // or closed once the caller has its place
}

// NewSerial returns a queue that runs one task at a time, in the order given.
// The label names it in panics and profiles, and need not be unique.
func NewSerial(label string, options ...Option) *Queue { return newQueue(label, serial, options) }

// NewConcurrent returns a queue that starts tasks in the order given, and runs
// them side by side.
func NewConcurrent(label string, options ...Option) *Queue {
	return newQueue(label, concurrent, options)
}

func newQueue(label string, kind kind, options []Option) *Queue {
	q := &Queue{label: label, kind: kind, width: defaultWidth}
	if kind == serial {
		q.width = 1
	}
	q.runWork = q.work
	if kind != serial {
		refreshProcessors()
	}
	for _, option := range options {
		if option.apply != nil {
			option.apply(q)
		}
	}
	q.inherit()
	if q.inactive {
		q.state.Store(managed)
	}
	return q
}

// Label returns the label that q was made with.
func (q *Queue) Label() string { return q.label }

// String returns the label too.
func (q *Queue) String() string { return q.label }

// Async queues task and returns at once. The backlog is unbounded; see
// [Queue.AsyncBounded].
func (q *Queue) Async(task func()) {
	mustBeTask(task)
	q.mu.Lock()
	if q.saturated && q.tasks.pushIfRoom(task) { // it is managed, with nothing to schedule
		q.mu.Unlock()
		return
	}
	q.manage()
	q.tasks.push(task)
	q.unlock()
}

// BarrierAsync queues a task that waits for all earlier work on q, runs alone,
// and holds back later work until it ends. On a serial or global queue it is a
// plain task.
func (q *Queue) BarrierAsync(task func()) {
	if q.kind != concurrent {
		q.Async(task)
		return
	}
	mustBeTask(task)
	q.lock()
	q.addGate(&gate{barrier: true, task: task})
	q.waiting.barriers++
	q.unlock()
}

const nilTask = "dispatch: the task is nil; give a function"

func mustBeTask(task func()) {
	if task == nil {
		panic(nilTask)
	}
}

// A producer is an AsyncBounded caller, waiting for room.
type producer struct {
	limit    int
	task     func()
	accepted chan struct{}
}

// AsyncBounded is [Queue.Async] with back-pressure: it first waits until the
// backlog is below limit. If ctx is done before that, it queues nothing and
// returns ctx.Err(). Producers get their turns in order. A task that has q to
// itself would wait for ever, so there a full backlog panics. Other tasks of q do
// wait, and for ever if a barrier or the width keeps the backlog behind them.
func (q *Queue) AsyncBounded(ctx context.Context, limit int, task func()) error {
	mustBeTask(task)
	if limit < 1 {
		panic(fmt.Sprintf("dispatch: AsyncBounded on queue %q with the limit %d would never find room; give 1 or more", q.label, limit))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	blocker := q.blockedByCaller()
	q.lock()
	if q.backlog() < limit && (q.waiting == nil || q.waiting.producers.Len() == 0 || blocker != nil) {
		q.tasks.push(task)
		q.unlock()
		return nil
	}
	if blocker != nil {
		q.unlock()
		panic(deadlock("AsyncBounded with a full backlog", q, blocker))
	}
	p := &producer{limit, task, make(chan struct{})}
	place := q.waitLists().producers.PushBack(p)
	q.tasks.closeWindow() // so that every take looks at the producers
	q.unlock()
	return await(ctx, p.accepted, q.lock, q.unlock, func() { q.waiting.producers.Remove(place) })
}

// Backlog returns the number of asynchronous tasks that have not started.
func (q *Queue) Backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.backlog()
}

func (q *Queue) backlog() int {
	n := int(q.tasks.pushed - q.tasks.taken())
	if q.waiting != nil {
		n += q.waiting.barriers
	}
	return n
}

// Suspend keeps q, and the queues that target it, from starting tasks until a
// matching [Queue.Resume]. Calls nest. Running tasks go on, and a task may
// suspend its own queue. The main and global queues ignore it.
func (q *Queue) Suspend() {
	if q.shared() {
		return
	}
	q.lock()
	q.suspended++
	q.tasks.closeWindow()
	q.unlock()
}

// Resume undoes one [Queue.Suspend], and panics if there is none. The main and
// global queues ignore it.
func (q *Queue) Resume() {
	if q.shared() {
		return
	}
	q.lock()
	defer q.unlock()
	if q.suspended == 1 && q.inactive {
		panic(fmt.Sprintf("dispatch: Resume of queue %q, which is not suspended but inactive; call Activate", q.label))
	}
	if q.suspended == 0 {
		panic(fmt.Sprintf("dispatch: Resume of queue %q, which is not suspended; call Resume once for each Suspend", q.label))
	}
	q.suspended--
}

// Activate lets a queue that was made [Inactive] start its work. Otherwise it
// does nothing.
func (q *Queue) Activate() {
	q.lock()
	defer q.unlock()
	if q.inactive {
		q.inactive = false
		q.suspended--
	}
}

func (q *Queue) shared() bool { return q.kind == global || q.isMain() }
func (q *Queue) isMain() bool { return q.onMain && q.target == nil }
