package table

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// A hash gives its top bits to the directory, the low bits of its upper half to
// the choice of a group, and its lowest to the tag.
type hash uint64

func (h hash) tag() uint64 { return uint64(uint8(h)) | tagFull }
func (h hash) mark() mark  { return mark(h>>32) &^ ageMask }

// A mark is the top 30 bits of an entry's hash, which place it in any segment
// without its key, and below them its sweep.Age.
type mark uint32

const ageMask = 3

func (m mark) hash() hash              { return hash(m&^ageMask) << 32 }
func (m mark) age() sweep.Age          { return sweep.Age(m & ageMask) }
func (m mark) aged(age sweep.Age) mark { return m&^ageMask | mark(age) }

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

// A layout says what a slot consists of.
type layout uint8

const (
	oneCell     layout = iota
	twoCells           // the key's, then the value's
	cellAndWord        // the word is the key or the value, and has no pointer in it
)

const wordSize = unsafe.Sizeof(uintptr(0))

// cells are what a slot holds. Where it has one cell, that stands for both.
type cells struct {
	key, value hold.Cell
	word       uintptr
}

// A segment holds the entries whose hashes begin with its prefix. What readers
// need comes first, on a cache line apart from the lock.
type segment struct {
	controls  []uint64       // one per group, a power of two
	slots     unsafe.Pointer // laid out by layout
	stride    uintptr        // bytes per slot
	lastGroup int
	removals  uint32 // atomic
	prefix    uint32
	depth     uint8 // how many bits of prefix count
	layout    layout
	replacing atomic.Bool // between a check that a counted entry lives and its replacement

	mu sync.Mutex
	// marks has a mark for each full slot. In a retired segment it has instead
	// the slot's new index, doubled, plus the index of its heir.
	marks   []mark
	heirs   *[2]*segment
	live    int32 // full slots
	young   int32 // full slots that are not sweep.Old
	room    int32 // empty slots that may yet be filled
	inserts uint32
}

func newSegment(prefix uint32, depth uint8, layout layout, size int) *segment {
	s := &segment{
		controls:  make([]uint64, size/groupSize),
		marks:     make([]mark, size),
		lastGroup: size - groupSize,
		prefix:    prefix,
		depth:     depth,
		layout:    layout,
		room:      int32(size - size/8),
	}
	switch layout {
	case oneCell:
		s.slots, s.stride = makeSlots[hold.Cell](size)
	case twoCells:
		s.slots, s.stride = makeSlots[[2]hold.Cell](size)
	case cellAndWord:
		s.slots, s.stride = makeSlots[wordSlot](size)
	}
	return s
}

type wordSlot struct {
	_ hold.Cell
	_ uintptr
}

func makeSlots[Slot any](n int) (first unsafe.Pointer, stride uintptr) {
	slots := make([]Slot, n)
	return unsafe.Pointer(&slots[0]), unsafe.Sizeof(slots[0])
}

func (s *segment) size() int { return len(s.controls) * groupSize }

// span is how much of the space of 32-bit prefixes s covers.
func (s *segment) span() uint64 { return prefixes >> s.depth }

const prefixes = 1 << 32

// A group goes by the index of its first slot. A search visits home(h), then
// next(group, 1), next(group, 2) and so on, which reaches every group.
func (s *segment) home(h hash) int          { return int(h>>32) & s.lastGroup }
func (s *segment) next(group, step int) int { return (group + step*groupSize) & s.lastGroup }

func groupOf(slot int) int { return slot &^ (groupSize - 1) }

// Groups and slots are reached without bounds checks: their indexes come only
// from home, next and control words.

func (s *segment) control(group int) control {
	return control(atomic.LoadUint64((*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.controls)), group))))
}

func (s *segment) keyOf(slot int) *hold.Cell {
	return (*hold.Cell)(unsafe.Add(s.slots, uintptr(slot)*s.stride))
}

func cellAfter(key *hold.Cell) *hold.Cell {
	return (*hold.Cell)(unsafe.Add(unsafe.Pointer(key), wordSize))
}
func wordAfter(key *hold.Cell) *uintptr { return (*uintptr)(unsafe.Add(unsafe.Pointer(key), wordSize)) }

