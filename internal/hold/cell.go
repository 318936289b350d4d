package hold

import (
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
)

// A Cell is a held element.
type Cell = unsafe.Pointer

// nothing gives an address to what has none: a nil pointer held directly.
var nothing byte

// IsWord reports whether T is the size of a pointer. It is a constant in each
// instantiation, so it prunes the code that can't apply to T.
func IsWord[T any]() bool {
	var v T
	return unsafe.Sizeof(v) == unsafe.Sizeof(Cell(nil))
}

// Pointer returns v, which must be of a pointer type.
func Pointer[T any](v T) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&v)) }

// IsNil reports whether v is a nil that p can't hold.
func (p Policy[T]) IsNil(v T) bool {
	if IsWord[T]() {
		return p.kind.IsWeak() && Pointer(v) == nil
	}
	return p.kind == WeakInterface && isNilInterface(v)
}

// Hold returns a cell for v, which is not nil by IsNil. It runs copy-in and
// acquire, and enters an owned element in ledger. It panics, in the name of
// caller, if v can't be held weakly.
func (p Policy[T]) Hold(caller string, v T, ledger *Ledger) Cell {
	if p.Copies() {
		v = p.funcs.clone(v)
	}
	switch p.kind {
	case Direct:
		if cell := Pointer(v); cell != nil {
			return cell
		}
		return Cell(&nothing)
	case Weak:
		return Cell(handle.Make(caller, Pointer(v)))
	case WeakCounted:
		return Cell(mortalCell(caller, Pointer(v), reflect.TypeFor[T]()))
	case WeakInterface:
		return holdInterface(caller, v)
	case Owned:
		return p.own(v, ledger)
	}
	return Cell(new(v))
}

// FromDirect returns the element in a Direct cell.
func FromDirect[T any](cell Cell) T {
	if cell == Cell(&nothing) {
		cell = nil
	}
	return *(*T)(unsafe.Pointer(&cell))
}

// Get returns the element in cell, unless it has died. It borrows an owned
// element, which may be relinquished at any time unless it is pinned.
func (p Policy[T]) Get(cell Cell) (v T, alive bool) {
	switch p.kind {
	case Boxed:
		return *(*T)(cell), true
	case Direct:
		return FromDirect[T](cell), true
	case Owned:
		return (*owned[T])(cell).element, true
	case WeakCounted:
		target := (*interfaceCell)(cell).value()
		return as[T](target), target != nil
	}
	return GetWeak[T](cell)
}

// GetWeak is Get for a Weak or WeakInterface cell.
func GetWeak[T any](cell Cell) (v T, alive bool) {
	if IsWord[T]() {
		target := handle.Value(handle.Handle(cell))
		return as[T](target), target != nil
	}
	return getInterface[T](cell)
}

// Dead reports whether the element in a cell of kind k is certainly gone. It
// keeps no uncounted object alive, and may lag Get while the runtime sweeps.
func (k Kind) Dead(cell Cell) bool {
	if k == Weak {
		return handle.Dead(handle.Handle(cell))
	}
	return k.MayBeCounted() && (*interfaceCell)(cell).dead()
}

// Remains returns the object of a Weak or WeakCounted cell for as long as the GC
// has not freed it, even after its last release.
func (k Kind) Remains(cell Cell) unsafe.Pointer {
	if k == WeakCounted {
		return handle.Value((*interfaceCell)(cell).target)
	}
	return handle.Value(handle.Handle(cell))
}
