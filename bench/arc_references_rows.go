package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

func init() {
	fewAndMany := []int{10, 1e5}
	widerRows = append(widerRows,
		versus("arc-try-retain", small, "atomics", onResources(tryRetainEach), onManualResources(tryRetainEachManually)),
		versus("arc-slot-load", small, "atomics", onResources(loadSlots), onManualResources(loadManualSlots)),
		versus("arc-slot-store", small, "atomics", onResources(storeInSlot), onManualResources(storeInManualSlot)),
		versus("arc-slot-load-retained", small, "atomics", onResources(retainFromSlot), onManualResources(retainFromManualSlot)),
		versus("arc-weak-load-retained", small, "atomics", onResources(retainFromWeak), onManualResources(retainFromWeakPointer)),
		versus("arc-unretained-load", small, "atomics", onResources(loadUnretained), onManualResources(loadCheckedManually)),
		versus("arc-handle-make-take", fewAndMany, "syncmap", onResources(makeAndTakeHandles), onManualResources(makeAndTakeManualHandles)),
		versus("arc-handle-lookup", fewAndMany, "syncmap", onResources(lookUpHandles(arc.RetainedHandle)), onManualResources(lookUpManualHandles)),
		versus("arc-unretained-handle-lookup", fewAndMany, "syncmap", onResources(lookUpHandles(arc.UnretainedHandle)), onManualResources(lookUpManualWeakHandles)),
		versus("arc-untaken-handles", hundreds, "syncmap", listHandles, onManualResources(listManualHandles)),
		versus("arc-zombies-retain-release", hundreds, "atomics", withZombies(onResources(retainEach)), onManualResources(retainEachChecked)),
		versus("arc-zombies-new-dealloc", hundreds, "callers", withZombies(calling(liveAndDie)), calling(liveAndDieTraced)),
		versus("arc-chain-release", fewAndMany, "atomics", releaseChains, releaseManualChains),
		versus("arc-adopt", small, "atomics", calling(adoptAndRelease), calling(adoptAndReleaseManually)),
	)
}

// overCounted times a step that does one operation on each of size live objects.
func overCounted[R any](construct func(freed *int) R, prepare func([]R) (step func())) workload {
	return func(m *meter, size int) {
		freed, rounds := 0, 1+1000/size
		step := prepare(generate(size, func(int) R { return construct(&freed) }))
		settle()
		m.repeat(func() int {
			for range rounds {
				step()
			}
			return rounds * size
		})
		expect("resources freed", freed, 0)
	}
}

func onResources(prepare func([]*resource) func()) workload {
	return overCounted(newResource, prepare)
}

func onManualResources(prepare func([]*manualResource) func()) workload {
	return overCounted(newManualResource, prepare)
}

