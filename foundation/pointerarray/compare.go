package pointerarray

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// Contains reports whether an element equals v. Elements compare by their pointer
// functions' equality, or else by ==; it panics if they can't. Nil equals nils
// and dead elements.
func (a *Array[T]) Contains(v T) bool { return a.Index(v) >= 0 }

// Index returns where the first element that equals v was, as in [Array.Contains],
// or -1 if there is none.
func (a *Array[T]) Index(v T) int {
	if place, _, found := a.find(v); found {
		return place.lo
	}
	return -1
}

// Remove deletes the first element that equals v, as in [Array.Contains], and
// reports whether there was one. It deletes no other, however indexes shift
// meanwhile, and no two calls delete the same one.
func (a *Array[T]) Remove(v T) bool {
	for {
		place, cell, found := a.find(v)
		if !found {
			return false
		}
		if a.deleteIfStill(place, cell, a.isNil(v)) {
			return true
		}
	}
}

// find returns the span of the first element that equals v, and its cell.
func (a *Array[T]) find(v T) (place span, cell hold.Cell, found bool) {
	a.mustCompare()
	rest := a.store.whole()
	if a.byAddress() && hold.Pointer(v) != nil {
		rest = a.store.skipTo(hold.Pointer(v), rest)
	}
	differs := func(i int, c hold.Cell) bool {
		place, cell = span{lo: i, hi: i + 1, pending: rest.pending}, c
		element := a.get(c)
		if a.died(c, element) && !a.store.stillHas(place, c) {
			rest.lo = i // so that its successor gets a turn
			return true
		}
		found = a.equal(element, v)
		return !found
	}
	for a.store.step(&rest, forward, differs) {
	}
	return place, cell, found
}

// byAddress reports whether elements are plain or weak pointers that match by ==.
func (a *Array[T]) byAddress() bool {
	switch match := a.policy.Match(); a.store.kind {
	case hold.Direct, hold.Weak:
		return match == hold.ByBits || match == hold.NoMatch
	}
	return false
}

// skipTo is a short cut for elements that match by address. It drops those in
// front of rest that are not target, or none if a writer gets in the way.
func (s *storage) skipTo(target unsafe.Pointer, rest span) span {
	l, weak := s.layout(), s.kind == hold.Weak
	rest = rest.in(l)
	match := rest.hi
	for i, cell := range l.cells(rest.lo, rest.hi) {
		if cell == target || weak && cell != nil && handle.Is(handle.Handle(cell), target) {
			match = i
			break
		}
	}
	if s.layout() == l {
		rest.lo = match
	}
	return rest
}

// stillHas reports whether the slot at place exists and has cell.
func (s *storage) stillHas(place span, cell hold.Cell) bool {
	l := s.layout()
	place = place.in(l)
	return place.lo < place.hi && atomic.LoadPointer(l.slot(place.lo)) == cell
}

// deleteIfStill deletes the slot at place, unless its cell has gone or has died
// since it matched.
func (a *Array[T]) deleteIfStill(place span, cell hold.Cell, matchedNil bool) bool {
	a.store.mu.Lock()
	if place = place.in(a.store.layout()); !a.store.stillHas(place, cell) || a.isNil(a.get(cell)) != matchedNil {
		a.store.mu.Unlock()
		return false
	}
	owned := a.store.cut(place.lo, place.hi)
	a.store.mu.Unlock()
	a.release(owned...)
	return true
}

// Equal reports whether a and other have equal elements in the same order, as
// a's [Array.Contains] compares them. Nils count, except in a self-compacting
// array. It reads both as [Array.All] does.
func (a *Array[T]) Equal(other *Array[T]) bool {
	a.mustCompare()
	if a == other {
		return true
	}
	mine, theirs := a.store.whole(), other.store.whole()
	if a.byAddress() && a.store.kind == other.store.kind && a.store.compacting == other.store.compacting {
		mine, theirs = skipShared(&a.store, &other.store, mine, theirs)
	}
	// nextOfTheirs reports whether there is one, and it passes the test.
	nextOfTheirs := func(test func(T) bool) (passed bool) {
		skips := func(_ int, cell hold.Cell) bool {
			v := other.get(cell)
			if !other.shows(v) {
				return true
			}
			passed = test(v)
			return false
		}
		for other.store.step(&theirs, forward, skips) {
		}
		return passed
	}
	same := true
	matches := func(_ int, cell hold.Cell) bool {
		v := a.get(cell)
		same = !a.shows(v) || nextOfTheirs(func(w T) bool { return a.equal(v, w) })
		return same
	}
	for a.store.step(&mine, forward, matches) {
	}
	return same && !nextOfTheirs(func(T) bool { return true })
}

// skipShared is a short cut for elements that match by address. It drops the cells
// that two spans both begin with, or none if a writer gets in the way.
func skipShared(s, t *storage, ofS, ofT span) (span, span) {
	l, m := s.layout(), t.layout()
	x, y := ofS.in(l), ofT.in(m)
	for alike := true; alike && x.lo < x.hi && y.lo < y.hi; {
		p, q := l.run(x.lo, x.hi), m.run(y.lo, y.hi)
		k, n := 0, min(len(p), len(q))
		for k < n && atomic.LoadPointer(&p[k]) == atomic.LoadPointer(&q[k]) {
			k++
		}
		x.lo, y.lo, alike = x.lo+k, y.lo+k, k == n
	}
	if s.layout() != l || t.layout() != m {
		return ofS, ofT
	}
	return x, y
}

// shows reports whether v is part of the array's value. The gaps of a
// self-compacting array are not, since they go at no set time.
func (a *Array[T]) shows(v T) bool { return !a.store.compacting || !a.isNil(v) }

func (a *Array[T]) equal(v, w T) bool {
	if vNil, wNil := a.isNil(v), a.isNil(w); vNil || wNil {
		return vNil && wNil
	}
	return a.policy.Equal(v, w)
}

func (a *Array[T]) mustCompare() {
	if a.policy.Match() == hold.NoMatch && !reflect.TypeFor[T]().Comparable() {
		panic(fmt.Sprintf("pointerarray: == can't compare a %v; make the array with WithEquality", reflect.TypeFor[T]()))
	}
}
