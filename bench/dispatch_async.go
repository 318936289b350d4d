package main

import (
	"sync"
	"time"
)

// A countdown tells when a serial executor has run a burst of tasks.
type countdown struct {
	_    linePad
	left int
	_    linePad
	done chan struct{}
}

func newCountdown() *countdown { return &countdown{done: make(chan struct{}, 1)} }

func (c *countdown) tick() {
	if c.left--; c.left == 0 {
		c.done <- struct{}{}
	}
}

// await calls start, which must lead to so many ticks, and waits for the last.
func (c *countdown) await(ticks int, start func()) int {
	c.left = ticks
	start()
	<-c.done
	return ticks
}

func serialBursts(m *meter, open func() executor, size int) {
	e, c := open(), newCountdown()
	defer e.stop()
	task := c.tick
	m.repeat(func() int { return c.await(size, func() { e.submit(size, task) }) })
}

func severalProducers(m *meter, open func() executor, size int) {
	e, c, producers := open(), newCountdown(), crowd()
	defer e.stop()
	task := c.tick
	m.repeat(func() int {
		return c.await(producers*size, func() { together(producers, func(int) { e.submit(size, task) }) })
	})
}

// pingPong counts each hop from one executor to the other as an operation.
func pingPong(m *meter, open func() executor, size int) {
	here, there, c := open(), open(), newCountdown()
	defer here.stop()
	defer there.stop()
	var ping, pong func()
	ping = func() { there.submit(1, pong) }
	pong = func() {
		last := c.left == 1
		if c.tick(); !last {
			here.submit(1, ping)
		}
	}
	m.repeat(func() int { return 2 * c.await(size, func() { here.submit(1, ping) }) })
}

// concurrentBursts times tasks that call work, if there is any.
func concurrentBursts(work func(*meter)) func(*meter, func() executor, int) {
	return func(m *meter, open func() executor, size int) {
		m.countGoroutinesFromHere()
		e := open()
		defer e.stop()
		var pending struct {
			_ linePad
			sync.WaitGroup
			_ linePad
		}
		task := pending.Done
		if work != nil {
			task = func() { work(m); pending.Done() }
		}
		m.repeat(func() int {
			pending.Add(size)
			e.submit(size, task)
			pending.Wait()
			return size
		})
	}
}

func sleeping(*meter) { time.Sleep(10 * time.Millisecond) }

func computing(rounds int) func(*meter) {
	return func(m *meter) {
		m.noteGoroutines()
		burn(rounds)
	}
}

func computingUnderOneMutex(rounds int) func(*meter) {
	var mu sync.Mutex
	return func(m *meter) {
		m.noteGoroutines()
		mu.Lock()
		burn(rounds)
		mu.Unlock()
	}
}

const tasksPerSmallQueue = 4

// useOnce fills executors with new ones, and has each run a few tasks.
func useOnce(executors []executor, open func() executor) {
	var pending sync.WaitGroup
	pending.Add(len(executors) * tasksPerSmallQueue)
	task := pending.Done
	for i := range executors {
		executors[i] = open()
		executors[i].submit(tasksPerSmallQueue, task)
	}
	pending.Wait()
}

func stopAll(executors []executor) {
	for _, e := range executors {
		e.stop()
	}
	clear(executors)
}

// manyQueues counts the whole life of one executor as an operation.
func manyQueues(m *meter, open func() executor, size int) {
	executors := make([]executor, size)
	m.repeat(func() int {
		useOnce(executors, open)
		stopAll(executors)
		return size
	})
}

// idleQueueBytes weighs executors that have worked, as those may keep buffers.
func idleQueueBytes(m *meter, open func() executor, size int) {
	executors := make([]executor, size)
	for m.more() {
		// The runtime never frees a goroutine's record, so let it make those first.
		useOnce(executors, open)
		stopAll(executors)
		m.weigh(size, func() any { useOnce(executors, open); return executors })
		stopAll(executors)
	}
}

// backlog leaves size tasks waiting behind a blocked one, until drain is called.
func backlog(e executor, size int) (drain func()) {
	gate, c := make(chan struct{}), newCountdown()
	e.submit(1, func() { <-gate })
	e.submit(size, c.tick)
	return func() { c.await(size, func() { close(gate) }) }
}

func waitingTaskBytes(m *meter, open func() executor, size int) {
	for m.more() {
		e := open()
		var drain func()
		m.weigh(size, func() any { drain = backlog(e, size); return e })
		drain()
		e.stop()
	}
}

func drainedTaskBytes(m *meter, open func() executor, size int) {
	for m.more() {
		e := open()
		m.weigh(size, func() any { backlog(e, size)(); return e })
		e.stop()
	}
}

// worstAsync times each submission, while a backlog of size tasks builds up.
func worstAsync(m *meter, open func() executor, size int) {
	for m.more() {
		e, gate, c := open(), make(chan struct{}), newCountdown()
		e.submit(1, func() { <-gate })
		task := c.tick
		m.time(func() int {
			for range size {
				m.timeCall(func() { e.submit(1, task) })
			}
			return size
		})
		c.await(size, func() { close(gate) })
		e.stop()
	}
}
