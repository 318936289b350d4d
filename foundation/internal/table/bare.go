package table

import (
	"runtime"

	"github.com/nibs/nibs/internal/hold"
)

// Most tables are bare: they have no hooks, own and copy nothing, and their
// values are in their slots for good. A write to one needs none of the
// bookkeeping of the type write, which would take as long as the write itself.
// So the commonest writes make one attempt without it. An attempt that fails
// has changed nothing.

func (t *Table[K, V]) isBare() bool {
	return !t.hooked && !t.keys.Copies() && !t.values.Copies() && !t.valueKind.IsWeak() &&
		t.ephemeron == nil && t.keyForm != otherKey
}

// mayTry reports whether a write to key may make its bare attempt.
func (t *Table[K, V]) mayTry(key K) (h hash, ok bool) {
	if !t.bare || t.isCopy() || t.flights.Load() != nil && t.flightOf(key) != nil {
		return 0, false
	}
	return t.hashOf(key)
}

func (t *Table[K, V]) tryStore(key K, value V) (done bool) {
	h, ok := t.mayTry(key)
	if !ok {
		return false
	}
	if seg, index, old := t.find(key, h); seg == nil {
		done = t.insert(&spot{hash: h}, t.cellsFor(key, value, nil, nil), &absence{}, nil)
	} else {
		var keyCell hold.Cell
		if t.keyForm != funcKey || hold.Identical(t.strongKey(old.key), key) {
			keyCell = old.key
		}
		done = t.replace(&spot{hash: h, seg: seg, index: index, cells: old}, t.cellsFor(key, value, keyCell, nil), nil)
	}
	runtime.KeepAlive(key)
	return done
}

// tryInsert needs no lookup, because insert refuses a key that may be present.
func (t *Table[K, V]) tryInsert(key K, value V) bool {
	h, ok := t.mayTry(key)
	ok = ok && t.insert(&spot{hash: h}, t.cellsFor(key, value, nil, nil), &absence{}, nil)
	runtime.KeepAlive(key)
	return ok
}

// tryDelete deletes only an entry whose value equals *old, if old is not nil.
func (t *Table[K, V]) tryDelete(key K, old *V) (value V, deleted, done bool) {
	h, ok := t.mayTry(key)
	if !ok {
		return value, false, false
	}
	seg, index, c := t.find(key, h)
	if seg == nil {
		return value, false, true
	}
	if value, _ = t.valueIn(c); old != nil && !t.values.Equal(value, *old) {
		return value, false, true
	}
	done = t.remove(&spot{hash: h, seg: seg, index: index, cells: c})
	runtime.KeepAlive(key)
	return value, true, done
}
