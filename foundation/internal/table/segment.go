package table

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// A hash is spent from the top: the directory index, the group index ending at
// bit 34, and the tag from bit 26.
type hash uint64

func (h hash) tag() uint64 { return uint64(h)>>26&0x7f | tagFull }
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

func (s slotSet) first(group int) int { return group*groupSize + bits.TrailingZeros64(uint64(s))>>3 }
func (s slotSet) rest() slotSet       { return s & (s - 1) }

// cells are what a slot holds. In a narrow segment the two are one.
type cells struct {
	key, value hold.Cell
}

// A segment holds the entries whose hashes begin with its prefix. What readers
// need comes first, on a cache line apart from the lock.
type segment struct {
	controls []uint64    // one per group, a power of two
	slots    []hold.Cell // 1<<wide per slot
	removals atomic.Uint32
	prefix   uint32
	depth    uint8 // how many bits of prefix count
	wide     uint8
	_        [6]byte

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

func newSegment(prefix uint32, depth, wide uint8, size int) *segment {
	return &segment{
		controls: make([]uint64, size/groupSize),
		slots:    make([]hold.Cell, size<<wide),
		marks:    make([]mark, size),
		prefix:   prefix,
		depth:    depth,
		wide:     wide,
		room:     int32(size - size/8),
	}
}

func (s *segment) size() int { return len(s.controls) * groupSize }

// span is how much of the space of 32-bit prefixes s covers.
func (s *segment) span() uint64 { return prefixes >> s.depth }

const prefixes = 1 << 32

// A search visits home(h), then next(group, 1), next(group, 2) and so on,
// which reaches every group.
func (s *segment) home(h hash) int          { return int(h>>34) & (len(s.controls) - 1) }
func (s *segment) next(group, step int) int { return (group + step) & (len(s.controls) - 1) }

func (s *segment) control(group int) control {
	return control(atomic.LoadUint64(&s.controls[group]))
}

func (s *segment) keyOf(slot int) *hold.Cell   { return &s.slots[slot<<(s.wide&1)] }
func (s *segment) valueOf(slot int) *hold.Cell { return &s.slots[slot<<(s.wide&1)+int(s.wide)] }

// load reads a slot. Without the lock, the cells belong together only if
// removals has not changed meanwhile.
func (s *segment) load(slot int) cells {
	return cells{atomic.LoadPointer(s.keyOf(slot)), atomic.LoadPointer(s.valueOf(slot))}
}

func (c cells) present() bool { return c.key != nil && c.value != nil }

// full yields the full slots.
func (s *segment) full(yield func(slot int) bool) {
	for group := range s.controls {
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
	c := s.control(slot / groupSize)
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

// fill puts an entry in a vacant slot, the value cell last.
func (s *segment) fill(slot int, h hash, age sweep.Age, c cells) {
	atomic.StoreUint64(&s.controls[slot/groupSize], s.claim(slot, h.tag(), h.mark().aged(age)))
	atomic.StorePointer(s.keyOf(slot), c.key)
	if s.wide != 0 {
		atomic.StorePointer(s.valueOf(slot), c.value)
	}
}

// vacate empties a full slot, the value cell first.
func (s *segment) vacate(slot int) {
	atomic.StorePointer(s.valueOf(slot), nil)
	if s.wide != 0 {
		atomic.StorePointer(s.keyOf(slot), nil)
		s.removals.Add(1)
	}
	c, tag := s.control(slot/groupSize), uint64(tagTombstone)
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
		m, which := s.marks[slot], 0
		if m&splitBit != 0 {
			which = 1
		}
		heir := heirs[which]
		to := heir.vacancy(m.hash())
		heir.controls[to/groupSize] = heir.claim(to, s.control(slot/groupSize).tag(slot), m)
		*heir.keyOf(to) = *s.keyOf(slot)
		if s.wide != 0 {
			*heir.valueOf(to) = *s.valueOf(slot)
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
