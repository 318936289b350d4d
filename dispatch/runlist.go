package dispatch

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A runList is an unbounded FIFO of tasks, in a chain of chunks. Its methods
// need the queue's lock.
//
// Workers take most tasks without that lock, from a window in the first chunk.
// They take one at a time, so that none waits behind a blocked one and the
// backlog is exact. The window never has the last task that is free to start, so
// only under the lock does a queue run out of work, and schedule always hears of it.
type runList struct {
	first, last *chunk
	pushed      uint64
	passed      uint64 // tasks in the chunks before first
}

type chunk struct {
	// The low half is the index of the next task, the high half the end of the
	// window.
	cursor atomic.Uint64
	tasks  []func()
	_      [32]byte // the producers' fields get another cache line

	slots []func() // tasks again, up to the last one pushed
	next  *chunk
	class int
	_     [24]byte
}

// A list's chunks grow through these sizes, so that a short one stays small.
var chunkSizes = [...]int{8, 64, 1024}

var spareChunks [len(chunkSizes)]sync.Pool

func newChunk(class int) *chunk {
	if c, ok := spareChunks[class].Get().(*chunk); ok {
		return c
	}
	tasks := make([]func(), chunkSizes[class])
	return &chunk{tasks: tasks, slots: tasks[:0], class: class}
}

// recycle needs c to be used up, and out of every worker's hands.
func (c *chunk) recycle() {
	c.cursor.Store(0)
	c.slots, c.next = c.slots[:0], nil
	spareChunks[c.class].Put(c)
}

func (l *runList) push(task func()) {
	for !l.pushIfRoom(task) {
		l.extend()
	}
}

func (l *runList) pushIfRoom(task func()) bool {
	c := l.last
	if c == nil || len(c.slots) >= cap(c.slots) {
		return false
	}
	c.slots = append(c.slots, task)
	l.pushed++
	return true
}

func (l *runList) extend() {
	if l.last == nil {
		l.first = newChunk(0)
		l.last = l.first
	} else {
		l.last.next = newChunk(min(l.last.class+1, len(chunkSizes)-1))
		l.last = l.last.next
	}
}

// taken returns how many tasks workers have claimed.
func (l *runList) taken() uint64 {
	if l.first == nil {
		return l.passed
	}
	return l.passed + uint64(uint32(l.first.cursor.Load()))
}

// take claims the next task, which must be free to start, and opens a window
// onto those after it and before the one numbered end. Only a sole worker can
// know that a used chunk is in nobody's hands.
func (l *runList) take(end uint64, soleWorker bool) (task func(), from *chunk) {
	for {
		c := l.first
		cursor := c.cursor.Load()
		next := uint64(uint32(cursor))
		if next == uint64(len(c.tasks)) {
			l.first, l.passed = c.next, l.passed+next
			if c.next = nil; soleWorker {
				c.recycle()
			}
			continue
		}
		windowEnd := min(max(end, l.passed)-l.passed, uint64(len(c.tasks)))
		if c.cursor.CompareAndSwap(cursor, windowEnd<<32|(next+1)) {
			return c.remove(next), c
		}
	}
}

// claim takes a task from the window, if c has one, without the lock.
func (c *chunk) claim() func() {
	for c != nil {
		cursor := c.cursor.Load()
		next := uint64(uint32(cursor))
		if next >= cursor>>32 {
			break
		}
		if c.cursor.CompareAndSwap(cursor, cursor+1) {
			return c.remove(next)
		}
		backOff() // tasks this short go faster on one worker
		runtime.Gosched()
	}
	return nil
}

func (c *chunk) remove(i uint64) (task func()) {
	task, c.tasks[i] = c.tasks[i], nil
	return task
}

func (l *runList) closeWindow() {
	if l.first != nil {
		l.first.cursor.And(1<<32 - 1)
	}
}

// release gives up the last chunk of an empty list that has no workers.
func (l *runList) release() {
	if l.first != nil {
		l.first.recycle()
		l.first, l.last, l.passed = nil, nil, l.pushed
	}
}
