package pointerarray

import (
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/foundation/pointerfunctions"
	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

const name = "pointerarray"

// New returns an empty array that holds its elements as described. It panics if
// they are weak and have copy-in or ownership.
func New[T any](elements pointerfunctions.Functions[T]) *Array[T] {
	return build(hold.Policy[T](elements), false)
}

// Strong returns an array that keeps its elements alive, as a slice does.
func Strong[T any]() *Array[T] { return New(pointerfunctions.Value[T]()) }

// Weak returns an array whose slots turn nil as their elements die.
func Weak[T any]() *Array[*T] { return New(pointerfunctions.Weak[T]()) }

// SelfCompacting returns a weak array that calls for no [Array.Compact]: it drops
// its nils and dead elements within a few GC cycles, even if it is never used
// again, and the latest of them when it would otherwise grow. It panics unless
// elements are weak.
//
// Order is kept, but indexes can change at any moment. So use [Array.Append],
// [Array.Remove] and [Array.Values], and no method that takes an index.
func SelfCompacting[T any](elements pointerfunctions.Functions[T]) *Array[T] {
	return build(hold.Policy[T](elements), true)
}

func build[T any](policy hold.Policy[T], compacting bool) *Array[T] {
	policy.MustBeUsable(name, "elements")
	a := &Array[T]{policy: policy}
	a.self = a
	a.store.kind, a.store.compacting = policy.Kind(), compacting
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Map, reflect.Func, reflect.Slice, reflect.Interface:
		a.nilable = true
	}
	if compacting && !policy.Kind().IsWeak() {
		panic("pointerarray.SelfCompacting: strong elements never die, so they leave no gaps; use New, or hold them weakly")
	}
	if census.Wanted() {
		a.store.record = census.Add(&a.store, census.Shape{Package: name, Values: census.SideOf(policy)})
	}
	if compacting {
		sweep.Register(&a.store)
	}
	if policy.Kind() == hold.Owned {
		ledger := new(hold.Ledger)
		a.ledger = ledger
		sweep.Finalize(handle.Make(name, unsafe.Pointer(a)), func() { sweep.RunHooks(ledger.Close()) })
	}
	return a
}

// Clone returns a separate array of the same kind, with the same elements and
// nils. It copies in and acquires the elements again, reading them as [Array.All]
// does, and panics if they are owned but can be neither acquired nor copied.
func (a *Array[T]) Clone() *Array[T] {
	a.mustBeMade()
	if a.policy.Adopts() {
		panic("pointerarray: Clone can't share owned elements that have neither acquire nor copy-in; add one of them")
	}
	clone := build(a.policy, a.store.compacting)
	if !a.hooked() { // cells never change, so arrays can share them
		a.store.mu.Lock()
		defer a.store.mu.Unlock()
		clone.store.copyFrom(a.store.layout())
		return clone
	}
	a.walk(forward, func(_ int, cell hold.Cell) bool {
		if cell != nil {
			cell = clone.hold(a.get(cell))
		}
		clone.store.append(cell)
		return true
	})
	return clone
}
