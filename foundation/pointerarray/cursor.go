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
	at, added, cut int
	gaps           []int // more indexes that went, ascending
	next           *shift
}

// record fills in the blank shift sh, and returns the new end of the chain.
func (sh *shift) record(how *shift) *shift {
	*sh = *how
	sh.next = new(shift)
	return sh.next
}

// closeUp returns where the boundary before index i is after sh's deletions.
func (sh *shift) closeUp(i int) int {
	gapsBefore, _ := slices.BinarySearch(sh.gaps, i)
	return i - gapsBefore - min(max(i-sh.at, 0), sh.cut)
}

// A span is the elements from index lo up to hi, wherever they move. It refers to
// no cell, so it keeps no deleted element alive.
type span struct {
	lo, hi  int
	pending *shift
}

func (s *storage) whole() span {
	l := s.layout()
	return span{0, l.len(), l.next}
}

// in returns where sp is in l, which is no older than sp, or else an empty span.
// What is inserted at either edge stays outside.
func (sp span) in(l *layout) span {
	for ; sp.pending != l.next && sp.lo < sp.hi; sp.pending = sp.pending.next {
		sh := sp.pending
		if sh.at <= sp.lo {
			sp.lo += sh.added
		}
		if sh.at < sp.hi {
			sp.hi += sh.added
		}
		sp.lo, sp.hi = sh.closeUp(sp.lo), sh.closeUp(sp.hi)
	}
	return sp
}

// peek returns the cell at index i of a span, unless that has shifts pending or
// a writer gets in the way.
func (s *storage) peek(i int, pending *shift) (cell hold.Cell, ok bool) {
	l := s.current.Load()
	if l.next != pending {
		return nil, false
	}
	return atomic.LoadPointer(&l.slots[i]), s.current.Load() == l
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
		i := sp.lo
		if dir == backward {
			i = sp.hi - 1
		}
		cell, ok := s.peek(i, sp.pending)
		if !ok || !s.pin(cell) {
			*sp = sp.in(s.layout())
			continue
		}
		if dir == backward {
			sp.hi--
		} else {
			sp.lo++
		}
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
