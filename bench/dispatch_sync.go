package main

import (
	"sync"

	"github.com/Arceliar/phony"

	"github.com/nibs/nibs/dispatch"
)

// A guard runs a task so many times, and waits for each run.
type guard func(times int, task func())

func queueGuard() guard {
	q := dispatch.NewSerial("bench")
	return func(times int, task func()) {
		for range times {
			q.Sync(task)
		}
	}
}

func mutexGuard() guard {
	var mu sync.Mutex
	return func(times int, task func()) {
		for range times {
			mu.Lock()
			task()
			mu.Unlock()
		}
	}
}

func phonyGuard() guard {
	var inbox phony.Inbox
	return func(times int, task func()) {
		for range times {
			phony.Block(&inbox, task)
		}
	}
}

func semaphoreGuard() guard {
	s := dispatch.NewSemaphore(1)
	return func(times int, task func()) {
		for range times {
			s.Wait()
			task()
			s.Signal()
		}
	}
}

func channelGuard() guard {
	permits := make(chan struct{}, 1)
	return func(times int, task func()) {
		for range times {
			permits <- struct{}{}
			task()
			<-permits
		}
	}
}

func groupGuard() guard {
	var g dispatch.Group
	return func(times int, task func()) {
		for range times {
			g.Enter()
			task()
			g.Leave()
		}
		g.Wait()
	}
}

func waitGroupGuard() guard {
	var wg sync.WaitGroup
	return func(times int, task func()) {
		for range times {
			wg.Add(1)
			task()
			wg.Done()
		}
		wg.Wait()
	}
}

func uncontended(m *meter, open func() guard, size int) {
	run, c := open(), new(counter)
	task := c.increment
	m.repeat(func() int { return c.count(size, func() { run(size, task) }) })
}

func contended(m *meter, open func() guard, size int) {
	run, c, callers := open(), new(counter), crowd()
	task := c.increment
	m.repeat(func() int {
		return c.count(callers*size, func() { together(callers, func(int) { run(size, task) }) })
	})
}

// A readWriteGuard runs so many rounds of readsPerWrite reads and one write.
type readWriteGuard func(rounds int, read, write func())

const readsPerWrite = 99

func barrierGuard() readWriteGuard {
	q := dispatch.NewConcurrent("bench")
	return func(rounds int, read, write func()) {
		for range rounds {
			for range readsPerWrite {
				q.Sync(read)
			}
			q.BarrierSync(write)
		}
	}
}

func rwMutexGuard() readWriteGuard {
	var mu sync.RWMutex
	return func(rounds int, read, write func()) {
		for range rounds {
			for range readsPerWrite {
				mu.RLock()
				read()
				mu.RUnlock()
			}
			mu.Lock()
			write()
			mu.Unlock()
		}
	}
}

func readMostly(m *meter, open func() readWriteGuard, size int) {
	run, c, callers := open(), new(counter), cores()
	read, write := func() { expect("negative counts", min(c.n, 0), 0) }, c.increment
	m.repeat(func() int {
		writes := c.count(callers*size, func() { together(callers, func(int) { run(size, read, write) }) })
		return writes * (readsPerWrite + 1)
	})
}

func dispatchOnce(m *meter, size int) {
	var once dispatch.Once
	once.Do(doNothing)
	m.repeat(func() int {
		for range size {
			once.Do(doNothing)
		}
		return size
	})
}

func syncOnce(m *meter, size int) {
	var once sync.Once
	once.Do(doNothing)
	m.repeat(func() int {
		for range size {
			once.Do(doNothing)
		}
		return size
	})
}

func groupFanOut(m *meter, size int) {
	var g dispatch.Group
	q := dispatch.NewConcurrent("bench")
	m.repeat(func() int {
		for range size {
			g.Async(q, doNothing)
		}
		g.Wait()
		return size
	})
}

func waitGroupFanOut(m *meter, size int) {
	var wg sync.WaitGroup
	m.repeat(func() int {
		for range size {
			wg.Go(doNothing)
		}
		wg.Wait()
		return size
	})
}
