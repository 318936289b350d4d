package table

import (
	"runtime"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// hashOf fails for a nil weak key, which no table holds.
func (t *Table[K, V]) hashOf(key K) (h hash, ok bool) {
	if unsafe.Sizeof(key) <= wordSize && t.keyForm >= wordKey {
		return t.scramble(uint64(toWord(key))), toWord(key) != 0 || t.keyForm != weakPointerKey
	}
	switch {
	case hold.IsStringSized[K]() && t.keyForm == stringKey:
		return t.hashText(hold.String(key)), true
	case t.keyForm == memoryKey:
		return t.hashText(hold.Memory(new(key))), true
	case t.keyForm == funcKey:
		return t.scramble(t.keys.Hash()(t.seed, key)), true
	case t.keys.IsNil(key):
		return 0, false
	}
	t.mustBeMade()
	return t.scramble(t.keys.Digest(t.seed, key)), true
}

// find returns the slot of key and its cells, or a nil segment. The entry's
// value may be dead. The caller keeps key alive.
func (t *Table[K, V]) find(key K, h hash) (*segment, int, cells) {
again:
	seg := t.dir.Load().segmentOf(h)
	removals := seg.removalCount()
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			index := set.first(group)
			c := seg.slot(index).load(seg.layout)
			var same bool
			switch {
			case !c.present():
			case unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey:
				same = c.keyWord == toWord(key)
			case hold.IsWord[K]() && (t.keyForm == weakPointerKey || t.keyForm == headerKey):
				same = handle.Is(handle.Handle(c.key), hold.Pointer(key))
			case hold.IsWord[K]() && t.keyForm == directKey:
				same = hold.Pointer(hold.FromDirect[K](c.key)) == hold.Pointer(key)
			case hold.IsStringSized[K]() && t.keyForm == stringKey:
				if seg.removalCount() != removals {
					goto again
				}
				same = c.keyWord == uintptr(len(hold.String(key))) && spells(c.key, hold.String(key))
			case t.keyForm == memoryKey:
				same = hold.Memory((*K)(c.key)) == hold.Memory(new(key))
			case t.keyForm == funcKey:
				same = t.keys.Equals()(t.strongKey(c.key), key)
			default:
				var gone bool
				if same, gone = t.compare(c.key, key); gone && !t.staysGone(&spot{seg: seg, index: index, cells: c}) {
					goto again
				}
			}
			if same {
				if seg.removalCount() != removals {
					goto again
				}
				return seg, index, c
			}
		}
		if control.hasEmpty() {
			return nil, 0, cells{}
		}
	}
}

// compare reports whether cell holds key, or is gone: dead or relinquished.
func (t *Table[K, V]) compare(cell hold.Cell, key K) (same, gone bool) {
	if t.keyKind == hold.WeakInterface && t.keys.Match() == hold.ByIdentity {
		return hold.HoldsIdentical(cell, key), false
	}
	if t.keyKind == hold.Owned {
		if !hold.Owned.Pin(cell) {
			return false, true
		}
		defer hold.Owned.Unpin(cell)
	}
	held, alive := t.keys.Get(cell)
	return alive && t.keys.Equal(held, key), !alive
}

// An entry is a spot with its elements, which it keeps alive and pinned while
// loaded is set.
type entry[K, V any] struct {
	spot
	heldKey K
	held    V
	loaded  bool
}

// open loads the entry at e.spot, whose key is already in heldKey if known.
// It fails if an element is dead or relinquished.
func (t *Table[K, V]) open(e *entry[K, V], keyKnown bool) bool {
	if !keyKnown {
		var alive bool
		if e.heldKey, alive = t.keyIn(e.cells); !alive {
			return false
		}
	}
	if hold.IsWord[K]() && t.ephemeron != nil {
		e.header = t.ephemeron.headerOf(hold.Pointer(e.heldKey))
		e.value = t.ephemeron.find(e.header)
	}
	value, alive := t.valueIn(e.cells)
	if alive && (t.ledger == nil || t.pin(e.cells)) {
		e.held, e.loaded = value, true
	}
	return e.loaded
}

func (t *Table[K, V]) pin(c cells) bool {
	if !t.keyKind.Pin(c.key) {
		return false
	}
	if !t.valueKind.Pin(c.value) {
		t.keyKind.Unpin(c.key)
		return false
	}
	return true
}

// unpin may run relinquish.
func (t *Table[K, V]) unpin(c cells) {
	if t.ledger != nil {
		defer t.keyKind.Unpin(c.key)
		t.valueKind.Unpin(c.value)
	}
}

// close ends the pins of e, if it has any.
func (t *Table[K, V]) close(e *entry[K, V]) {
	if e.loaded {
		e.loaded = false
		t.unpin(e.cells)
	}
}

// lookup closes e and opens in it the entry for key, whose hash is e.hash.
func (t *Table[K, V]) lookup(key K, e *entry[K, V]) {
	t.close(e)
	var zero V
	e.held = zero
	for {
		e.heldKey, e.header = key, nil
		if e.seg, e.index, e.cells = t.find(key, e.hash); e.seg == nil {
			break
		}
		if t.open(e, t.keys.Match() == hold.ByBits) {
			return
		}
		if t.staysGone(&e.spot) {
			if e.header != nil {
				return // an orphaned slot, for a write to reuse
			}
			break
		}
	}
	e.seg, e.cells = nil, cells{}
	if hold.IsWord[K]() && t.ephemeron != nil {
		e.header = t.ephemeron.headerOf(hold.Pointer(key))
	}
	runtime.KeepAlive(key)
}

// UseValue is Use for those who need no key.
func (t *Table[K, V]) UseValue(key K, fn func(V)) bool {
	if t.ledger != nil {
		return t.Use(key, func(_ K, value V) { fn(value) })
	}
	value, found := t.Load(key)
	if found {
		fn(value)
	}
	runtime.KeepAlive(key)
	runtime.KeepAlive(value)
	return found
}

// Use calls fn with the stored key and the value, pinned, if key is present.
func (t *Table[K, V]) Use(key K, fn func(K, V)) (found bool) {
	var e entry[K, V]
	if e.hash, found = t.hashOf(key); !found {
		return false
	}
	defer t.close(&e)
	if t.lookup(key, &e); !e.loaded {
		return false
	}
	fn(e.heldKey, e.held)
	return true
}
