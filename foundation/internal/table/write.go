package table

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// A write is one call's attempts to change one key. The caller defers finish,
// and repeats look and then put or drop until one succeeds. Cells that it has
// prepared serve the next attempt, so that a retry runs no hook again.
type write[K, V any] struct {
	entry[K, V]
	given  K
	fresh  cells // prepared, and not in the table
	stored cells // what a successful put left in the table
	absent absence
	veto   *atomic.Bool // set for the write that ends a flight
}

// begin prepares a write that may store key.
func (t *Table[K, V]) begin(w *write[K, V], key K) {
	if !t.beginRemoval(w, key) {
		panic(fmt.Sprintf("%s: a nil key can't be held weakly; check for nil before storing", t.name))
	}
}

// beginRemoval fails if key is one that no table holds.
func (t *Table[K, V]) beginRemoval(w *write[K, V], key K) (ok bool) {
	t.mustNotBeCopy()
	w.given = key
	w.hash, ok = t.hashOf(key)
	return ok
}

func (t *Table[K, V]) look(w *write[K, V]) (loaded bool) {
	t.lookup(w.given, &w.entry)
	return w.loaded
}

func (t *Table[K, V]) mustHold(value V) {
	if t.values.IsNil(value) {
		panic(fmt.Sprintf("%s: a nil value can't be held weakly; delete the key instead", t.name))
	}
}

// put tries to store value in place of what look saw.
func (t *Table[K, V]) put(w *write[K, V], value V) bool {
	t.mustHold(value)
	c := t.prepare(w, value)
	var rival *flight[V]
	if w.veto == nil && t.flights.Load() != nil {
		rival = t.flightOf(w.given)
	}
	if w.seg == nil {
		if !t.insert(&w.spot, c, &w.absent, w.veto) {
			return false
		}
	} else if !t.replace(&w.spot, c, w.veto) {
		return false
	}
	w.stored = c
	if rival != nil {
		rival.superseded.Store(true)
	}
	if t.hooked {
		t.settle(w)
	}
	runtime.KeepAlive(value)
	return true
}

// prepare returns the cells for a put. Where the entry already holds the very
// same element, its cell stays: no handle is made and no hook runs.
func (t *Table[K, V]) prepare(w *write[K, V], value V) cells {
	var keyCell, valueCell hold.Cell
	key := w.given
	switch {
	case t.keyForm == stringKey && t.keys.Copies():
		if w.seg == nil || !hold.Identical(w.heldKey, key) {
			key = *(*K)(t.keyCell(w)) // the copy, which needs its box no longer
		}
	case t.keyForm != stringKey && t.keyForm != wordKey && t.valueForm != valueInPair:
		keyCell = t.keyCell(w)
	}
	if t.valueForm == valueInCell || t.valueForm == valueInHeader {
		valueCell = t.valueCell(w, value)
	}
	return t.cellsFor(key, value, keyCell, valueCell)
}

func (t *Table[K, V]) keyCell(w *write[K, V]) hold.Cell {
	if w.seg != nil && (t.keys.Match() == hold.ByBits || hold.Identical(w.heldKey, w.given)) {
		return w.key
	}
	if w.fresh.key == nil {
		w.fresh.key = t.keys.Hold(t.name, w.given, t.ledger)
	}
	return w.fresh.key
}

func (t *Table[K, V]) valueCell(w *write[K, V], value V) hold.Cell {
	switch {
	case w.loaded && (t.valueKind >= hold.Owned || t.values.Copies()) && hold.Identical(w.held, value):
		return w.value
	case w.fresh.value != nil:
	case t.valueForm == valueInHeader:
		w.fresh.value = hold.Cell(header.NewNode(value))
	default:
		w.fresh.value = t.values.Hold(t.name, value, t.ledger)
	}
	return w.fresh.value
}

// settle accounts for the cells that a successful put used and displaced.
func (t *Table[K, V]) settle(w *write[K, V]) {
	displaced := w.cells
	if w.stored.key == displaced.key {
		displaced.key = nil
	} else {
		w.fresh.key = nil
	}
	if w.stored.value == displaced.value {
		displaced.value = nil
	} else {
		w.fresh.value = nil
	}
	if w.loaded {
		t.release(displaced) // our pins put off relinquish until finish
		t.report(w.cells, Replaced)
	}
}

// drop tries to remove what look saw.
func (t *Table[K, V]) drop(w *write[K, V]) bool {
	if rival := t.flightOf(w.given); rival != nil {
		rival.superseded.Store(true)
		t.awaitCommit(w.hash)
	}
	if !w.loaded { // unless a loader has stored and landed since
		return t.flights.Load() == nil || !t.look(w)
	}
	if !t.remove(&w.spot) {
		return false
	}
	t.dismiss(w.cells, Deleted)
	return true
}

// finish ends the pins of a write and discards the cells that it didn't use.
func (t *Table[K, V]) finish(w *write[K, V]) {
	if t.ledger != nil {
		defer t.close(&w.entry)
		defer t.discardKey(w)
		t.discardValue(w)
	}
	runtime.KeepAlive(t)
}

func (t *Table[K, V]) discardValue(w *write[K, V]) {
	cell := w.fresh.value
	w.fresh.value = nil
	t.values.Discard(cell, t.ledger)
}

func (t *Table[K, V]) discardKey(w *write[K, V]) {
	cell := w.fresh.key
	w.fresh.key = nil
	t.keys.Discard(cell, t.ledger)
}
