package collector

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// A Weak refers to an object without keeping it alive. The zero Weak reads nil.
// Two Weaks made from the same pointer are equal, also after the object dies.
type Weak[T any] struct {
	pointer weak.Pointer[T]
	count   header.CountOffset
}

// MakeWeak returns a weak reference to the object at p, or the zero Weak for
// nil. It panics if T has size zero or is an interface type, or if p points to
// memory that Go's collector does not manage.
func MakeWeak[T any](p *T) Weak[T] {
	handle.MustBeMortal("collector.MakeWeak", reflect.TypeFor[T]())
	if p == nil {
		return Weak[T]{}
	}
	handle.MustBeGoMemory("collector.MakeWeak", unsafe.Pointer(p))
	return Weak[T]{weak.Make(p), header.CountOffsetOf(reflect.TypeFor[T]())}
}

// Load returns the object, or nil once it is gone. A counted object (see package
// arc) is gone at its last release.
func (w Weak[T]) Load() *T {
	if p := w.pointer.Value(); p != nil && !w.count.Hides(unsafe.Pointer(p)) {
		return p
	}
	return nil
}

// A WeakVar is a variable that doesn't keep its value alive, such as a delegate
// field. T is a pointer type, or an interface type whose values are pointers (or
// have size zero, and so never die).
//
// The zero WeakVar holds nil. It is safe for concurrent use, and a store
// synchronizes before any load that sees it. Don't copy it.
type WeakVar[T any] struct {
	_    [0]*T // forbids conversion to another WeakVar
	cell atomic.Pointer[byte]
	kind atomic.Uint32 // the hold.Kind of T, set before any cell so that Load needs no reflection
}

// Load returns the value, or nil once it is gone.
func (v *WeakVar[T]) Load() T {
	if cell := v.cell.Load(); hold.IsWord[T]() && hold.Kind(v.kind.Load()) == hold.Weak {
		if p := handle.Value(handle.Handle(cell)); p != nil {
			return *(*T)(unsafe.Pointer(&p))
		}
	}
	value, _ := v.load()
	return value
}

func (v *WeakVar[T]) load() (value T, cell *byte) {
	for {
		if cell = v.cell.Load(); cell == nil {
			return value, nil
		}
		if value, alive := hold.OfKind[T](hold.Kind(v.kind.Load())).Get(hold.Cell(cell)); alive {
			return value, cell
		}
		// A counted value can die under a swap that saw it alive. Once we have
		// reported it gone, that swap must fail.
		v.cell.CompareAndSwap(cell, nil)
	}
}

// Store sets the value. A nil pointer in an interface is stored as nil. Store
// panics for a value that can't be held weakly.
func (v *WeakVar[T]) Store(value T) {
	v.cell.Store(v.hold(value))
	runtime.KeepAlive(value)
}

// Swap sets the value and returns the previous one, or nil if that is gone.
func (v *WeakVar[T]) Swap(value T) (previous T) {
	previous, _ = v.swapIf(value, func(T) bool { return true })
	return previous
}

// CompareAndSwap stores new if the variable holds old, by identity, and reports
// whether it did. A variable whose value is gone holds nil.
func (v *WeakVar[T]) CompareAndSwap(old, new T) (swapped bool) {
	policy := hold.Weakly[T](weakVarName)
	_, swapped = v.swapIf(new, func(held T) bool {
		return policy.Equal(held, old) || policy.IsNil(held) && policy.IsNil(old)
	})
	return swapped
}

func (v *WeakVar[T]) swapIf(value T, wanted func(held T) bool) (held T, swapped bool) {
	defer runtime.KeepAlive(value)
	for next := v.hold(value); ; {
		held, cell := v.load()
		if !wanted(held) {
			return held, false
		}
		if v.cell.CompareAndSwap(cell, next) {
			return held, true
		}
	}
}

const weakVarName = "collector.WeakVar"

func (v *WeakVar[T]) hold(value T) *byte {
	policy := hold.Weakly[T](weakVarName)
	if policy.IsNil(value) {
		return nil
	}
	if v.kind.Load() == 0 {
		v.kind.Store(uint32(policy.Kind()))
	}
	return (*byte)(policy.Hold(weakVarName, value, nil))
}

// An instantiation here lets users' packages inline the helpers above.
var _ = []any{MakeWeak[*int], Weak[*int].Load, (*WeakVar[*int]).CompareAndSwap, (*WeakVar[*int]).Load}
