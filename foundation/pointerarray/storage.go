package pointerarray

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/hold"
)

// storage is an array of cells, in which a nil cell is a nil or padding.
//
// Writers hold mu. They overwrite and append in place, and publish a new layout
// for any other change. Cells never move within their memory: a new layout has
// either a copy or, after a cut at one end, a narrower window on the same memory.
// The slots outside that window are wiped only after it is published. So a
// reader takes no lock: it loads the layout and then a cell, and the cell is
// right if the layout is still current.
type storage struct {
	current    atomic.Pointer[layout] // nil until the first write
	kind       hold.Kind
	compacting bool
	mu         sync.Mutex
	sweepAt    int            // the next index for the sweeper, which alone uses it
	record     *census.Record // nil if the array is not listed
}

// A layout assigns indexes to slots.
type layout struct {
	slots     []hold.Cell // nil from length on
	length    atomic.Int64
	allocated int    // slots in the memory, counting those cut off in front
	next      *shift // blank until indexes change
}

const minSlots = 4

var unwritten layout

func (s *storage) layout() *layout {
	if l := s.current.Load(); l != nil {
		return l
	}
	return &unwritten
}

// Len returns the number of slots.
func (s *storage) Len() int { return s.layout().len() }

func (l *layout) len() int { return int(l.length.Load()) }

// cells is for writers, who may read slots plainly.
func (l *layout) cells() []hold.Cell { return l.slots[:l.len()] }

func (l *layout) load(i int) hold.Cell { return atomic.LoadPointer(&l.slots[i]) }

// read returns the cell at i, and the length at that moment. The cell is nil if
// i is out of range.
func (s *storage) read(i int) (cell hold.Cell, length int) {
	for {
		l := s.layout()
		if length = l.len(); uint(i) >= uint(length) {
			return nil, length
		}
		if cell = l.load(i); s.current.Load() == l {
			return cell, length
		}
	}
}

// The methods below are for writers, who hold mu.

// publish makes a layout of slots current. If indexes change, how says how.
func (s *storage) publish(slots []hold.Cell, allocated int, how *shift) *layout {
	l := &layout{slots: slots[:cap(slots)], allocated: allocated, next: s.layout().next}
	l.length.Store(int64(len(slots)))
	switch {
	case l.next == nil:
		l.next = new(shift)
	case how != nil:
		l.next = l.next.record(how)
	}
	s.current.Store(l)
	return l
}

// rebuild publishes a copy of parts, with room for spare more cells.
func (s *storage) rebuild(spare int, how *shift, parts ...[]hold.Cell) *layout {
	for _, part := range parts {
		spare += len(part)
	}
	slots := make([]hold.Cell, 0, spare)
	for _, part := range parts {
		slots = append(slots, part...)
	}
	return s.publish(slots, cap(slots), how)
}

func (s *storage) append(cell hold.Cell) {
	l := s.layout()
	if l.len() == len(l.slots) {
		l = s.grow()
	}
	n := l.len()
	atomic.StorePointer(&l.slots[n], cell)
	l.length.Store(int64(n + 1))
}

func (s *storage) grow() *layout {
	if s.compacting {
		s.purge()
	}
	cells := s.layout().cells()
	return s.rebuild(max(len(cells), minSlots), nil, cells)
}

func (s *storage) pad(length int) {
	l := s.layout()
	if n := l.len(); length > len(l.slots) {
		l = s.rebuild(max(length-n, n), nil, l.cells())
	}
	l.length.Store(int64(length))
}

func (s *storage) insert(i int, cell hold.Cell) {
	if cells := s.layout().cells(); i < len(cells) {
		s.rebuild(minSlots, &shift{at: i, added: 1}, cells[:i], []hold.Cell{cell}, cells[i:])
	} else {
		s.append(cell)
	}
}

// cut deletes the cells from i up to j, and returns them if they are owned.
func (s *storage) cut(i, j int) (owned []hold.Cell) {
	l := s.layout()
	cells, how := l.cells(), &shift{at: i, cut: j - i}
	if s.kind == hold.Owned {
		owned = slices.Clone(cells[i:j])
	}
	left := len(cells) - how.cut
	switch sparse := left < l.allocated/4 && l.allocated > 4*minSlots; {
	case sparse, i > 0 && j < len(cells):
		s.rebuild(min(left, minSlots), how, cells[:i], cells[j:])
		return owned
	case j == len(cells):
		s.publish(cells[:i], l.allocated, how)
	default:
		s.publish(cells[j:], l.allocated, how)
	}
	for k := i; k < j; k++ {
		atomic.StorePointer(&cells[k], nil)
	}
	return owned
}

// drop deletes the cells at the ascending indexes in gaps, which it keeps.
func (s *storage) drop(gaps []int) {
	if len(gaps) == 0 {
		return
	}
	cells := s.layout().cells()
	slots := make([]hold.Cell, 0, len(cells)-len(gaps))
	from := 0
	for _, gap := range gaps {
		slots = append(slots, cells[from:gap]...)
		from = gap + 1
	}
	s.publish(append(slots, cells[from:]...), cap(slots), &shift{gaps: gaps})
}
