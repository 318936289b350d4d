package main

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/nibs/nibs/foundation/pointerarray"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

var (
	weakPeer       = entrant[array]{"mutex", usual, func() array { return new(lockedWeakSlice) }}
	observerArrays = []entrant[array]{{"nibs", ours, func() array {
		return nibsArray{pointerarray.SelfCompacting(pointerfunctions.Weak[listed]())}
	}}, weakPeer}
)

func init() {
	type entrants = []entrant[array]
	var (
		weakOnes   = entrants{{"nibs", ours, func() array { return nibsArray{pointerarray.Weak[listed]()} }}, weakPeer}
		strongOnes = entrants{
			{"nibs", ours, func() array { return nibsArray{pointerarray.Strong[*listed]()} }},
			{"mutex", usual, func() array { return new(lockedSlice) }},
		}
		nearSlice = timesBest(1 / 1.2)
	)
	defaultRows = append(defaultRows,
		newRow("array-weak-append", smallAndLarge, doing(arrayAppends, weakOnes...), nearSlice),
		newRow("array-weak-scan", smallAndLarge, doing(arrayScans, weakOnes...), nearSlice),
	)
	widerRows = append(widerRows,
		newRow("array-weak-at", small, doing(arrayReads, weakOnes...), nearSlice),
		newRow("array-weak-set", small, doing(arrayWrites, weakOnes...), nearSlice),
		newRow("array-strong-append", smallAndLarge, doing(arrayAppends, strongOnes...), nearSlice),
		newRow("array-strong-scan", smallAndLarge, doing(arrayScans, strongOnes...), nearSlice),
		newRow("array-strong-at", smallAndLarge, doing(arrayReads, strongOnes...), nearSlice),
		newRow("array-strong-set", smallAndLarge, doing(arrayWrites, strongOnes...), nearSlice),
		newRow("array-observer-churn", []int{10, 1000}, doing(observerChurn, observerArrays...), nearSlice),
	)
}

type listed struct{ Weight, _, _, _ int }

func newListed(n int) []*listed {
	return generate(n, func(int) *listed { return &listed{Weight: 1} })
}

type array interface {
	append(*listed)
	at(int) *listed
	set(int, *listed)
	remove(*listed)
	// weigh adds up the live elements.
	weigh() int
}

func filledArray(newArray func() array, elements []*listed) array {
	a := newArray()
	for _, e := range elements {
		a.append(e)
	}
	return a
}

func arrayAppends(m *meter, newArray func() array, size int) {
	for m.more() {
		elements := newListed(max(size, m.fixed(1e5)))
		m.time(func() int {
			for chunk := range slices.Chunk(elements, size) {
				filledArray(newArray, chunk)
			}
			return len(elements)
		})
		runtime.KeepAlive(elements)
	}
}

// onFilledArray repeats step, which does size operations.
func onFilledArray(m *meter, newArray func() array, size int, step func(array, []*listed)) {
	elements := newListed(size)
	a := filledArray(newArray, elements)
	settle()
	rounds := max(1e4/size, 1)
	m.repeat(func() int {
		for range rounds {
			step(a, elements)
		}
		return rounds * size
	})
	runtime.KeepAlive(elements)
}

func arrayScans(m *meter, newArray func() array, size int) {
	onFilledArray(m, newArray, size, func(a array, _ []*listed) {
		expect("elements", a.weigh(), size)
	})
}

func arrayReads(m *meter, newArray func() array, size int) {
	onFilledArray(m, newArray, size, func(a array, elements []*listed) {
		for i, e := range elements {
			must(a.at(i) == e)
		}
	})
}

func arrayWrites(m *meter, newArray func() array, size int) {
	onFilledArray(m, newArray, size, func(a array, elements []*listed) {
		slices.Reverse(elements)
		for i, e := range elements {
			a.set(i, e)
		}
	})
}

// In one operation of observerChurn, an observer leaves from some place in the
// list and joins again, one joins only to die, and all are notified.
func observerChurn(m *meter, newArray func() array, size int) {
	elements := newListed(size)
	a := filledArray(newArray, elements)
	turn := 0
	m.repeat(func() int {
		const ops = 1000
		for range ops {
			turn = (turn*31 + 7) % 1000003
			a.remove(elements[turn%size])
			a.append(elements[turn%size])
			a.append(new(listed))
			expect("elements", a.weigh(), size)
		}
		runtime.GC() // so that observers die as soon for a contender that allocates less
		return ops
	})
	runtime.KeepAlive(elements)
}

type nibsArray struct{ *pointerarray.Array[*listed] }

func (a nibsArray) append(e *listed)     { a.Append(e) }
func (a nibsArray) at(i int) *listed     { return a.At(i) }
func (a nibsArray) set(i int, e *listed) { a.Set(i, e) }
func (a nibsArray) remove(e *listed)     { a.Remove(e) }

func (a nibsArray) weigh() (total int) {
	for e := range a.Values() {
		total += e.Weight
	}
	return total
}

// A locked slice is scanned under its lock, so a loop body can't change it.
type lockedSlots[E comparable] struct {
	mu    sync.Mutex
	slots []E
}

func (l *lockedSlots[E]) push(e E) {
	l.mu.Lock()
	l.slots = append(l.slots, e)
	l.mu.Unlock()
}

func (l *lockedSlots[E]) load(i int) E {
	l.mu.Lock()
	e := l.slots[i]
	l.mu.Unlock()
	return e
}

func (l *lockedSlots[E]) store(i int, e E) {
	l.mu.Lock()
	l.slots[i] = e
	l.mu.Unlock()
}

func (l *lockedSlots[E]) delete(e E) {
	l.mu.Lock()
	if i := slices.Index(l.slots, e); i >= 0 {
		l.slots = slices.Delete(l.slots, i, i+1)
	}
	l.mu.Unlock()
}

type lockedSlice struct{ lockedSlots[*listed] }

func (s *lockedSlice) append(e *listed)     { s.push(e) }
func (s *lockedSlice) at(i int) *listed     { return s.load(i) }
func (s *lockedSlice) set(i int, e *listed) { s.store(i, e) }
func (s *lockedSlice) remove(e *listed)     { s.delete(e) }

func (s *lockedSlice) weigh() (total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.slots {
		if e != nil {
			total += e.Weight
		}
	}
	return total
}

// A lockedWeakSlice compacts after a scan that met a dead element.
type lockedWeakSlice struct {
	lockedSlots[weak.Pointer[listed]]
}

func (s *lockedWeakSlice) append(e *listed)     { s.push(weak.Make(e)) }
func (s *lockedWeakSlice) at(i int) *listed     { return s.load(i).Value() }
func (s *lockedWeakSlice) set(i int, e *listed) { s.store(i, weak.Make(e)) }
func (s *lockedWeakSlice) remove(e *listed)     { s.delete(weak.Make(e)) }

func (s *lockedWeakSlice) weigh() (total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gaps := false
	for _, p := range s.slots {
		if e := p.Value(); e != nil {
			total += e.Weight
		} else {
			gaps = true
		}
	}
	if gaps {
		s.slots = slices.DeleteFunc(s.slots, func(p weak.Pointer[listed]) bool { return p.Value() == nil })
	}
	return total
}
