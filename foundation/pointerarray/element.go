package pointerarray

import (
	"runtime"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

func (a *Array[T]) mustBeMade() {
	if a.self == nil {
		panic("pointerarray: a zero Array doesn't know how to hold its elements; make it with New or another constructor, and keep the pointer")
	}
	if a.self != a {
		panic("pointerarray: the Array is a copy, which would never be swept or finalized; keep the pointer that its constructor returned")
	}
}

// hooked reports whether holding an element runs user code.
func (a *Array[T]) hooked() bool { return a.store.kind == hold.Owned || a.policy.Copies() }

// isNil relies on the first word of a value that can be nil being zero only then.
func (a *Array[T]) isNil(v T) bool {
	return a.nilable && (hold.Pointer(v) == nil || a.store.kind == hold.WeakInterface && a.policy.IsNil(v))
}

func (a *Array[T]) hold(v T) hold.Cell {
	a.mustBeMade()
	if hold.IsWord[T]() && a.store.kind == hold.Direct { // the cell is the pointer, also if that is nil
		if a.policy.Copies() && !a.isNil(v) {
			v = hold.FromDirect[T](a.policy.Hold(name, v, nil))
		}
		return hold.Pointer(v)
	}
	if a.isNil(v) {
		return nil
	}
	return a.policy.Hold(name, v, a.ledger)
}

// get returns the element in cell, or zero if that is nil or has died.
func (a *Array[T]) get(cell hold.Cell) (v T) {
	if hold.IsWord[T]() && a.store.kind == hold.Direct {
		return *(*T)(unsafe.Pointer(&cell))
	}
	if cell != nil {
		v, _ = a.policy.Get(cell)
	}
	return v
}

// died reports whether v, got from cell, is nil because the element is dead. It
// may have died after it left its slot, so the caller checks that it is still there.
func (a *Array[T]) died(cell hold.Cell, v T) bool {
	return a.store.kind.IsWeak() && cell != nil && hold.Pointer(v) == nil
}

// holds reports whether cell has the very element v, and a new cell for it would
// run user code.
func (a *Array[T]) holds(cell hold.Cell, v T) bool {
	return cell != nil && a.hooked() && hold.Identical(a.get(cell), v)
}

// discard undoes hold for cells that were never stored.
func (a *Array[T]) discard(cells ...hold.Cell) {
	eachOwned(a.store.kind, cells, func(cell hold.Cell) { a.policy.Discard(cell, a.ledger) })
	runtime.KeepAlive(a) // or its ledger could be closed under us
}

// release ends the array's hold on cells that have left it.
func (a *Array[T]) release(cells ...hold.Cell) {
	eachOwned(a.store.kind, cells, func(cell hold.Cell) {
		a.store.kind.Disown(cell, a.ledger)
		a.store.kind.Unpin(cell)
	})
	runtime.KeepAlive(a)
}

// eachOwned calls fn for every owned cell, even if a call panics or exits.
func eachOwned(kind hold.Kind, cells []hold.Cell, fn func(hold.Cell)) {
	if kind != hold.Owned {
		return
	}
	defer func() {
		if len(cells) > 0 {
			eachOwned(kind, cells, fn)
		}
	}()
	for len(cells) > 0 {
		cell := cells[0]
		if cells = cells[1:]; cell != nil {
			fn(cell)
		}
	}
}
