package table

import "math/bits"

// A control word has a tag byte for each slot of a group.
type control uint64

const (
	groupSize = 8

	tagEmpty     = 0x00 // ends a search
	tagTombstone = 0x01 // vacant, but entries may have overflowed past it
	tagFull      = 0x80 // with seven bits of hash

	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// matching may also include other full slots.
func (c control) matching(tag uint64) slotSet {
	x := uint64(c) ^ tag*lowBits
	return slotSet((x - lowBits) &^ x & highBits)
}

func (c control) hasEmpty() bool      { return c.matching(tagEmpty) != 0 }
func (c control) full() slotSet       { return slotSet(c & highBits) }
func (c control) vacant() slotSet     { return slotSet(^c & highBits) }
func (c control) tag(slot int) uint64 { return uint64(c) >> (slot & 7 * 8) & 0xff }

func (c control) with(slot int, tag uint64) uint64 {
	return uint64(c) ^ (c.tag(slot)^tag)<<(slot&7*8)
}

// A slotSet has the high bit of a byte for each chosen slot of a group.
type slotSet uint64

func (s slotSet) first(group int) int { return group + bits.TrailingZeros64(uint64(s))>>3 }
func (s slotSet) rest() slotSet       { return s & (s - 1) }
