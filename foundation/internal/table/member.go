package table

// Lookups that return the stored key, for sets. They ignore the value, which in
// a set can't die.

import (
	"runtime"

	"github.com/nibs/nibs/internal/hold"
)

// Member returns the stored key that equals key. It borrows an owned one.
func (t *Table[K, V]) Member(key K) (stored K, ok bool) {
	switch {
	case hold.IsStringSized[K]() && t.HoldsPlainStrings():
		return t.StringMember(hold.String(key))
	case t.keys.Match() == hold.ByBits:
		if _, ok = t.Load(key); ok {
			stored = key
		}
		return stored, ok
	case hold.IsWord[K]() && t.keyKind == hold.Weak && hold.Pointer(key) != nil:
		return t.weakMember(key)
	}
	return t.searchMember(key)
}

// weakMember is the short cut for weak pointers with an equality. It makes a
// candidate strong only once, and hands over when it meets a death or a removal.
func (t *Table[K, V]) weakMember(key K) (stored K, ok bool) {
	h := t.scramble(t.keys.Hash()(t.seed, key))
	seg := t.dir.Load().segmentOf(h)
	removals := seg.removalCount()
	for index := range seg.candidates(h) {
		held, alive := hold.GetWeak[K](seg.slot(index).keyCell())
		if !alive || seg.removalCount() != removals {
			return t.searchMember(key)
		}
		if t.keys.Equals()(held, key) {
			return held, true
		}
	}
	return stored, false
}

// searchMember is Member for any table, in any state.
func (t *Table[K, V]) searchMember(key K) (stored K, ok bool) {
	for h, holdable := t.hashOf(key); holdable; {
		seg, index, c := t.find(key, h)
		runtime.KeepAlive(key)
		if seg == nil {
			break
		}
		if stored, ok = t.keyIn(c); ok || t.staysGone(&spot{seg: seg, index: index, cells: c}) {
			break
		}
	}
	return stored, ok
}

// HoldsPlainStrings reports whether the keys are strings that are compared by
// content and not owned.
func (t *Table[K, V]) HoldsPlainStrings() bool { return t.keyForm == stringKey }

// StringMember is Member for a table that HoldsPlainStrings. Unlike find, it has
// no path on which key reaches user code, so key doesn't escape, and may be a
// view of bytes that change after the call.
func (t *Table[K, V]) StringMember(key string) (stored K, ok bool) {
	h := t.hashText(key)
again:
	seg := t.dir.Load().segmentOf(h)
	removals := seg.removalCount()
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			slot := seg.firstOf(set, group, seg.stride)
			cell, length := slot.keyCell(), slot.keyLength()
			if seg.removalCount() != removals {
				goto again
			}
			if cell != nil && length == uintptr(len(key)) && spells(cell, key) {
				return stringAt[K](cell, length), true
			}
		}
		if control.hasEmpty() {
			return stored, false
		}
	}
}