func (r *manualResource) tryRetain() bool {
	for n := r.count.Load(); n > 0; n = r.count.Load() {
		if r.count.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func tryRetainEach(all []*resource) func() {
	return func() {
		for _, r := range all {
			must(arc.TryRetain(r))
			arc.Release(r)
		}
	}
}

func tryRetainEachManually(all []*manualResource) func() {
	return func() {
		for _, r := range all {
			must(r.tryRetain())
			r.release()
		}
	}
}

type manualSlot struct{ atomic.Pointer[manualResource] }

func (s *manualSlot) store(r *manualResource) {
	r.count.Add(1)
	if previous := s.Swap(r); previous != nil {
		previous.release()
	}
}

func loadSlots(all []*resource) func() {
	slots := make([]arc.Slot[*resource], len(all))
	for i, r := range all {
		slots[i].Store(r)
	}
	return func() {
		for i, r := range all {
			must(slots[i].Load() == r)
		}
	}
}

func loadManualSlots(all []*manualResource) func() {
	slots := make([]manualSlot, len(all))
	for i, r := range all {
		slots[i].store(r)
	}
	return func() {
		for i, r := range all {
			must(slots[i].Load() == r)
		}
	}
}

func storeInSlot(all []*resource) func() {
	var slot arc.Slot[*resource]
	return func() {
		for _, r := range all {
			slot.Store(r)
		}
	}
}

func storeInManualSlot(all []*manualResource) func() {
	var slot manualSlot
	return func() {
		for _, r := range all {
			slot.store(r)
		}
	}
}

func retainFromSlot(all []*resource) func() {
	var slot arc.Slot[*resource]
	slot.Store(all[0])
	return func() {
		for range all {
			arc.Release(arc.LoadRetained(&slot))
		}
	}
}

func retainFromManualSlot(all []*manualResource) func() {
	var slot manualSlot
	slot.store(all[0])
	return func() {
		for range all {
			r := slot.Load()
			for r != nil && !r.tryRetain() {
				r = slot.Load()
			}
			r.release()
		}
	}
}

func retainFromWeak(all []*resource) func() {
	w := collector.MakeWeak(all[0])
	return func() {
		for range all {
			arc.Release(arc.LoadRetained(w))
		}
	}
}

func retainFromWeakPointer(all []*manualResource) func() {
	w := weak.Make(all[0])
	return func() {
		for range all {
			if r := w.Value(); r != nil && r.tryRetain() {
				r.release()
			}
		}
	}
}

func loadUnretained(all []*resource) func() {
	references := generate(len(all), func(i int) arc.Unretained[*resource] { return arc.MakeUnretained(all[i]) })
	return func() {
		for i, r := range all {
			must(references[i].Load() == r)
		}
	}
}

func loadCheckedManually(all []*manualResource) func() {
	references := generate(len(all), func(i int) *manualResource { return all[i] })
	return func() {
		for i, r := range all {
			must(references[i].count.Load() > 0 && references[i] == r)
		}
	}
}

// manualHandles is what runtime/cgo.Handle does, without its need for cgo.
type manualHandles struct {
	sync.Map
	last atomic.Uintptr
}

func (t *manualHandles) add(reference any) uintptr {
	h := t.last.Add(1)
	t.Store(h, reference)
	return h
}

func makeAndTakeHandles(all []*resource) func() {
	handles := make([]arc.Handle, len(all))
	return func() {
		for i, r := range all {
			handles[i] = arc.RetainedHandle(r)
		}
		for _, h := range handles {
			r, err := arc.TakeHandle[resource](h)
			must(err == nil)
			arc.Release(r)
		}
	}
}

func makeAndTakeManualHandles(all []*manualResource) func() {
	table, handles := new(manualHandles), make([]uintptr, len(all))
	return func() {
		for i, r := range all {
			r.count.Add(1)
			handles[i] = table.add(r)
		}
		for _, h := range handles {
			r, _ := table.LoadAndDelete(h)
			r.(*manualResource).release()
		}
	}
}

//go:noinline
func lookUpHandles(handleOf func(*resource) arc.Handle) func([]*resource) func() {
	return func(all []*resource) func() {
		handles := generate(len(all), func(i int) arc.Handle { return handleOf(all[i]) })
		return func() {
			for i, h := range handles {
				r, _ := arc.FromHandle[resource](h)
				must(r == all[i])
				arc.Release(r)
			}
		}
	}
}

func lookUpManualHandles(all []*manualResource) func() {
	table := new(manualHandles)
	handles := generate(len(all), func(i int) uintptr { return table.add(all[i]) })
	return func() {
		for i, h := range handles {
			entry, _ := table.Load(h)
			r := entry.(*manualResource)
			must(r == all[i] && r.tryRetain())
			r.release()
		}
	}
}

func lookUpManualWeakHandles(all []*manualResource) func() {
	table := new(manualHandles)
	handles := generate(len(all), func(i int) uintptr { return table.add(weak.Make(all[i])) })
	return func() {
		for i, h := range handles {
			entry, _ := table.Load(h)
			r := entry.(weak.Pointer[manualResource]).Value()
			must(r == all[i] && r.tryRetain())
			r.release()
		}
	}
}

// listHandles counts what it sees, as rows that ran before it in this process leave handles.
func listHandles(m *meter, size int) {
	handles := generate(size, func(int) arc.Handle { return arc.RetainedHandle(newResource(nil)) })
	m.repeat(func() (seen int) {
		for range arc.UntakenHandles() {
			seen++
		}
		must(seen >= size)
		return seen
	})
	for _, h := range handles {
		_, err := arc.TakeHandle[resource](h)
		exitOn(err)
	}
}

func listManualHandles(all []*manualResource) func() {
	table := new(manualHandles)
	for _, r := range all {
		table.add(r)
	}
	return func() {
		seen := 0
		for _, entry := range table.Range {
			if _, retained := entry.(*manualResource); retained {
				seen++
			}
		}
		expect("handles", seen, len(all))
	}
}

func withZombies(work workload) workload {
	return func(m *meter, size int) {
		defer arc.SetDebug(arc.SetDebug(arc.Debug{Zombies: true}))
		work(m, size)
	}
}

func retainEach(all []*resource) func() {
	return func() {
		for _, r := range all {
			arc.Retain(r)
			arc.Release(r)
		}
	}
}

func retainEachChecked(all []*manualResource) func() {
	return func() {
		for _, r := range all {
			must(r.count.Add(1) > 1)
			r.release()
		}
	}
}

func liveAndDie() { arc.Release(arc.New[chainLink]()) }

// A tracedLink knows where it was made and where it died.
type tracedLink struct {
	manualChainLink
	made, died [16]uintptr
}

//go:noinline
func newTracedLink() *tracedLink {
	l := new(tracedLink)
	l.count.Store(1)
	runtime.Callers(2, l.made[:])
	return l
}

func liveAndDieTraced() {
	if l := newTracedLink(); l.count.Add(-1) == 0 {
		l.next.Swap(nil).release()
		runtime.Callers(1, l.died[:])
	}
}

// The chain rows build a list whose links own each other, and release its head.
type chainLink struct {
	arc.Object
	next arc.Slot[*chainLink]
}

func releaseChains(m *meter, size int) {
	m.repeat(func() (links int) {
		for ; links < 1000; links += size {
			var head *chainLink
			for range size {
				link := arc.New[chainLink]()
				link.next.Store(head)
				arc.Release(head)
				head = link
			}
			arc.Release(head)
		}
		return links
	})
}

type manualChainLink struct {
	count atomic.Int64
	next  atomic.Pointer[manualChainLink]
}

func (l *manualChainLink) release() {
	for l != nil && l.count.Add(-1) == 0 {
		l = l.next.Swap(nil)
	}
}

func releaseManualChains(m *meter, size int) {
	m.repeat(func() (links int) {
		for ; links < 1000; links += size {
			var head *manualChainLink
			for range size {
				link := new(manualChainLink)
				if link.count.Store(1); head != nil {
					head.count.Add(1)
				}
				link.next.Swap(head).release()
				head.release()
				head = link
			}
			head.release()
		}
		return links
	})
}

func freeAdopted(n int) { must(n == 1) }

func adoptAndRelease() { arc.Release(arc.Adopt(1, freeAdopted)) }

type manuallyAdopted struct {
	count atomic.Int64
	value int
	free  func(int)
}

//go:noinline
func adoptManually(value int, free func(int)) *manuallyAdopted {
	a := &manuallyAdopted{value: value, free: free}
	a.count.Store(1)
	return a
}

func adoptAndReleaseManually() {
	if a := adoptManually(1, freeAdopted); a.count.Add(-1) == 0 {
		a.free(a.value)
	}
}
