package table

import (
	"runtime"

	"github.com/nibs/nibs/internal/hold"
)

// dismiss finishes the removal of an entry: it tells the hook, and then ends
// the table's hold on the elements.
func (t *Table[K, V]) dismiss(c cells, cause Cause) {
	if t.hooked {
		defer t.release(c)
		t.report(c, cause)
	}
}

// report tells the removal hook. A dead element shows as its zero value.
func (t *Table[K, V]) report(c cells, cause Cause) {
	if t.onRemove == nil {
		return
	}
	key, keyAlive := t.keyIn(c)
	value, valueAlive := t.valueIn(c)
	if !keyAlive || !valueAlive {
		cause = Collected
	}
	t.onRemove(key, value, cause)
}

// release ends the table's hold on cells that have left it. Either may be nil.
func (t *Table[K, V]) release(c cells) {
	t.keyKind.Disown(c.key, t.ledger)
	t.valueKind.Disown(c.value, t.ledger)
	t.unpin(c)
	runtime.KeepAlive(t) // or its ledger could be closed under us
}

func (t *Table[K, V]) obituary(c cells) func() {
	if !t.hooked {
		return nil
	}
	return func() { t.dismiss(c, Collected) }
}

// Clear removes every entry: a segment at a time if each needs attention.
func (t *Table[K, V]) Clear() {
	t.mustBeMade()
	t.mustNotBeCopy()
	t.supersedeAll()
	if t.dir.Load() == noEntries {
		return
	}
	if !t.hooked && t.ephemeron == nil {
		t.restart()
		return
	}
	for prefix := uint64(0); prefix < prefixes; {
		var removed []cells
		removed, prefix = t.clear(prefix)
		t.dismissAll(removed)
	}
}

// dismissAll dismisses every entry, even if a hook panics or exits.
func (t *Table[K, V]) dismissAll(removed []cells) {
	defer func() {
		if len(removed) > 0 {
			t.dismissAll(removed)
		}
	}()
	for len(removed) > 0 {
		c := removed[0]
		removed = removed[1:]
		t.dismiss(c, Cleared)
	}
}

// handOver returns the value that a write has displaced, with a share for the
// caller if it is owned.
func (t *Table[K, V]) handOver(w *write[K, V]) V {
	if t.valueKind != hold.Owned || !w.loaded {
		return w.held
	}
	// Other hooks go first, since the share would be lost if one panicked later.
	t.discardKey(w)
	t.discardValue(w)
	key := w.key
	w.key = nil
	t.keyKind.Unpin(key)

	value, unpinned := t.values.HandOver(w.value, w.stored.value != w.value)
	if unpinned {
		w.value = nil
	}
	return value
}
