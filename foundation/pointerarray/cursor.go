package pointerarray

import (
	"slices"
	"sync/atomic"

	"github.com/nibs/nibs/internal/hold"
)

// A shift records one change of indexes. Shifts form a chain from older to newer,
// and an array refers only to the blank one at its end. So it needs no list of
// its iterators: each keeps the part of the chain that it has yet to apply, and
// the GC frees the rest. A shift is filled in before the layout that follows it
// is published, and read only by those who have loaded that layout or a later one.
type shift struct {
	at, added int    // added is negative for a cut
	gaps      *[]int // if not nil, these indexes went instead; they ascend
	next      *shift
}

// record fills in the blank shift sh, and returns the new end of the chain.
func (sh *shift) record(how *shift) *shift {
	*sh = *how
	sh.next = new(shift)
	return sh.next
}

// moved returns where the boundary before index i is after sh. An insertion at i
// comes before the boundary.
func (sh *shift) moved(i int) int {
	switch {
	case sh.gaps != nil:
		gapsBefore, _ := slices.BinarySearch(*sh.gaps, i)
		return i - gapsBefore
	case i < sh.at:
		return i
	}
	return max(i+sh.added, sh.at)
}

// A span is the elements from index lo up to hi, wherever they move. It refers to
// no cell, so it keeps no deleted element alive.
type span struct {
	lo, hi  int
	pending *shift
	page    int // where the next element probably is
}

func (s *storage) whole() span {
	l := s.layout()
	return span{hi: l.len(), pending: l.next}
}

// in returns where sp is in l, which is no older than sp, or else an empty span.
// What is inserted at either edge stays outside.
func (sp span) in(l *layout) span {
	for ; sp.pending != l.next && sp.lo < sp.hi; sp.pending = sp.pending.next {
		sh := sp.pending
		if sp.lo = sh.moved(sp.lo); sh.at < sp.hi {
			sp.hi = sh.moved(sp.hi)
		}
	}
	return sp
}

// peek returns the cell at index i of a span, unless that has shifts pending, i
// is not in page p, or a writer gets in the way. Then the caller must aim again.
// Only a shift lowers the number of pages.
func (s *storage) peek(i, p int, pending *shift) (cell hold.Cell, ok bool) {
	l := s.current.Load()
	if l.next == pending {
		in := &l.pages[p]
		if i += l.origin - in.start; uint(i) < uint(len(in.slots)) {
			return atomic.LoadPointer(&in.slots[i]), s.current.Load() == l
		}
	}
	return nil, false
}

// aim returns sp as it is now, with the page of its next element.
func (s *storage) aim(sp span, dir direction) span {
	l := s.layout()
	if sp = sp.in(l); sp.lo < sp.hi {
		sp.page = l.pageOf(sp.next(dir))
	}
	return sp
}

func (sp span) next(dir direction) int {
	if dir == backward {
		return sp.hi - 1
	}
	return sp.lo
}

// nextRun returns sp as it is in the current layout, those of its slots that share
// a page with its next element, and the index of the first of them.
func (s *storage) nextRun(sp span, dir direction) (now span, l *layout, run []hold.Cell, first int) {
	l = s.layout()
	if now = sp.in(l); now.lo < now.hi {
		first = max(now.lo, l.startOf(l.pageOf(now.next(dir))))
		run = l.run(first, now.hi)
	}
	return now, l, run, first
}

// advanced returns sp without its next n elements.
func (sp span) advanced(dir direction, n int) span {
	if dir == backward {
		sp.hi -= n
	} else {
		sp.lo += n
	}
	return sp
}

type direction bool

const (
	forward  direction = false
	backward direction = true
)

// take removes the first or last element from sp, and returns its present index
// and its cell, pinned. The index is negative if sp is empty.
func (s *storage) take(sp *span, dir direction) (int, hold.Cell) {
	for sp.lo < sp.hi {
		i := sp.next(dir)
		cell, ok := s.peek(i, sp.page, sp.pending)
		if !ok || !s.pin(cell) {
			*sp = s.aim(*sp, dir)
			continue
		}
		*sp = sp.advanced(dir, 1)
		return i, cell
	}
	return -1, nil
}

// pin fails only for a cell that has left the array, so the caller looks again.
func (s *storage) pin(cell hold.Cell) bool { return cell == nil || s.kind.Pin(cell) }

// step takes an element from sp, and reports whether there was one and visit
// approved of it.
func (s *storage) step(sp *span, dir direction, visit func(int, hold.Cell) bool) bool {
	i, cell := s.take(sp, dir)
	if s.kind == hold.Owned {
		defer s.kind.Unpin(cell)
	}
	return i >= 0 && visit(i, cell)
}
