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
// either copies of the pages that changed or, after a cut at one end, a narrower
// window on the same pages. The slots outside that window are wiped only after it
// is published. So a reader takes no lock: it loads the layout and then a cell,
// and the cell is right if the layout is still current.
type storage struct {
	current    atomic.Pointer[layout] // nil until the first write
	kind       hold.Kind
	compacting bool
	mu         sync.Mutex
	sweepAt    int            // the next index for the sweeper, which alone uses it
	record     *census.Record // nil if the array is not listed
}

const (
	minSlots = 4
	fewGaps  = 32           // are listed on the stack
	minPage  = pageSize / 4 // a page in the middle that has less joins the next
)

var unwritten layout

func (s *storage) layout() *layout {
	if l := s.current.Load(); l != nil {
		return l
	}
	return &unwritten
}

// Len returns the number of slots.
func (s *storage) Len() int { return s.layout().len() }

// read returns the cell at i, and panics if that is out of range.
func (s *storage) read(i int) hold.Cell {
	for {
		l := s.layout()
		if n := l.len(); uint(i) >= uint(n) {
			panic(outOfRange(i, n))
		}
		if cell := atomic.LoadPointer(l.slot(i)); s.current.Load() == l {
			return cell
		}
	}
}

// The methods below are for writers, who hold mu.

// publish makes l current, with that length. If indexes change, how says how.
func (s *storage) publish(l *layout, length int, how *shift) *layout {
	if n := len(l.pages); n > 0 {
		l.capacity = l.pages[n-1].start + len(l.pages[n-1].slots) - l.origin
	}
	l.length = uintptr(length)
	switch l.next = s.layout().next; {
	case l.next == nil:
		l.next = new(shift)
	case how != nil:
		l.next = l.next.record(how)
	}
	s.current.Store(l)
	return l
}

// splice replaces the cells from i up to j with copies of those in with. If that
// touches the last page, it leaves room for up to spare more.
func (s *storage) splice(i, j int, with []hold.Cell, spare int, how *shift) *layout {
	l := s.layout()
	first, end := 0, 0 // of the pages that go
	if len(l.pages) > 0 {
		first, end = l.pageOf(i), l.pageOf(max(i, j-1))+1
	}
	change := len(with) - (j - i)
	size := l.startOf(end) - l.startOf(first) + change
	if end < len(l.pages) && (0 < size && size < minPage || l.startOf(end) == l.len()) {
		end++
		size = l.startOf(end) - l.startOf(first) + change
	}
	if end == len(l.pages) && (size > 0 || change == 0) {
		size += min(spare, max(pageSize-size, 0))
	}
	cells := l.appendCells(make([]hold.Cell, 0, size), l.startOf(first), i)
	cells = l.appendCells(append(cells, with...), j, l.startOf(end))

	pages := make([]page, 0, len(l.pages)-(end-first)+size/pageSize+1)
	pages = append(appendPages(append(pages, l.pages[:first]...), cells), l.pages[end:]...)
	if first > 0 {
		pages[0].slots = pages[0].slots[l.origin:]
	}
	for p, start := 0, 0; p < len(pages); p++ {
		pages[p].start = start
		start += len(pages[p].slots)
	}
	return s.publish(&layout{pages: pages, rewound: l.rewound && end < len(l.pages)}, l.len()+change, how)
}

// copyFrom fills new storage with the cells of l.
func (s *storage) copyFrom(l *layout) {
	pages := slices.Clone(l.pages)
	for p := range pages {
		pages[p].slots = append(make([]hold.Cell, 0, len(pages[p].slots)), pages[p].slots...)
	}
	s.publish(&layout{pages: pages, origin: l.origin}, l.len(), nil)
}

func (s *storage) append(cell hold.Cell) {
	l := s.layout()
	if l.len() == l.capacity {
		l = s.grow()
	}
	n, last := l.len(), &l.pages[len(l.pages)-1]
	if slot := &last.slots[n+l.origin-last.start]; l.rewound {
		atomic.StorePointer(slot, cell)
	} else {
		*slot = cell
	}
	l.setLen(n + 1)
}

func (s *storage) grow() *layout {
	if n := s.Len(); s.compacting {
		s.purge(max(n-pageSize, 0), n) // the sweeper sees to the rest
	}
	return s.reserve(s.Len() + 1)
}

// reserve makes room for a length, to which the caller at once fills the array.
func (s *storage) reserve(length int) *layout {
	l := s.layout()
	n := l.len()
	if length > l.capacity && n-l.startOf(max(len(l.pages)-1, 0)) < pageSize-minPage {
		l = s.splice(n, n, nil, max(length-n, n, minSlots), nil)
	}
	if length <= l.capacity {
		return l
	}
	pages := l.pages // no layout has a longer list in the same memory
	for capacity := l.capacity; capacity < length; capacity += pageSize {
		pages = append(pages, page{capacity + l.origin, make([]hold.Cell, pageSize)})
	}
	return s.publish(&layout{pages: pages, origin: l.origin}, n, nil)
}

func (s *storage) pad(length int) { s.reserve(length).setLen(length) }

func (s *storage) insert(i int, cell hold.Cell) {
	if i < s.Len() {
		s.splice(i, i, []hold.Cell{cell}, minSlots, &shift{at: i, added: 1})
	} else {
		s.append(cell)
	}
}

// owned returns the cells from i up to j if they are owned.
func (s *storage) owned(i, j int) []hold.Cell {
	if s.kind != hold.Owned {
		return nil
	}
	return s.layout().appendCells(nil, i, j)
}

// cut deletes the cells from i up to j, and returns them if they are owned.
func (s *storage) cut(i, j int) (owned []hold.Cell) {
	l, how := s.layout(), &shift{at: i, added: i - j}
	owned = s.owned(i, j)
	left, firstPage := l.len()+how.added, len(l.pages[0].slots)
	switch sparse := left < firstPage/4 && firstPage > 4*minSlots; {
	case !sparse && j == l.len() && i >= l.startOf(len(l.pages)-1):
		s.publish(&layout{pages: l.pages, origin: l.origin, rewound: true}, left, how)
	case !sparse && i == 0 && l.origin+j < firstPage:
		s.publish(&layout{pages: l.pages, origin: l.origin + j, rewound: l.rewound}, left, how)
	default:
		s.splice(i, j, nil, minSlots, how)
		return owned
	}
	for k := i; k < j; k++ {
		if slot := l.slot(k); *slot != nil {
			atomic.StorePointer(slot, nil)
		}
	}
	return owned
}

// appendGaps appends the indexes from i up to j of nil cells and dead ones.
func (s *storage) appendGaps(gaps []int, i, j int, dead func(hold.Cell) bool) []int {
	for l, weak := s.layout(), s.kind.IsWeak(); i < j; {
		run := l.run(i, j)
		for k, cell := range run {
			if cell == nil || weak && dead(cell) {
				gaps = append(gaps, i+k)
			}
		}
		i += len(run)
	}
	return gaps
}

// drop deletes the cells at the indexes in gaps, which ascend.
func (s *storage) drop(gaps []int) {
	if len(gaps) == 0 {
		return
	}
	l, i, j := s.layout(), gaps[0], gaps[len(gaps)-1]+1
	kept := make([]hold.Cell, 0, j-i-len(gaps))
	for k := 1; k < len(gaps); k++ {
		kept = l.appendCells(kept, gaps[k-1]+1, gaps[k])
	}
	s.splice(i, j, kept, 0, &shift{gaps: new(slices.Clone(gaps))})
}
