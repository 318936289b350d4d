package table

import (
	"fmt"
	"iter"
	"runtime"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

// All yields the live entries, each pinned while the loop body runs. It is laid
// out to be inlined, together with that body, and has nearly all of the inliner's
// budget: a test in package maptable says when it has too much.
func (t *Table[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		t.mustBeMade()
		if t.ledger != nil || t.ephemeron != nil {
			t.allPinned(yield)
			return
		}
		dir := t.dir.Load()
		for i := 0; i < len(dir.segments); i = dir.after(i) {
			seg := dir.segments[i]
			for group := 0; group <= seg.lastGroup; group += groupSize {
				removals, steps := seg.removalCount(), seg.stepCount()&^1
				for set := seg.control(group).full(); set != 0; set = set.rest() {
					var key K
					var value V
					slot, ok := seg.firstOf(set, group, strideFor[K, V](seg)), true
					if unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey {
						key = fromWord[K](slot.keyWord())
					} else if cell := slot.keyCell(); hold.IsStringSized[K]() && t.keyForm == stringKey {
						key, ok = stringAt[K](cell, slot.keyLength()), cell != nil
					} else if cell != nil && t.keyKind <= hold.Direct {
						key = t.strongKey(cell)
					} else if ok = cell != nil; ok {
						key, ok = t.keyIn(cells{key: cell})
					}
					if unsafe.Sizeof(value) <= wordSize && t.valueForm == valueInWord {
						value = fromWord[V](slot.valueWord())
					} else if unsafe.Sizeof(value) != 0 && ok {
						value, ok = t.valueAt(slot)
					}
					if !ok || seg.removalCount() != removals || seg.stepCount() != steps || t.dir.Load() != dir {
						key, value, ok = t.read(seg, set.first(group))
					}
					if ok && !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// valueAt reads the value in a slot that was full.
func (t *Table[K, V]) valueAt(at slot) (value V, ok bool) {
	if c := at.load(t.layout); c.present() {
		return t.valueIn(c)
	}
	return value, false
}

// read returns the entry that is, or was last, in a slot that needs no pins.
func (t *Table[K, V]) read(seg *segment, index int) (key K, value V, ok bool) {
	e := entry[K, V]{spot: spot{seg: seg, index: index}}
	ok = t.follow(&e)
	return e.heldKey, e.held, ok
}

func (t *Table[K, V]) allPinned(yield func(K, V) bool) {
	var e entry[K, V]
	defer t.close(&e)
	for seg := range t.dir.Load().all {
		for index := range seg.full() {
			if e.seg, e.index = seg, index; t.follow(&e) && !yield(e.heldKey, e.held) {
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
		removals, steps := e.seg.removalCount(), e.seg.stepCount()&^1
		e.cells, e.header = e.seg.load(e.index), nil
		switch {
		case !e.present():
			return false
		case e.seg.removalCount() != removals:
		case e.seg.stepCount() != steps:
			t.awaitCommit(e.seg.firstHash())
		case !t.current(e.seg):
			e.seg, e.index = e.seg.forward(e.index)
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
	t.mustNotBeCopy()
	var e entry[K, V]
	defer t.close(&e)
	for seg := range t.dir.Load().all {
		for index := range seg.full() {
			for e.seg, e.index = seg, index; t.follow(&e) && del(e.heldKey, e.held); {
				if rival := t.flightOf(e.heldKey); rival != nil {
					rival.superseded.Store(true)
				}
				if e.hash = e.seg.firstHash(); t.remove(&e.spot) {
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
	for key, value := range t.All() {
		to.Store(key, value)
	}
}
