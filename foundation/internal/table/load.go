package table

import (
	"runtime"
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
	if hold.IsWord[K]() && t.keyForm >= directKey {
		h = t.scramble(uint64(uintptr(hold.Pointer(key))))
	} else if unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey {
		h = t.scramble(uint64(toWord(key)))
	} else if hold.IsWord[K]() && t.keyForm == headerKey {
		if object := hold.Pointer(key); object != nil {
			if node := header.Peek(t.ephemeron.headerOf(object), t.ephemeron.id); node != nil {
				return header.ValueOf[V](node), true
			}
		}
		return t.hashAndSearch(key)
	} else if hold.IsStringSized[K]() && t.keyForm == stringKey {
		h = t.hashText(hold.String(key))
	} else if unsafe.Sizeof(key) > wordSize && t.keyForm == memoryKey {
		h = t.hashText(hold.Memory(new(key)))
	} else if unsafe.Sizeof(key) > wordSize && t.keyForm == funcKey {
		h = t.scramble(t.keys.Hash()(t.seed, key))
	} else {
		return t.hashAndSearch(key)
	}

	seg := t.dir.Load().segmentOf(h)
	removals := seg.removalCount()
	for group, step := seg.home(h), 1; ; group, step = seg.next(group, step), step+1 {
		control := seg.control(group)
		for set := control.matching(h.tag()); set != 0; set = set.rest() {
			slot := seg.firstOf(set, group, strideFor[K, V](seg))
			var cell hold.Cell
			if unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey {
				if slot.keyWord() != toWord(key) {
					continue
				}
			} else if cell = slot.keyCell(); cell == nil {
				continue
			} else if hold.IsWord[K]() && t.keyForm == weakPointerKey {
				if hold.Pointer(key) == nil {
					continue
				}
				if !handle.Is(handle.Handle(cell), hold.Pointer(key)) {
					continue
				}
			} else if hold.IsWord[K]() {
				if hold.Pointer(hold.FromDirect[K](cell)) != hold.Pointer(key) {
					continue
				}
			} else if hold.IsStringSized[K]() && t.keyForm == stringKey {
				if slot.keyLength() != uintptr(len(hold.String(key))) {
					continue
				}
				if seg.removalCount() != removals {
					return t.search(key, h)
				}
				if !spells(cell, hold.String(key)) {
					continue
				}
			} else if t.keyForm == memoryKey {
				if hold.Memory((*K)(cell)) != hold.Memory(new(key)) {
					continue
				}
			} else if unsafe.Sizeof(key) > wordSize && !t.keys.Equals()(*(*K)(cell), key) {
				continue
			}

			switch {
			case unsafe.Sizeof(value) == 0:
			case unsafe.Sizeof(value) <= wordSize && t.valueForm == valueInWord:
				value = fromWord[V](slot.valueWord())
			case unsafe.Sizeof(key) > wordSize && t.valueForm == valueInPair:
				value = (*pair[K, V])(cell).value
			default:
				switch cell = slot.valueCell(); {
				case cell == nil || seg.removalCount() != removals:
				case hold.IsWord[V]() && t.valueKind == hold.Direct:
					return hold.FromDirect[V](cell), true
				case hold.IsWord[V]() && t.valueKind == hold.Weak:
					if target := handle.Value(handle.Handle(cell)); target != nil {
						return *(*V)(unsafe.Pointer(&target)), true
					}
				case t.valueKind == hold.Boxed:
					return *(*V)(cell), true
				default:
					if value, ok = t.values.Get(cell); ok {
						return value, true
					}
				}
				return t.search(key, h)
			}
			if seg.removalCount() != removals {
				return t.search(key, h)
			}
			return value, true
		}
		if control.hasEmpty() {
			return value, false
		}
	}
}

// hashAndSearch is Load for the keys that it has no short cut for.
func (t *Table[K, V]) hashAndSearch(key K) (value V, ok bool) {
	if hold.IsWord[K]() && t.ephemeron != nil {
		if object := hold.Pointer(key); object != nil && !t.ephemeron.count.Hides(object) {
			return t.valueIn(cells{value: t.ephemeron.find(t.ephemeron.headerOf(object))})
		}
	} else if h, ok := t.hashOf(key); ok {
		return t.search(key, h)
	}
	return value, false
}

// search is Load for any table but an ephemeron one, in any state.
func (t *Table[K, V]) search(key K, h hash) (value V, ok bool) {
	for {
		seg, index, c := t.find(key, h)
		runtime.KeepAlive(key)
		if seg == nil {
			return value, false
		}
		if value, ok = t.valueIn(c); ok || t.staysGone(&spot{seg: seg, index: index, cells: c}) {
			return value, ok
		}
	}
}
