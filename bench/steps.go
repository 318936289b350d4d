package main

// The common ways to turn a piece of work into a [workload].
//
// When the compiler inlines a function that returns a closure, it inlines nothing
// into its copy of that closure. So one that makes a single contender's hot loop
// is marked go:noinline.

import (
	"runtime"
	"sync"
)

// stepOps is the number of operations between two looks at the clock.
const stepOps = 1 << 14

// A routine sets up some work, and returns a step that does size operations.
type routine func(size int) (step func())

func stepping(r routine) workload {
	return func(m *meter, size int) {
		step := r(size)
		m.repeat(func() int { step(); return size })
	}
}

// calling times size calls a step.
func calling(call func()) workload {
	return stepping(func(size int) func() { return repeating(size, call) })
}

// repeating costs every contender an indirect call per operation, about a nanosecond.
func repeating(size int, op func()) func() {
	return func() {
		for range size {
			op()
		}
	}
}

func onEveryCore(r routine) routine {
	return func(size int) func() {
		step := r(size / cores())
		return func() { together(cores(), func(int) { step() }) }
	}
}

// awaiting returns a step that calls start so many times, and waits until each has called done.
func awaiting(size int, start func(done func())) func() {
	var pending sync.WaitGroup
	done := pending.Done
	return func() {
		pending.Add(size)
		for range size {
			start(done)
		}
		pending.Wait()
	}
}

// An objectPass prepares a step that does one operation on each object.
type objectPass func(objects []*object) (step func())

func onObjects(prepare objectPass) workload {
	return func(m *meter, size int) {
		objects := generate(size, newObject)
		step := prepare(objects)
		step()
		m.repeat(func() int { step(); return size })
		runtime.KeepAlive(objects)
	}
}

func onNewObjects(prepare objectPass) workload {
	return func(m *meter, size int) {
		for m.more() {
			step := prepare(generate(size, newObject))
			m.time(func() int { step(); return size })
		}
	}
}

// visiting makes a step of visit, whose indirect call is lost in that of weak.Make.
func visiting(objects []*object, visit func(*object)) func() {
	return func() {
		for _, o := range objects {
			visit(o)
		}
	}
}

// inStretches times step on one stretch of the indexes below n after another.
func inStretches(m *meter, n int, step func(start, end int)) {
	start := 0
	m.repeat(func() int {
		end := min(start+stepOps, n)
		step(start, end)
		ops := end - start
		start = end % n
		return ops
	})
}
