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
func counting(name string, role role, want func(size int) int, step func(size int, freed *int)) contender {
	return contender{name, role, func(m *meter, size int) {
		m.repeat(func() int {
			freed := 0
			step(size, &freed)
			expect("resources freed", freed, want(size))
			return size
		})
	}}
}

func init() {
	one, each := func(int) int { return 1 }, func(size int) int { return size }
	timed := func(name string, size int, want target, contenders ...contender) row {
		return row{name: name, sizes: []int{size}, unit: wallTime, contenders: contenders, targets: []target{want}}
	}
	defaultRows = append(defaultRows, timed("arc-retain-release", 1e4, timesBest(1/1.2),
		counting("nibs", ours, one, func(size int, freed *int) {
			r := newResource(freed)
			for range size {
				arc.Retain(r)
				arc.Release(r)
			}
			arc.Release(r)
		}),
		counting("atomics", expert, one, func(size int, freed *int) {
			r := newManualResource(freed)
			for range size {
				r.count.Add(1)
				r.release()
			}
			r.release()
		})))

	widerRows = append(widerRows,
		timed("arc-new-dealloc", 1e4, timesBest(1),
			counting("nibs", ours, each, func(size int, freed *int) {
				for range size {
					arc.Release(newResource(freed))
				}
			}),
			counting("atomics", expert, each, func(size int, freed *int) {
				for range size {
					newManualResource(freed).release()
				}
			})),
		timed("arc-autorelease-drain", 1e3, timesBest(1),
			counting("nibs", ours, each, func(size int, freed *int) {
				arc.WithPool(func() {
					for range size {
						arc.Autorelease(newResource(freed))
					}
				})
			}),
			counting("slice", expert, each, func(size int, freed *int) {
				pool := make([]*manualResource, 0, size)
				for range size {
					pool = append(pool, newManualResource(freed))
				}
				for i := range pool {
					pool[len(pool)-1-i].release()
				}
			})))
}
