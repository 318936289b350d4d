package table

import (
	"iter"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/sweep"
)

// A segment holds the entries whose hashes begin with its prefix. What readers
// need comes first, on a cache line apart from the lock.
type segment struct {
	controls  []uint64       // one per group, a power of two
	slots     unsafe.Pointer // laid out by layout
	stride    uintptr        // bytes per slot
	lastGroup int
	removals  uintptr // atomic
	steps     uint32  // atomic; odd during a replace that takes more than one
	depth     uint8   // how many bits of prefix count
	layout    layout

	prefix uint32
	mu     sync.Mutex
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
	s.slots, s.stride = layout.makeSlots(size)
	return s
}

func (s *segment) size() int { return len(s.controls) * groupSize }

// span is how much of the space of 32-bit prefixes s covers.
func (s *segment) span() uint64 { return prefixes >> s.depth }

// end is the first prefix after those of s.
func (s *segment) end() uint64 { return uint64(s.prefix) + s.span() }

// firstHash is a hash that leads to s, for as long as s is current.
func (s *segment) firstHash() hash { return hash(s.prefix) << 32 }

const prefixes = 1 << 32

// A group goes by the index of its first slot. A search visits home(h), then
// next(group, 1), next(group, 2) and so on, which reaches every group.
func (s *segment) home(h hash) int          { return int(h>>32) & s.lastGroup }
func (s *segment) next(group, step int) int { return (group + step*groupSize) & s.lastGroup }

func groupOf(index int) int { return index &^ (groupSize - 1) }

// Groups and slots are reached without bounds checks: their indexes come only
// from home, next and control words.

func (s *segment) control(group int) control {
	return control(atomic.LoadUint64((*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.controls)), group))))
}

func (s *segment) slot(index int) slot { return slot{unsafe.Add(s.slots, uintptr(index)*s.stride)} }

// firstOf is s.slot(set.first(group)), with less to do once set is known.
func (s *segment) firstOf(set slotSet, group int, stride uintptr) slot {
	return slot{unsafe.Add(unsafe.Add(s.slots, uintptr(group)*stride), uintptr(set.first(0))*stride)}
}

func (s *segment) tag(index int) uint64 { return s.control(groupOf(index)).tag(index) }

func (s *segment) setTag(index int, tag uint64) {
	atomic.StoreUint64(&s.controls[index>>3], s.control(groupOf(index)).with(index, tag))
}

func (s *segment) removalCount() uintptr { return atomic.LoadUintptr(&s.removals) }
func (s *segment) stepCount() uint32     { return atomic.LoadUint32(&s.steps) }

// load reads any slot. The cells of a vacant one are not present.
func (s *segment) load(index int) cells {
	if s.tag(index) < tagFull {
		return cells{}
	}
	return s.slot(index).load(s.layout)
}

// candidates yields the full slots whose tags may be that of h. It is inlined,
// together with the loop's body.
func (s *segment) candidates(h hash) iter.Seq[int] {
	return func(yield func(index int) bool) {
		for group, step := s.home(h), 1; ; group, step = s.next(group, step), step+1 {
			control := s.control(group)
			for set := control.matching(h.tag()); set != 0; set = set.rest() {
				if !yield(set.first(group)) {
					return
				}
			}
			if control.hasEmpty() {
				return
			}
		}
	}
}

// full yields the full slots.
func (s *segment) full() iter.Seq[int] {
	return func(yield func(index int) bool) {
		for group := 0; group <= s.lastGroup; group += groupSize {
			for set := s.control(group).full(); set != 0; set = set.rest() {
				if !yield(set.first(group)) {
					return
				}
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

// admit does the bookkeeping for a slot that is about to be filled.
func (s *segment) admit(index int, m mark) {
	s.live++
	s.inserts++
	s.marks[index] = m
	if m.age() != sweep.Old {
		s.young++
	}
}

// fill puts an entry in a vacant slot.
func (s *segment) fill(index int, h hash, age sweep.Age, c cells) {
	if s.tag(index) == tagEmpty {
		s.room--
	}
	s.admit(index, h.mark().aged(age))
	if at := s.slot(index); s.removals == 0 {
		at.initialize(s.layout, c)
	} else { // a reader may still be looking for its last entry
		at.change(s.layout, at.load(s.layout), c)
	}
	s.setTag(index, h.tag())
}

// vacate empties a full slot, which holds c.
func (s *segment) vacate(index int, c cells) {
	if s.control(groupOf(index)).hasEmpty() { // so no search has ever gone past this group
		s.setTag(index, tagEmpty)
		s.room++
	} else {
		s.setTag(index, tagTombstone)
	}
	s.slot(index).change(s.layout, c, cells{keyWord: c.keyWord, valueWord: c.valueWord})
	atomic.AddUintptr(&s.removals, 1)
	s.setAge(index, sweep.Old)
	s.live--
}

func (s *segment) setAge(index int, age sweep.Age) {
	if s.young == 0 && age == sweep.Old {
		return // spares the cache miss on marks
	}
	m := &s.marks[index]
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
	for from := range s.full() {
		m := s.marks[from]
		which := int(min(m&splitBit, 1))
		heir := heirs[which]
		to := heir.vacancy(m.hash())
		heir.controls[to>>3] |= s.tag(from) << (to & 7 * 8)
		heir.room--
		heir.admit(to, m)
		heir.slot(to).initialize(s.layout, s.slot(from).load(s.layout))
		s.marks[from] = mark(to<<1 | which)
	}
	s.heirs = heirs
}

// forward returns where the entry in a slot of a retired segment went. The
// segment is nil if the entry went nowhere.
func (s *segment) forward(index int) (*segment, int) {
	if s.heirs == nil || s.tag(index) < tagFull {
		return nil, 0
	}
	return s.heirs[s.marks[index]&1], int(s.marks[index] >> 1)
}
