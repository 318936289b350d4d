package table

// Lookups that return the stored key, for sets. They ignore the value, which in
// a set can't die.

import (
	"runtime"
	"sync/atomic"

	"github.com/nibs/nibs/internal/hold"
)

// Member returns the stored key that equals key. It borrows an owned one.
func (t *Table[K, V]) Member(key K) (stored K, ok bool) {
	switch {
	case hold.IsStringSized[K]() && t.HoldsPlainStrings():
		return t.StringMember(hold.String(key))
	case t.keyForm >= boxedBitsKey:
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
// candidate strong only once, and hands over when it meets a death.
func (t *Table[K, V]) weakMember(key K) (stored K, ok bool) {
	h := t.scramble(t.keys.Hash()(t.seed, key))
	seg := t.dir.Load().segmentOf(h)
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			if cell := atomic.LoadPointer(seg.keyOf(set.first(group))); cell != nil {
				if held, alive := hold.GetWeak[K](cell); !alive {
					return t.searchMember(key)
				} else if t.keys.Equals()(held, key) {
					return held, true
				}
			}
		}
		if control.hasEmpty() {
			return stored, false
		}
	}
}

// searchMember is Member for any keys that have cells, in any state.
func (t *Table[K, V]) searchMember(key K) (stored K, ok bool) {
	for h, holdable := t.hashOf(key); holdable; {
		seg, slot, c := t.find(key, h)
		runtime.KeepAlive(key)
		if seg == nil {
			break
		}
		if stored, ok = t.keys.Get(c.key); ok || t.staysGone(&spot{seg: seg, slot: slot, cells: c}) {
			break
		}
	}
	return stored, ok
}

// HoldsPlainStrings reports whether the keys are strings that are compared by
// content and not owned.
func (t *Table[K, V]) HoldsPlainStrings() bool { return t.keyForm == boxedStringKey }

// StringMember is Member for a table that HoldsPlainStrings. Unlike find, it has
// no path on which key reaches user code, so key doesn't escape, and may be a
// view of bytes that change after the call.
func (t *Table[K, V]) StringMember(key string) (stored K, ok bool) {
	h := t.hashString(key)
	seg := t.dir.Load().segmentOf(h)
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			if cell := atomic.LoadPointer(seg.keyOf(set.first(group))); cell != nil && sameString(*(*string)(cell), key) {
				return *(*K)(cell), true
			}
		}
		if control.hasEmpty() {
			return stored, false
		}
	}
}
