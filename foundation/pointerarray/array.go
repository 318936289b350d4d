package pointerarray

import (
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/nibs/nibs/internal/hold"
)

// An Array is a sequence of elements, which may be weak. Make one with [New] or
// another constructor, and don't copy it.
//
// A method that takes an index panics, and changes nothing, if it is out of range.
type Array[T any] struct {
	byPointer
	store   storage
	policy  hold.Policy[T]
	nilable bool
	self    *Array[T]
	ledger  *hold.Ledger // nil unless elements are owned
}

func outOfRange(i, length int) string {
	return fmt.Sprintf("pointerarray: index %d is out of range for length %d; check Len, or go by value if others change the array", i, length)
}

// Len returns the number of slots, counting nils and dead elements.
func (a *Array[T]) Len() int { return a.store.Len() }

// At returns the element at index i, or nil if that has died.
func (a *Array[T]) At(i int) T {
	for cell := a.store.read(i); ; {
		v := a.get(cell)
		if !a.died(cell, v) {
			return v
		}
		seen := cell
		if cell = a.store.read(i); cell == seen {
			return v
		}
	}
}

// Use calls fn with what [Array.At] would return. An owned element is not
// relinquished while fn runs.
func (a *Array[T]) Use(i int, fn func(T)) {
	if a.store.kind != hold.Owned {
		fn(a.At(i))
		return
	}
	cell := a.store.read(i)
	for !a.store.pin(cell) {
		cell = a.store.read(i)
	}
	defer hold.Owned.Unpin(cell)
	fn(a.get(cell))
}

// Append adds v at the end.
func (a *Array[T]) Append(v T) {
	cell := a.hold(v)
	a.store.mu.Lock()
	a.store.append(cell)
	a.store.mu.Unlock()
}

// AppendAll appends each of values in turn.
func (a *Array[T]) AppendAll(values iter.Seq[T]) {
	for v := range values {
		a.Append(v)
	}
}

// Set replaces the element at index i with v.
func (a *Array[T]) Set(i int, v T) {
	if a.hooked() && a.holds(a.store.read(i), v) {
		return
	}
	cell := a.hold(v)
	slot := a.lockAt(i, 0, cell).slot(i)
	old := *slot
	if a.policy.Adopts() && a.holds(old, v) { // another Set got in first, with the one share of v
		a.store.mu.Unlock()
		a.discard(cell)
		return
	}
	atomic.StorePointer(slot, cell)
	a.store.mu.Unlock()
	if a.ledger != nil {
		a.release(old)
	}
}

// Insert puts v at index i, and moves later elements up. At Len, it appends.
func (a *Array[T]) Insert(i int, v T) {
	cell := a.hold(v)
	a.lockAt(i, 1, cell)
	defer a.store.mu.Unlock()
	a.store.insert(i, cell)
}

// Delete removes the slot at index i, and moves later elements down.
func (a *Array[T]) Delete(i int) {
	a.lockAt(i, 0, nil)
	owned := a.store.cut(i, i+1)
	a.store.mu.Unlock()
	a.release(owned...)
}

// lockAt locks the array if i is less than its length plus beyond. Otherwise it
// discards the incoming cell and panics.
func (a *Array[T]) lockAt(i, beyond int, incoming hold.Cell) *layout {
	a.store.mu.Lock()
	l := a.store.layout()
	if n := l.len(); uint(i) >= uint(n+beyond) {
		a.store.mu.Unlock()
		a.discard(incoming)
		panic(outOfRange(i, n))
	}
	return l
}

// SetLen deletes the elements from index n on, or pads the array to that length
// with nils, or zero values if T has no nil.
func (a *Array[T]) SetLen(n int) {
	a.mustBeMade()
	if n < 0 {
		panic(fmt.Sprintf("pointerarray: the length %d is negative; give zero or more", n))
	}
	var owned []hold.Cell
	defer func() { a.release(owned...) }()
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	if length := a.Len(); n < length {
		owned = a.store.cut(n, length)
	} else if n > length {
		a.store.pad(n)
	}
}

// Clear deletes all elements.
func (a *Array[T]) Clear() { a.SetLen(0) }

// Compact deletes the nils and dead elements, and keeps the order of the rest.
// It does nothing if T has no nil.
func (a *Array[T]) Compact() {
	if !a.nilable {
		return
	}
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	// Dead may lag, and no slot that has read nil may stay.
	readsNil := func(cell hold.Cell) bool { return a.isNil(a.get(cell)) }
	gaps := a.store.appendGaps(make([]int, 0, fewGaps), 0, a.Len(), readsNil)
	if n := len(gaps); n > 0 && gaps[n-1]-gaps[0] == n-1 {
		a.store.cut(gaps[0], gaps[0]+n) // which at either end copies nothing
	} else {
		a.store.drop(gaps)
	}
}

// Generic code is compiled in its user's package, which can inline a function of
// our internal packages only if this one has inlined it too.
var _ *Array[*int]
