package pointerarray

import (
	"iter"
	"sort"
	"sync/atomic"

	"github.com/nibs/nibs/internal/hold"
)

// A layout assigns indexes to slots. They lie in pages, so that no change has to
// copy more than a few of those, and the list of them. Only the last page has
// unused slots, and only it may have no others.
type layout struct {
	pages    []page
	origin   int // slots cut off the front of the first page
	capacity int
	length   uintptr // atomic once the layout is published
	next     *shift  // blank until indexes change
	rewound  bool    // readers of earlier layouts may still load its unused slots
}

type page struct {
	start int // the slots in earlier pages
	slots []hold.Cell
}

// pageSize leaves room for the allocator's header within 1,024 words.
const pageSize = 1022

func (l *layout) len() int     { return int(atomic.LoadUintptr(&l.length)) }
func (l *layout) setLen(n int) { atomic.StoreUintptr(&l.length, uintptr(n)) }

// startOf returns the first index in page p, or the length if there is no such page.
func (l *layout) startOf(p int) int {
	if p >= len(l.pages) {
		return l.len()
	}
	return max(l.pages[p].start-l.origin, 0)
}

// pageOf returns the page of index i, or the last if i is beyond that. No page
// exceeds pageSize, and all are that size until something changes in the middle.
func (l *layout) pageOf(i int) int {
	i += l.origin
	first := min(i/pageSize, len(l.pages)-1)
	if p := &l.pages[first]; i < p.start+len(p.slots) {
		return first
	}
	return first + sort.Search(len(l.pages)-first-1, func(k int) bool { return l.pages[first+k+1].start > i })
}

func (l *layout) slot(i int) *hold.Cell {
	p := &l.pages[0]
	if i+l.origin >= len(p.slots) {
		p = &l.pages[l.pageOf(i)]
	}
	return &p.slots[i+l.origin-p.start]
}

// run returns the slots from index lo up to hi or the end of its page. Only
// writers may read them plainly.
func (l *layout) run(lo, hi int) []hold.Cell {
	p := &l.pages[l.pageOf(lo)]
	run := p.slots[lo+l.origin-p.start:]
	return run[:min(len(run), hi-lo)]
}

// cells iterates over those from index lo up to hi.
func (l *layout) cells(lo, hi int) iter.Seq2[int, hold.Cell] {
	return func(yield func(int, hold.Cell) bool) {
		for lo < hi {
			run := l.run(lo, hi)
			for k := range run {
				if !yield(lo+k, atomic.LoadPointer(&run[k])) {
					return
				}
			}
			lo += len(run)
		}
	}
}

// appendCells appends, for a writer, the cells from index lo up to hi.
func (l *layout) appendCells(to []hold.Cell, lo, hi int) []hold.Cell {
	for lo < hi {
		run := l.run(lo, hi)
		to, lo = append(to, run...), lo+len(run)
	}
	return to
}

// appendPages appends cells, and their spare capacity, as pages. Each has memory
// of its own, so that it keeps no other's old cells alive.
func appendPages(pages []page, cells []hold.Cell) []page {
	if 0 < cap(cells) && cap(cells) <= pageSize {
		return append(pages, page{slots: cells[:cap(cells)]})
	}
	for len(cells) > 0 {
		n := min(len(cells), pageSize)
		if rest := len(cells) - n; 0 < rest && rest < minPage {
			n = len(cells) / 2
		}
		slots := make([]hold.Cell, n)
		cells = cells[copy(slots, cells):]
		pages = append(pages, page{slots: slots})
	}
	return pages
}
