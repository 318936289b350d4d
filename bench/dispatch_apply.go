package main

import (
	"github.com/sourcegraph/conc/iter"

	"github.com/nibs/nibs/dispatch"
)

// A loop has its body in both shapes, so that no contender pays for an adapter.
type loop struct {
	visits    []int
	byIndex   func(i int)
	byElement func(i int, visits *int)
}

func tinyLoop(size int) loop {
	visits := make([]int, size)
	return loop{visits, func(i int) { visits[i]++ }, func(_ int, visits *int) { *visits++ }}
}

// unevenLoop costs up to some 150 µs a call, rising with the square of the
// index, so that equal shares of the indexes are unequal shares of the work.
func unevenLoop(size int) loop {
	visits := make([]int, size)
	work := func(i int) {
		position := float64(i+1) / float64(size)
		burn(int(1e5 * position * position))
	}
	return loop{visits, func(i int) { work(i); visits[i]++ }, func(i int, visits *int) { work(i); *visits++ }}
}

// A looper calls a loop's body with every index.
type looper func(loop)

func applyLooper() looper {
	q := dispatch.NewConcurrent("bench")
	return func(l loop) { q.Apply(len(l.visits), l.byIndex) }
}

func concLooper() looper { return func(l loop) { iter.ForEachIdx(l.visits, l.byElement) } }

func plainLooper() looper { return func(l loop) { l.run(0, len(l.visits)) } }

// sharesLooper gives each core an equal share of the indexes.
func sharesLooper() looper {
	shares := cores()
	return func(l loop) {
		n := len(l.visits)
		together(shares, func(i int) { l.run(i*n/shares, (i+1)*n/shares) })
	}
}

func (l loop) run(start, end int) {
	body := l.byIndex
	for i := start; i < end; i++ {
		body(i)
	}
}

func looping(newLoop func(size int) loop) func(*meter, func() looper, int) {
	return func(m *meter, open func() looper, size int) {
		run, l, passes := open(), newLoop(size), 0
		m.repeat(func() int {
			run(l)
			passes++
			return size
		})
		for _, visits := range l.visits {
			expect("visits", visits, passes)
		}
	}
}
