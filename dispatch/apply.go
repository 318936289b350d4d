package dispatch

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// Apply calls body with each index from 0 to n-1, and returns when all calls
// have. It takes its turn on q as [Queue.Sync] does. The caller does the work,
// with a helper for each further processor, or for each free place where there is
// a width; on a serial queue it goes alone and in order. Indexes are handed out
// in rising order, so a call may wait for a lower one.
//
// Helpers hold whatever the caller does. If a call panics or exits, no more are
// handed out; once the others have ended, Apply panics with a [*PanicError], or
// exits.
func (q *Queue) Apply(n int, body func(i int)) { _ = q.ApplyContext(context.Background(), n, body) }

// ApplyContext is [Queue.Apply] that, once ctx is done, stops waiting for its
// turn or handing out indexes. It returns ctx.Err() if any were left out; those
// are always the highest.
func (q *Queue) ApplyContext(ctx context.Context, n int, body func(i int)) error {
	switch {
	case n < 0:
		panic(fmt.Sprintf("dispatch: Apply of %d indexes on queue %q; give 0 or more", n, q.label))
	case body == nil:
		panic("dispatch: the body of Apply is nil; give a function")
	case n == 0:
		return nil
	}
	a := &application{queue: q, n: int64(n), body: body, cancelled: ctx.Done()}
	lead := a.lead
	if err := q.sync(ctx, "Apply", false, lead, lead); err != nil {
		return err
	}
	if a.next.Load() < a.n {
		return ctx.Err()
	}
	return nil
}

// An application is one call of Apply. Its caller waits only for helpers that
// have joined, so one that the scheduler starts late costs nothing.
type application struct {
	queue     *Queue
	n         int64
	body      func(int)
	cancelled <-chan struct{}
	caller    caller
	crew      int64 // the caller and its helpers
	stopped   atomic.Bool

	_    [64]byte
	next atomic.Int64
	_    [56]byte

	mu      sync.Mutex
	helping int
	closed  bool
	allLeft chan struct{} // made if the caller has to wait
	end     ending        // the first that is not a return
}

func (a *application) lead() {
	a.crew = min(a.n, int64(a.queue.crewSize()))
	if a.crew > 1 {
		a.caller = currentCaller().detached()
	}
	for range a.crew - 1 {
		if budgetSpent.Add(1) > workerBudget {
			budgetSpent.Add(-1)
			break
		}
		go a.help()
	}
	defer func() { // also when the caller exits, which must not hide a helper's panic
		a.close()
		a.end.repeat()
	}()
	witness(a.work, a.record)
}

// crewSize returns how many goroutines the caller, which holds q, may set to work.
func (q *Queue) crewSize() int32 {
	size := int32(defaultWidth)
	for ; q != nil; q = q.target {
		size = min(size, q.width)
	}
	if size == defaultWidth {
		return refreshProcessors()
	}
	return size
}

func (a *application) work() {
	// Runs of indexes shorten towards the end, so that the crew finishes together
	// though calls differ in cost.
	const longestRun, runsEach = 512, 16
	body := a.body
	for !a.stopped.Load() {
		run := min(max((a.n-a.next.Load())/(a.crew*runsEach), 1), longestRun)
		if a.cancelled != nil {
			if isClosed(a.cancelled) {
				return
			}
			run = 1 // a longer one could not be dropped: a higher call may wait for it
		}
		start := a.next.Add(run) - run
		if start >= a.n {
			return
		}
		for i := start; i < min(start+run, a.n); i++ {
			body(int(i))
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (a *application) help() {
	defer budgetSpent.Add(-1)
	if !a.join() {
		return
	}
	defer a.leave()
	a.queue.withSparePlaces(func() {
		witness(func() { a.caller.standIn(a.work) }, a.record)
	})
}

// withSparePlaces runs task if every queue with a width, from q on, has a place
// free. It may pass waiting barriers, which wait for Apply's caller anyway.
func (q *Queue) withSparePlaces(task func()) {
	if q == nil {
		task()
		return
	}
	if q.width != defaultWidth {
		q.lock()
		spare := q.running < q.width
		if spare {
			q.running++
			defer q.release(false)
		}
		q.unlock()
		if !spare {
			return
		}
	}
	q.target.withSparePlaces(task)
}

func (a *application) join() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.helping++
	}
	return !a.closed
}

func (a *application) leave() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.helping--; a.helping == 0 && a.allLeft != nil {
		close(a.allLeft)
	}
}

func (a *application) record(end ending) {
	if end == (ending{}) {
		return
	}
	a.stopped.Store(true)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.end.panicked == nil {
		a.end = end
	}
}

// close turns late helpers away and waits for the others.
func (a *application) close() {
	a.mu.Lock()
	a.closed = true
	if a.helping > 0 {
		a.allLeft = make(chan struct{})
	}
	a.mu.Unlock()
	if a.allLeft != nil {
		<-a.allLeft
	}
	a.body = nil
}
