package main

import (
	"runtime"
	"sync"

	"github.com/nibs/nibs/collector/arc"
)

func init() {
	contenders := []contender{
		{"nibs", ours, besideLiveHeap(scopedBatch)},
		{"new", usual, besideLiveHeap(heapBatch)},
		{"pool", expert, besideLiveHeap(pooledBatch)},
	}
	targets := []target{timesPeer(2, "new"), timesPeer(1, "pool")}
	defaultRows = append(defaultRows, newRow("local-drain", small, contenders, targets...).in(cpuTime))
	widerRows = append(widerRows, newRow("local-drain-extremes", []int{1, 10, 1e5}, contenders, targets...).in(cpuTime),
		versus("local-store", thousands, "new", storeLocals, stepping(storeThroughPointers)),
		versus("local-global", thousands, "new", stepping(promoteLocals), stepping(allocateGlobals)).in(cpuTime))
}

type shortLived struct {
	owner *shortLived
	id    int
	_     [4]int
}

// A localBatch makes a number of objects, reads each, and is then done with them all.
type localBatch func(owner *shortLived) (sum int)

func besideLiveHeap(prepare func(size int) localBatch) workload {
	// With new, a step allocates several times the live heap, and so spans
	// several GC cycles. The last may be unfinished, which favours new.
	return func(m *meter, size int) {
		liveObjects, objectsPerStep := m.fixed(1e6), m.fixed(8e6)
		live := make([]*shortLived, liveObjects)
		for i := range live {
			live[i] = &shortLived{owner: live[i/2], id: i}
		}
		batch, sum := prepare(size), 0
		step := func() (ops int) {
			for ; ops < objectsPerStep; ops += size {
				sum += batch(live[0])
			}
			return ops
		}
		settle()
		step() // so that nobody pays for the heap's first growth
		m.repeat(step)
		runtime.KeepAlive(live)
		runtime.KeepAlive(sum)
	}
}

func scopedBatch(size int) localBatch {
	objects := make([]arc.Local[shortLived], size)
	return func(owner *shortLived) (sum int) {
		arc.WithScope(func(s arc.Scope) {
			for i := range objects {
				objects[i] = arc.NewLocal(s, shortLived{owner: owner, id: i})
			}
			for _, object := range objects {
				sum += object.Load().id
			}
		})
		return sum
	}
}

func heapBatch(size int) localBatch {
	objects := make([]*shortLived, size)
	return func(owner *shortLived) (sum int) {
		for i := range objects {
			objects[i] = &shortLived{owner: owner, id: i}
		}
		for _, object := range objects {
			sum += object.id
		}
		return sum
	}
}

func pooledBatch(size int) localBatch {
	objects := make([]*shortLived, size)
	pool := sync.Pool{New: func() any { return new(shortLived) }}
	return func(owner *shortLived) (sum int) {
		for i := range objects {
			object := pool.Get().(*shortLived)
			object.owner, object.id = owner, i
			objects[i] = object
		}
		for _, object := range objects {
			sum += object.id
			*object = shortLived{}
			pool.Put(object)
		}
		return sum
	}
}

func storeLocals(m *meter, size int) {
	arc.WithScope(func(s arc.Scope) {
		objects := generate(size, func(int) arc.Local[shortLived] { return arc.NewLocal(s, shortLived{}) })
		m.repeat(func() int {
			for i, object := range objects {
				object.Store(shortLived{id: i})
			}
			return size
		})
		expect("as the last id", objects[size-1].Load().id, size-1)
	})
}

func storeThroughPointers(size int) func() {
	objects := generate(size, func(int) *shortLived { return new(shortLived) })
	return func() {
		for i, object := range objects {
			*object = shortLived{id: i}
		}
	}
}

func promoteLocals(size int) func() {
	kept := make([]*shortLived, size)
	return func() {
		arc.WithScope(func(s arc.Scope) {
			for i := range kept {
				kept[i] = arc.NewLocal(s, shortLived{id: i}).Global()
			}
		})
	}
}

func allocateGlobals(size int) func() {
	kept := make([]*shortLived, size)
	return func() {
		for i := range kept {
			kept[i] = &shortLived{id: i}
		}
	}
}
