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
	key, keyAlive := t.keys.Get(c.key)
	value, valueAlive := t.valueIn(c.value)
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

// Clear removes every entry, a segment at a time.
func (t *Table[K, V]) Clear() {
	t.mustBeMade()
	t.supersedeAll()
	if t.dir.Load() == noEntries {
		return
	}
	for prefix := uint64(0); prefix < prefixes; {
		var removed []cells
		removed, prefix = t.clear(prefix, t.hooked)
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

// handOver returns the value of an entry that a write has just displaced, with
// a share for the caller if it is owned.
func (t *Table[K, V]) handOver(e *entry[K, V], stillHeld bool) V {
	if t.valueKind != hold.Owned || !e.loaded {
		return e.held
	}
	value, unpinned := t.values.HandOver(e.value, !stillHeld)
	if unpinned {
		e.value = nil
	}
	return value
}
