package table

import (
	"fmt"

	"github.com/nibs/nibs/internal/hold"
)

// Store sets the value for key.
func (t *Table[K, V]) Store(key K, value V) {
	if !t.tryStore(key, value) {
		t.store(key, value)
	}
}

func (t *Table[K, V]) store(key K, value V) {
	var w write[K, V]
	defer t.finish(&w)
	t.begin(&w, key)
	for t.look(&w); !t.put(&w, value); {
		t.look(&w)
	}
}

// Swap sets the value for key and hands over the previous one.
func (t *Table[K, V]) Swap(key K, value V) (previous V, loaded bool) {
	var w write[K, V]
	defer t.finish(&w)
	t.begin(&w, key)
	for t.look(&w); !t.put(&w, value); {
		t.look(&w)
	}
	return t.handOver(&w), w.loaded
}

// LoadOrStore returns the value for key, having stored one if there was none.
func (t *Table[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	if t.bare {
		if actual, loaded = t.Load(key); loaded {
			return actual, true
		}
	}
	_, actual, loaded = t.Insert(key, value)
	return actual, loaded
}

// Insert is LoadOrStore for a key that is probably absent. It also returns the
// stored key.
func (t *Table[K, V]) Insert(key K, value V) (actualKey K, actual V, loaded bool) {
	if t.tryInsert(key, value) {
		return key, value, false
	}
	var w write[K, V]
	defer t.finish(&w)
	t.begin(&w, key)
	t.mustHold(value)
	for !t.look(&w) {
		if t.put(&w, value) {
			if t.keys.Copies() {
				key, _ = t.keyIn(w.stored)
			}
			return key, t.storedValue(&w, value), false
		}
	}
	return w.heldKey, w.held, true
}

// storedValue returns what a successful put of value stored.
func (t *Table[K, V]) storedValue(w *write[K, V], value V) V {
	if t.values.Copies() {
		value, _ = t.values.Get(w.stored.value)
	}
	return value
}

// Delete removes the entry for key, and reports whether there was one.
func (t *Table[K, V]) Delete(key K) bool {
	if _, found, done := t.tryDelete(key, nil); done {
		return found
	}
	var w write[K, V]
	defer t.finish(&w)
	return t.delete(&w, key)
}

// LoadAndDelete removes the entry for key and hands over its value.
func (t *Table[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	if value, found, done := t.tryDelete(key, nil); done {
		return value, found
	}
	var w write[K, V]
	defer t.finish(&w)
	loaded = t.delete(&w, key)
	return t.handOver(&w), loaded
}

func (t *Table[K, V]) delete(w *write[K, V], key K) bool {
	if t.beginRemoval(w, key) {
		for t.look(w); !t.drop(w); {
			t.look(w)
		}
	}
	return w.loaded
}

// CompareAndSwap stores value if the value for key equals old.
func (t *Table[K, V]) CompareAndSwap(key K, old, value V) bool {
	var w write[K, V]
	defer t.finish(&w)
	t.mustHold(value)
	t.mustCompare(old, "Compute")
	if t.beginRemoval(&w, key) {
		for t.lookFor(&w, old) {
			if t.put(&w, value) {
				return true
			}
		}
	}
	return false
}

// CompareAndDelete removes the entry for key if its value equals old.
func (t *Table[K, V]) CompareAndDelete(key K, old V) bool {
	t.mustCompare(old, "Compute")
	if _, deleted, done := t.tryDelete(key, &old); done {
		return deleted
	}
	var w write[K, V]
	defer t.finish(&w)
	if t.beginRemoval(&w, key) {
		for t.lookFor(&w, old) {
			if t.drop(&w) {
				return true
			}
		}
	}
	return false
}

// lookFor looks, and reports whether the value equals old.
func (t *Table[K, V]) lookFor(w *write[K, V], old V) bool {
	return t.look(w) && t.values.Equal(w.held, old)
}

// An Op is what Compute does with an entry.
type Op uint8

const (
	Keep Op = iota
	Store
	Delete
)

// Compute applies what decide asks for, provided that the entry is still as
// decide saw it, and otherwise asks again. It returns what key then maps to.
func (t *Table[K, V]) Compute(key K, decide func(old V, loaded bool) (V, Op)) (actual V, ok bool) {
	var w write[K, V]
	defer t.finish(&w)
	t.begin(&w, key)
	var unstored V // what the last attempt prepared a cell for
	for {
		t.look(&w)
		value, op := decide(w.held, w.loaded)
		if w.fresh.value != nil && (op != Store || t.values.Copies() || !hold.Identical(value, unstored)) {
			t.discardValue(&w)
			t.forfeit(&w, unstored)
		}
		switch op {
		case Keep:
			return w.held, w.loaded
		case Store:
			if t.putOver(&w, value) {
				return t.storedValue(&w, value), true
			}
			unstored = value
		case Delete:
			if t.drop(&w) {
				return actual, false
			}
		default:
			panic(fmt.Sprintf("%s: the Compute callback returned the unknown Op %d; return Keep, Store or Delete", t.name, op))
		}
	}
}

// putOver is put, with further attempts for as long as the entry looks the
// same. Resizes and neighbours' inserts then cost the caller no retry.
func (t *Table[K, V]) putOver(w *write[K, V], value V) bool {
	for seen := w.cells; !t.put(w, value); {
		if t.look(w); w.cells != seen || w.veto != nil && w.veto.Load() {
			return false
		}
	}
	return true
}
