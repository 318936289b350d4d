// Package dispatch runs functions on queues, in the manner of Grand Central
// Dispatch.
//
// A serial queue ([NewSerial]) runs one task at a time, in order, and so guards
// state as a mutex would, with the choice of not waiting. A concurrent queue
// ([NewConcurrent], [Global]) starts tasks in order and runs many at once; its
// barriers run alone, as a writer does under a sync.RWMutex.
//
//	q := dispatch.NewSerial("log")
//	q.Async(func() { lines = append(lines, line) })
//	q.Sync(func() { fmt.Println(len(lines)) })
//
// A queue has goroutines only while it has work, and needs no closing.
// Submitting a task synchronizes before the task, and the end of a task before
// whatever had to wait for it.
//
// # Width
//
// A concurrent queue begins with one worker for each processor, and adds more
// within milliseconds while its tasks are blocked, but not while they compute or
// fight over a mutex. All such queues share a budget of 8,000 workers, and each
// can always start one. [WithWidth] sets a limit instead.
//
// # Deadlocks and panics
//
// Sync, BarrierSync, Apply and AsyncBounded panic at once, and name the queues, if
// they need a queue that their caller has to itself, as a task has its serial queue.
// So does BarrierSync from any task of its queue. Other waits are not checked: a
// task that waits for a [Group], a [WorkItem], a [Semaphore] or the end of a source
// hangs if that needs a later task of its serial queue.
//
// A panic in a synchronous task reaches the caller. In an asynchronous one it
// crashes the program, unless the queue has a handler ([WithPanicHandler]). After
// a recovered panic or a [runtime.Goexit], the queue goes on.
//
// # Tests
//
// Queues, groups, semaphores and work items work under testing/synctest, if one
// bubble at a time uses them. Widening takes a few milliseconds of the fake
// clock, which stands still while a task spins or waits for a mutex; there, use
// [WithWidth]. [Main] and the [Global] queues are not for bubbles: they
// seem to work there only while nothing else uses them.
package dispatch
