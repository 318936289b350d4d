package table

import (
	"math/bits"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// scramble turns a digest into a hash. Salt and spread are the table's secrets,
// so nobody can choose keys that collide unless their digests do.
func (t *Table[K, V]) scramble(digest uint64) hash {
	hi, lo := bits.Mul64(digest^t.salt, 0x9e3779b97f4a7c15)
	return hash((hi ^ lo) * t.spread)
}

func (t *Table[K, V]) hashString(key string) hash {
	return hash(hold.HashString(t.seed, key) * t.spread)
}

// hashOf fails for a nil weak key, which no table holds.
func (t *Table[K, V]) hashOf(key K) (h hash, ok bool) {
	switch {
	case hold.IsStringSized[K]() && t.keyForm == boxedStringKey:
		return t.hashString(hold.String(key)), true
	case unsafe.Sizeof(key) <= 8 && t.keyForm >= boxedBitsKey:
		return t.scramble(hold.Bits(key)), hold.Bits(key) != 0 || t.keyForm != weakPointerKey
	case t.keyForm == boxedFuncKey, t.keyForm == directFuncKey:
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
	removals := atomic.LoadUint32(&seg.removals)
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			slot := set.first(group)
			c := seg.load(slot)
			var same bool
			switch {
			case !c.present():
			case hold.IsWord[K]() && (t.keyForm == weakPointerKey || t.keyForm == headerKey):
				same = handle.Is(handle.Handle(c.key), hold.Pointer(key))
			case hold.IsWord[K]() && t.keyForm == directKey:
				same = hold.Pointer(hold.FromDirect[K](c.key)) == hold.Pointer(key)
			case unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey:
				same = c.word == toWord(key)
			case unsafe.Sizeof(key) <= 8 && t.keyForm == boxedBitsKey:
				same = hold.Bits(*(*K)(c.key)) == hold.Bits(key)
			case hold.IsStringSized[K]() && t.keyForm == boxedStringKey:
				same = *(*string)(c.key) == hold.String(key)
			case hold.IsWord[K]() && t.keyForm == directFuncKey:
				same = t.keys.Equals()(hold.FromDirect[K](c.key), key)
			case t.keyForm == boxedFuncKey:
				same = t.keys.Equals()(*(*K)(c.key), key)
			default:
				var gone bool
				if same, gone = t.compare(c.key, key); gone && !t.staysGone(&spot{seg: seg, slot: slot, cells: c}) {
					goto again
				}
			}
			if same {
				if atomic.LoadUint32(&seg.removals) != removals {
					goto again
				}
				return seg, slot, c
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
		if e.seg, e.slot, e.cells = t.find(key, e.hash); e.seg == nil {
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
