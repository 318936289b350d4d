package table

import (
	"fmt"
	"runtime"
	"sync/atomic"
)

// All yields the live entries, each pinned while the loop body runs.
func (t *Table[K, V]) All(yield func(K, V) bool) {
	t.mustBeMade()
	var e entry[K, V]
	defer t.close(&e)
	dir, plain := t.dir.Load(), t.ledger == nil && t.ephemeron == nil
	for seg := range dir.all {
		for slot := range seg.full {
			var key K
			var value V
			var ok bool
			switch {
			case !plain || t.dir.Load() != dir: // there are pins to take, or entries have moved
			case t.valueForm == valueInPair:
				if p := (*pair[K, V])(atomic.LoadPointer(seg.keyOf(slot))); p != nil {
					key, value, ok = p.key, p.value, true
				}
			default:
				removals := atomic.LoadUint32(&seg.removals)
				if c := seg.load(slot); c.present() && atomic.LoadUint32(&seg.removals) == removals {
					if key, ok = t.keyIn(c); ok {
						value, ok = t.valueIn(c)
					}
				}
			}
			if !ok {
				if e.seg, e.slot = seg, slot; !t.follow(&e) {
					continue
				}
				key, value = e.heldKey, e.held
			}
			if !yield(key, value) {
				return
			}
		}
	}
	runtime.KeepAlive(t)
}

// follow closes e and opens in it the entry that is, or was last, in its slot.
func (t *Table[K, V]) follow(e *entry[K, V]) bool {
	t.close(e)
	for e.seg != nil {
		removals := atomic.LoadUint32(&e.seg.removals)
		e.cells, e.header = e.seg.load(e.slot), nil
		switch {
		case !e.present():
			return false
		case atomic.LoadUint32(&e.seg.removals) != removals:
		case !t.current(e.seg):
			e.seg, e.slot = e.seg.forward(e.slot)
		case t.open(e, false):
			return true
		case t.staysGone(&e.spot):
			return false
		}
	}
	return false
}

// DeleteFunc deletes the entries for which del returns true. It goes by slot,
// not by key, so it can delete keys that don't equal themselves.
func (t *Table[K, V]) DeleteFunc(del func(K, V) bool) {
	t.mustBeMade()
	var e entry[K, V]
	defer t.close(&e)
	for seg := range t.dir.Load().all {
		for slot := range seg.full {
			for e.seg, e.slot = seg, slot; t.follow(&e) && del(e.heldKey, e.held); {
				if rival := t.flightOf(e.heldKey); rival != nil {
					rival.superseded.Store(true)
				}
				if e.hash = hash(e.seg.prefix) << 32; t.remove(&e.spot) {
					t.dismiss(e.cells, Deleted)
					break
				}
			}
		}
	}
	runtime.KeepAlive(t)
}

// CloneInto initializes to as a table like t, with the same live entries.
func (t *Table[K, V]) CloneInto(to *Table[K, V]) {
	t.mustBeMade()
	if t.keys.Adopts() || t.values.Adopts() {
		panic(fmt.Sprintf("%s: a clone would relinquish the same elements a second time; give WithOwnership an acquire function, or add WithCopyIn", t.name))
	}
	to.Init(Config[K, V]{Name: t.name, Keys: t.keys, Values: t.values, Ephemeron: t.ephemeron != nil, Capacity: t.Len(), OnRemove: t.onRemove})
	for key, value := range t.All {
		to.Store(key, value)
	}
}
