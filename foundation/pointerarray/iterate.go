package pointerarray

import (
	"iter"
	"sync/atomic"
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
// each element inserted or deleted since it last ran, and may keep the old
// storage of a weak array, but no element that was deleted.
func (a *Array[T]) All() iter.Seq2[int, T] { return a.iterate(forward, false) }

// Backward is [Array.All] from last to first.
func (a *Array[T]) Backward() iter.Seq2[int, T] { return a.iterate(backward, false) }

// Values iterates as [Array.All] does, but leaves out nils and dead elements.
func (a *Array[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		a.iterate(forward, true)(func(_ int, v T) bool { return yield(v) })
	}
}

// iterate is small enough for the compiler to inline it, and the loop body, into
// the caller. It keeps a page while the body runs only if that is of weak cells,
// since any other would keep deleted elements alive.
func (a *Array[T]) iterate(dir direction, skipNils bool) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		s := &a.store
		if s.kind == hold.Owned {
			a.pinEach(dir, skipNils, yield)
			return
		}
		rest := s.whole()
		for hold.IsWord[T]() && s.kind == hold.Weak && rest.lo < rest.hi {
			now, l, run, first := s.nextRun(rest, dir)
			n := 0
			for ; n < len(run); n++ {
				k := n
				if dir == backward {
					k = len(run) - 1 - n
				}
				cell := atomic.LoadPointer(&run[k])
				target := handle.Value(handle.Handle(cell))
				if s.current.Load() != l || target == nil && atomic.LoadPointer(&run[k]) != cell {
					break
				}
				if (target != nil || !skipNils) && !yield(first+k, *(*T)(unsafe.Pointer(&target))) {
					return
				}
			}
			rest = now.advanced(dir, n)
		}
		for rest.lo < rest.hi {
			i := rest.next(dir)
			cell, ok := s.peek(i, rest.page, rest.pending)
			if !ok {
				rest = s.aim(rest, dir)
				continue
			}
			var v T
			var left bool
			if hold.IsWord[T]() && s.kind == hold.Direct { // get, without its calls
				v, ok = *(*T)(unsafe.Pointer(&cell)), cell != nil
			} else if cell != nil {
				if v, ok, left = a.getAt(i, rest.pending, cell); left {
					continue
				}
			} else {
				ok = !a.nilable
			}
			rest = rest.advanced(dir, 1)
			if (ok || !skipNils) && !yield(i, v) {
				return
			}
		}
	}
}

// getAt returns the element in cell, which was at index i. If that is dead, it may
// have died only after it left.
func (a *Array[T]) getAt(i int, pending *shift, cell hold.Cell) (v T, alive, left bool) {
	v, alive = a.policy.Get(cell)
	return v, alive, !alive && !a.store.stillHas(span{lo: i, hi: i + 1, pending: pending}, cell)
}

func (a *Array[T]) pinEach(dir direction, skipNils bool, yield func(int, T) bool) {
	a.walk(dir, func(i int, cell hold.Cell) bool {
		return cell == nil && skipNils && a.nilable || yield(i, a.get(cell))
	})
}

// walk calls visit with each cell, pinned, until it returns false.
func (a *Array[T]) walk(dir direction, visit func(int, hold.Cell) bool) {
	for rest := a.store.whole(); a.store.step(&rest, dir, visit); {
	}
}