// load reads a slot. Without the lock, the cells belong together only if
// removals has not changed meanwhile.
func (s *segment) load(slot int) (c cells) {
	key := s.keyOf(slot)
	c.key = atomic.LoadPointer(key)
	if s.layout == twoCells {
		c.value = atomic.LoadPointer(cellAfter(key))
		return c
	}
	if c.value = c.key; s.layout == cellAndWord {
		c.word = atomic.LoadUintptr(wordAfter(key))
	}
	return c
}

// store writes a slot that holds old. The value cell goes last.
func (s *segment) store(slot int, old, c cells) {
	key := s.keyOf(slot)
	if s.layout == cellAndWord {
		atomic.StoreUintptr(wordAfter(key), c.word)
	}
	if c.key != old.key {
		atomic.StorePointer(key, c.key)
	}
	if s.layout == twoCells {
		atomic.StorePointer(cellAfter(key), c.value)
	}
}

func (c cells) present() bool { return c.key != nil && c.value != nil }

// full yields the full slots.
func (s *segment) full(yield func(slot int) bool) {
	for group := 0; group <= s.lastGroup; group += groupSize {
		for set := s.control(group).full(); set != 0; set = set.rest() {
			if !yield(set.first(group)) {
				return
			}
		}
	}
}

// vacancy returns the first slot that an entry with hash h can take.
func (s *segment) vacancy(h hash) int {
	for group, step := s.home(h), 1; ; group, step = s.next(group, step), step+1 {
		if set := s.control(group).vacant(); set != 0 {
			return set.first(group)
		}
	}
}

// claim does the bookkeeping for a vacant slot that is about to be filled, and
// returns its group's next control word.
func (s *segment) claim(slot int, tag uint64, m mark) uint64 {
	c := s.control(groupOf(slot))
	if c.tag(slot) == tagEmpty {
		s.room--
	}
	s.live++
	s.inserts++
	s.marks[slot] = m
	if m.age() != sweep.Old {
		s.young++
	}
	return c.with(slot, tag)
}

// fill puts an entry in a vacant slot.
func (s *segment) fill(slot int, h hash, age sweep.Age, c cells) {
	atomic.StoreUint64(&s.controls[slot/groupSize], s.claim(slot, h.tag(), h.mark().aged(age)))
	s.store(slot, cells{}, c)
}

// vacate empties a full slot, the value cell first.
func (s *segment) vacate(slot int) {
	key := s.keyOf(slot)
	if s.layout == twoCells {
		atomic.StorePointer(cellAfter(key), nil)
	}
	atomic.StorePointer(key, nil)
	if s.layout != oneCell {
		atomic.AddUint32(&s.removals, 1)
	}
	c, tag := s.control(groupOf(slot)), uint64(tagTombstone)
	if c.hasEmpty() { // so no search has ever gone past this group
		tag = tagEmpty
		s.room++
	}
	atomic.StoreUint64(&s.controls[slot/groupSize], c.with(slot, tag))
	s.setAge(slot, sweep.Old)
	s.live--
}

func (s *segment) setAge(slot int, age sweep.Age) {
	if s.young == 0 && age == sweep.Old {
		return // spares the cache miss on marks
	}
	m := &s.marks[slot]
	if m.age() != sweep.Old {
		s.young--
	}
	if age != sweep.Old {
		s.young++
	}
	*m = m.aged(age)
}

// moveTo copies the entries of s into heirs, which are not yet published: to
// the second those whose marks have a bit of splitBit.
func (s *segment) moveTo(heirs *[2]*segment, splitBit mark) {
	for slot := range s.full {
		m := s.marks[slot]
		which := int(min(m&splitBit, 1))
		heir := heirs[which]
		to := heir.vacancy(m.hash())
		heir.controls[to/groupSize] = heir.claim(to, s.control(groupOf(slot)).tag(slot), m)
		source, target := s.keyOf(slot), heir.keyOf(to)
		*target = *source
		switch s.layout {
		case twoCells:
			*cellAfter(target) = *cellAfter(source)
		case cellAndWord:
			*wordAfter(target) = *wordAfter(source)
		}
		s.marks[slot] = mark(to<<1 | which)
	}
	s.heirs = heirs
}

// forward returns where the entry in a slot of a retired segment went. The
// segment is nil if the entry went nowhere.
func (s *segment) forward(slot int) (*segment, int) {
	if s.heirs == nil || *s.keyOf(slot) == nil {
		return nil, 0
	}
	return s.heirs[s.marks[slot]&1], int(s.marks[slot] >> 1)
}
