package table

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// Load returns the value for key.
//
// It is search, laid out flat for the common forms, and hands over to that when
// it meets a race or a death. It makes no call that it can avoid: the fewer
// instructions a lookup has, the more lookups the processor overlaps while they
// wait for memory. The tests on sizes are constants in each instantiation, and
// prune the cases that can't apply.
func (t *Table[K, V]) Load(key K) (value V, ok bool) {
	var h hash
	if unsafe.Sizeof(key) <= 8 && t.keyForm >= boxedBitsKey {
		h = t.scramble(hold.Bits(key))
	} else if hold.IsWord[K]() && t.keyForm == headerKey {
		if object := hold.Pointer(key); object != nil {
			if node := header.Peek(t.ephemeron.headerOf(object), t.ephemeron.id); node != nil {
				return header.ValueOf[V](node), true
			}
		}
		return t.searchHeader(key)
	} else if hold.IsStringSized[K]() && t.keyForm == boxedStringKey {
		h = hash(hold.HashString(t.seed, hold.String(key)) * t.spread)
	} else if unsafe.Sizeof(key) > 8 && t.keyForm == boxedFuncKey {
		h = t.scramble(t.keys.Hash()(t.seed, key))
	} else {
		return t.hashAndSearch(key)
	}

	seg := t.dir.Load().segmentOf(h)
	removals := atomic.LoadUint32(&seg.removals)
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			slot := seg.keyOf(set.first(group))
			cell := atomic.LoadPointer(slot)
			switch {
			case cell == nil:
				continue
			case hold.IsWord[K]() && t.keyForm == weakPointerKey:
				if !handle.Is(handle.Handle(cell), hold.Pointer(key)) || hold.Pointer(key) == nil {
					continue
				}
			case unsafe.Sizeof(key) <= 8 && t.keyForm == boxedBitsKey:
				if hold.Bits(*(*K)(cell)) != hold.Bits(key) {
					continue
				}
			case unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey:
				if atomic.LoadUintptr(wordAfter(slot)) != toWord(key) {
					continue
				}
			case hold.IsWord[K]() && t.keyForm == directKey:
				if hold.Pointer(hold.FromDirect[K](cell)) != hold.Pointer(key) {
					continue
				}
			case hold.IsStringSized[K]() && t.keyForm == boxedStringKey:
				if !sameString(*(*string)(cell), hold.String(key)) {
					continue
				}
			case unsafe.Sizeof(key) > 8 && !t.keys.Equals()(*(*K)(cell), key):
				continue
			}

			switch {
			case unsafe.Sizeof(value) <= wordSize && t.valueForm == valueInWord:
				if word := atomic.LoadUintptr(wordAfter(slot)); atomic.LoadUint32(&seg.removals) == removals {
					return fromWord[V](word), true
				}
				return t.search(key, h)
			case t.valueForm == valueInPair:
				return (*pair[K, V])(cell).value, true
			case unsafe.Sizeof(value) == 0 && t.valueForm == valueIsEmpty:
				return value, true
			case t.layout == twoCells:
				cell = atomic.LoadPointer(cellAfter(slot))
			}
			switch {
			case cell == nil:
			case atomic.LoadUint32(&seg.removals) != removals:
			case hold.IsWord[V]() && t.valueKind == hold.Weak:
				if target := handle.Value(handle.Handle(cell)); target != nil {
					return *(*V)(unsafe.Pointer(&target)), true
				}
			case hold.IsWord[V]() && t.valueKind == hold.Direct:
				return hold.FromDirect[V](cell), true
			case t.valueKind == hold.Boxed:
				return *(*V)(cell), true
			default:
				if value, ok = t.values.Get(cell); ok {
					return value, true
				}
			}
			return t.search(key, h)
		}
		if control.hasEmpty() {
			return value, false
		}
	}
}

// searchHeader is Load for an ephemeron table.
func (t *Table[K, V]) searchHeader(key K) (value V, ok bool) {
	if object := hold.Pointer(key); object != nil && !t.ephemeron.count.Hides(object) {
		return t.valueIn(cells{value: t.ephemeron.find(t.ephemeron.headerOf(object))})
	}
	return value, false
}

// search is Load for any table but an ephemeron one, in any state. The key is not
// a nil weak one.
func (t *Table[K, V]) search(key K, h hash) (value V, ok bool) {
	for {
		seg, slot, c := t.find(key, h)
		runtime.KeepAlive(key)
		if seg == nil {
			return value, false
		}
		if value, ok = t.valueIn(c); ok || t.staysGone(&spot{seg: seg, slot: slot, cells: c}) {
			return value, ok
		}
	}
}

// hashAndSearch is Load for the keys that it has no short cut for.
func (t *Table[K, V]) hashAndSearch(key K) (value V, ok bool) {
	if hold.IsWord[K]() && t.ephemeron != nil {
		return t.searchHeader(key)
	}
	if h, ok := t.hashOf(key); ok {
		return t.search(key, h)
	}
	return value, false
}

// sameString is ==, without its call when the two share their bytes.
func sameString(a, b string) bool {
	return len(a) == len(b) && (unsafe.StringData(a) == unsafe.StringData(b) || a == b)
}
