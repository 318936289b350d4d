package table

import (
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// Len returns the number of entries, counting dead ones not yet swept.
func (s *storage) Len() int { return s.count.load() }

// countDeaths accounts for entries evicted from the segment of h.
func (s *storage) countDeaths(h hash, n int) {
	s.count.add(h, -n)
	s.record.Died(n)
}

// Ties implements census.Tier. It ignores control words: a vacant slot has nil
// cells, and so has one that is half written.
func (*storage) Ties(m handle.Memory, at uintptr, shape census.Shape, yield func(census.Tie)) {
	if !shape.Keys.Kind.IsWeak() || shape.Values.Kind.IsWeak() || shape.Ephemeron {
		return
	}
	keyType, valueType := shape.Keys.Type, shape.Values.Type
	countedKeys := keyType.Kind() == reflect.Pointer && header.CountOffsetOf(keyType.Elem()) != 0
	pairsIn(m, at, func(slot uintptr) {
		tie := census.Tie{Value: slot + wordSize, Size: wordSize}
		value := m(tie.Value)
		if tie.Key, tie.Counted = shape.Keys.Kind.TargetIn(m, m(slot)); tie.Key == 0 || value == 0 {
			return
		}
		tie.Counted = tie.Counted || countedKeys
		if shape.Values.Kind == hold.Owned { // the ledger holds the cell too
			tie.Value, tie.Size = value+hold.OwnedOffset(valueType), valueType.Size()
		}
		yield(tie)
	})
}

// pairsIn yields the address of each slot of two cells that the storage at an
// address had in a heap dump.
func pairsIn(m handle.Memory, at uintptr, yield func(slot uintptr)) {
	var (
		s   *storage
		d   *directory
		seg *segment
	)
	segments := m(at+unsafe.Offsetof(s.dir)) + unsafe.Offsetof(d.segments)
	var previous uintptr
	for i := range m(segments + wordSize) {
		current := m(m(segments) + i*wordSize)
		if current == previous {
			continue
		}
		previous = current
		if m(current+unsafe.Offsetof(seg.stride)) != 2*wordSize {
			return
		}
		first := m(current + unsafe.Offsetof(seg.slots))
		for slot := range m(current+unsafe.Offsetof(seg.lastGroup)) + groupSize {
			yield(first + slot*2*wordSize)
		}
	}
}
