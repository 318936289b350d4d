package pointerarray

import (
	"iter"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// All iterates over the indexes and elements, nils included, from first to last.
//
// The array may change meanwhile, also from the loop body. An element that is
// present throughout is seen exactly once and in order, however it moves. One
// deleted before its turn is not seen, and one overwritten shows its replacement.
// A new element is seen only if it is inserted between two that are still to
// come, so a loop that appends ends.
//
// Each index is where the element is as its turn begins. So the body may pass it
// to Set or Delete if nothing else shifts the array, and after deletions and
// insertions indexes repeat and skip. A paused iteration keeps a few words for
// each element inserted or deleted since it last ran.
func (a *Array[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) { a.elements(forward, yield) }
}

// Backward is [Array.All] from last to first.
func (a *Array[T]) Backward() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) { a.elements(backward, yield) }
}

// Values iterates as [Array.All] does, but leaves out nils and dead elements.
func (a *Array[T]) Values() iter.Seq[T] {
	// The compiler inlines this, and the loop body, into the caller.
	return func(yield func(T) bool) {
		s := &a.store
		if s.kind == hold.Owned || !a.nilable {
			a.nonNil(yield)
			return
		}
		for rest := s.whole(); rest.lo < rest.hi; {
			cell, ok := s.peek(rest.lo, rest.pending)
			if !ok {
				rest = rest.in(s.layout())
				continue
			}
			if rest.lo++; cell == nil {
				continue
			}
			var v T
			if hold.IsWord[T]() && s.kind == hold.Weak { // Get, without its call
				target := handle.Value(handle.Handle(cell))
				v, ok = *(*T)(unsafe.Pointer(&target)), target != nil
			} else {
				v, ok = a.policy.Get(cell)
			}
			if ok && !yield(v) {
				return
			}
		}
	}
}

// nonNil is Values where that must pin elements or show padding.
func (a *Array[T]) nonNil(yield func(T) bool) {
	a.elements(forward, func(_ int, v T) bool { return a.isNil(v) || yield(v) })
}

func (a *Array[T]) elements(dir direction, yield func(int, T) bool) {
	a.walk(dir, func(i int, cell hold.Cell) bool { return yield(i, a.get(cell)) })
}

// walk calls visit with each cell, pinned, until it returns false.
func (a *Array[T]) walk(dir direction, visit func(int, hold.Cell) bool) {
	for rest := a.store.whole(); a.store.step(&rest, dir, visit); {
	}
}
