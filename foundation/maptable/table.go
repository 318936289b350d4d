package maptable

import (
	"context"
	"iter"

	"github.com/nibs/nibs/foundation/internal/table"
)

// A Table maps keys to values, either of which may be weak. Make one with [New]
// or another constructor, and keep the pointer: a write to a copy panics.
//
// Nil can't be held weakly: storing it on a weak side panics, and looking it up
// misses.
type Table[K, V any] struct {
	byPointer
	engine table.Table[K, V]
}

// Load returns the value for key, and whether there is one.
func (t *Table[K, V]) Load(key K) (value V, ok bool) { return t.engine.Load(key) }

// Use calls fn with the value for key, and reports whether there is one. An
// owned value is not relinquished while fn runs.
func (t *Table[K, V]) Use(key K, fn func(V)) bool { return t.engine.UseValue(key, fn) }

// Store sets the value for key. It replaces the key too, so an entry lives as
// long as the weak key that was last stored.
func (t *Table[K, V]) Store(key K, value V) { t.engine.Store(key, value) }

// StoreAll stores each of entries in turn, as [Table.Store] does.
func (t *Table[K, V]) StoreAll(entries iter.Seq2[K, V]) {
	for key, value := range entries {
		t.engine.Store(key, value)
	}
}

// Swap is [Table.Store] that returns the previous value, if there was one.
//
// If values are owned, the caller must relinquish previous. It gets the table's
// share or, while the value is pinned, a newly acquired or copied one. Where
// values can be neither, it must also wait for those pins to end.
func (t *Table[K, V]) Swap(key K, value V) (previous V, loaded bool) {
	return t.engine.Swap(key, value)
}

// LoadOrStore returns the value for key and true, leaving the entry and its key
// as they are. If there is none, it stores value and returns what it stored.
func (t *Table[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	return t.engine.LoadOrStore(key, value)
}

// LoadOrCompute returns the value for key. If there is none, it calls load and
// stores the result, unless that is an error.
//
// One loader runs for a key at a time. Other callers wait and share its result
// or error; if it panics or exits, one of them runs its own. A write to the key
// meanwhile doesn't wait, and wins: the loaded value is not stored, and callers
// get the written value or, after a delete, the loaded one. A loader may ask for
// other keys, and panics if it comes round to its own.
//
// A table that acquires its values takes a share of its own, and the loader's stays
// the loader's: see the example of pointerfunctions.Counted.
// A table that owns with neither acquire nor copy-in takes over every loaded
// value, so after a delete it relinquishes that one and loads again. If it owns
// its keys that way, LoadOrCompute panics on a miss.
func (t *Table[K, V]) LoadOrCompute(key K, load func() (V, error)) (V, error) {
	if value, ok := t.engine.Load(key); ok {
		return value, nil
	}
	return t.engine.LoadOrCompute(context.Background(), key, load)
}

// LoadOrComputeContext is [Table.LoadOrCompute] that, once ctx is done, neither
// starts a loader nor waits for one, and returns ctx.Err(). A loader that fails
// after its own context is done fails only its own caller.
func (t *Table[K, V]) LoadOrComputeContext(ctx context.Context, key K, load func(context.Context) (V, error)) (V, error) {
	if value, ok := t.engine.Load(key); ok {
		return value, nil
	}
	return t.engine.LoadOrCompute(ctx, key, func() (V, error) { return load(ctx) })
}

// An Op tells [Table.Compute] what to do.
type Op uint8

const (
	Keep   Op = Op(table.Keep)   // change nothing
	Store  Op = Op(table.Store)  // store the returned value
	Delete Op = Op(table.Delete) // delete the entry
)

// Compute changes the entry for key atomically, as fn decides, and returns what
// key then maps to. If another write gets in first, fn is called again, so it
// should have no side effects.
func (t *Table[K, V]) Compute(key K, fn func(old V, loaded bool) (V, Op)) (actual V, ok bool) {
	return t.engine.Compute(key, func(old V, loaded bool) (V, table.Op) {
		value, op := fn(old, loaded)
		return value, table.Op(op)
	})
}

// CompareAndSwap stores new if the value for key equals old, and reports whether
// it did. Values compare by their pointer functions' equality, or else by ==; it
// panics if they can't.
func (t *Table[K, V]) CompareAndSwap(key K, old, new V) (swapped bool) {
	return t.engine.CompareAndSwap(key, old, new)
}

// CompareAndDelete deletes the entry for key if its value equals old, as in
// [Table.CompareAndSwap], and reports whether it did.
func (t *Table[K, V]) CompareAndDelete(key K, old V) (deleted bool) {
	return t.engine.CompareAndDelete(key, old)
}

// Delete removes the entry for key, if there is one.
func (t *Table[K, V]) Delete(key K) { t.engine.Delete(key) }

// LoadAndDelete removes the entry for key and returns its value, if there was
// one. An owned value is handed over as by [Table.Swap].
func (t *Table[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	return t.engine.LoadAndDelete(key)
}

// DeleteFunc removes the entries for which del returns true. If an entry changes
// before it can be removed, del is asked again.
func (t *Table[K, V]) DeleteFunc(del func(K, V) bool) { t.engine.DeleteFunc(del) }

// Clear removes all entries. Those stored while it runs may stay.
func (t *Table[K, V]) Clear() { t.engine.Clear() }

// Len returns the number of entries, in constant time. It may count dead ones
// until they are swept; it is exact after collector.CollectExhaustively.
func (t *Table[K, V]) Len() int { return t.engine.Len() }

// All iterates over the live entries, in no set order. The table may change
// meanwhile, also from the loop body. An entry that is present throughout is
// seen exactly once, one removed before its turn is not seen, and one added may
// or may not be.
func (t *Table[K, V]) All() iter.Seq2[K, V] { return t.engine.All() }

// Keys iterates over the keys, as [Table.All] does.
func (t *Table[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		t.engine.All()(func(key K, _ V) bool { return yield(key) })
	}
}

// Values iterates over the values, as [Table.All] does.
func (t *Table[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		t.engine.All()(func(_ K, value V) bool { return yield(value) })
	}
}

// Range calls fn for each entry until it returns false, as [Table.All] does.
func (t *Table[K, V]) Range(fn func(key K, value V) bool) { t.engine.All()(fn) }

// Clone returns a separate table with the same functions, hooks and live
// entries. It copies in and acquires the elements again, and panics if they are
// owned but can be neither acquired nor copied.
func (t *Table[K, V]) Clone() *Table[K, V] {
	clone := new(Table[K, V])
	t.engine.CloneInto(&clone.engine)
	return clone
}

// Equal reports whether t and other have the same live entries. Keys must match
// by the equality of both tables. Values compare by that of t, as in
// [Table.CompareAndSwap]. It takes no snapshot, so it may see part of a change
// that is made meanwhile.
func (t *Table[K, V]) Equal(other *Table[K, V]) bool { return t.engine.Equal(&other.engine) }

// EqualFunc is [Table.Equal] that compares values with equal, which gets the
// value of t first.
func (t *Table[K, V]) EqualFunc(other *Table[K, V], equal func(a, b V) bool) bool {
	return t.engine.EqualFunc(&other.engine, equal)
}

// Generic code is compiled in its user's package, which can inline a function of
// our internal packages only if this one has inlined it too. This instantiation
// sees to that, and makes lookups about three times as fast.
var _ *Table[*int, int]
