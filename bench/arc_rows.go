package main

import (
	"sync/atomic"

	"github.com/nibs/nibs/collector/arc"
)

// A resource is counted by nibs, and a manualResource by hand.
type resource struct {
	arc.Object
	freed *int
}

func (r *resource) Dealloc() { *r.freed++ }

type manualResource struct {
	count atomic.Int64
	freed *int
}

func newResource(freed *int) *resource {
	r := arc.New[resource]()
	r.freed = freed
	return r
}

//go:noinline
func newManualResource(freed *int) *manualResource {
	r := &manualResource{freed: freed}
	r.count.Store(1)
	return r
}

func (r *manualResource) release() {
	if r.count.Add(-1) == 0 {
		*r.freed++
	}
}

// counting times a step that must free want resources.
func counting(want func(size int) int, step func(size int, freed *int)) workload {
	return func(m *meter, size int) {
		m.repeat(func() int {
			freed := 0
			step(size, &freed)
			expect("resources freed", freed, want(size))
			return size
		})
	}
}

func init() {
	one, each := func(int) int { return 1 }, func(size int) int { return size }
	defaultRows = append(defaultRows, versus("arc-retain-release", []int{1e4}, "atomics",
		counting(one, func(size int, freed *int) {
			r := newResource(freed)
			for range size {
				arc.Retain(r)
				arc.Release(r)
			}
			arc.Release(r)
		}),
		counting(one, func(size int, freed *int) {
			r := newManualResource(freed)
			for range size {
				r.count.Add(1)
				r.release()
			}
			r.release()
		})).wanting(timesBest(1/1.2)))

	var spare []*manualResource // kept from one drain to the next
	widerRows = append(widerRows,
		versus("arc-new-dealloc", []int{1e4}, "atomics",
			counting(each, func(size int, freed *int) {
				for range size {
					arc.Release(newResource(freed))
				}
			}),
			counting(each, func(size int, freed *int) {
				for range size {
					newManualResource(freed).release()
				}
			})),
		versus("arc-autorelease-drain", small, "slice",
			counting(each, func(size int, freed *int) {
				arc.WithPool(func() {
					for range size {
						arc.Autorelease(newResource(freed))
					}
				})
			}),
			counting(each, func(size int, freed *int) {
				pool := spare
				for range size {
					pool = append(pool, newManualResource(freed))
				}
				for i := range pool {
					pool[len(pool)-1-i].release()
				}
				clear(pool)
				spare = pool[:0]
			})))
}
