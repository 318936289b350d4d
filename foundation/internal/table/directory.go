package table

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A directory maps the top bits of a hash to a segment. A segment of less than
// the greatest depth fills a run of places. It never changes once published.
type directory struct {
	segments []*segment // a power of two
	shift    uint8      // leaves of a 32-bit prefix its index
}

func newDirectory(segments []*segment) *directory {
	return &directory{segments, uint8(32 - bits.TrailingZeros(uint(len(segments))))}
}

// noEntries serves every table until its first insert.
var noEntries = newDirectory([]*segment{newSegment(0, 0, 0, groupSize)})

// place returns the index for a prefix, or for the distance between two.
func (d *directory) place(prefix uint64) int { return int(prefix >> (d.shift & 63)) }

// segmentOf spares lookups a bounds check that can't fail.
func (d *directory) segmentOf(h hash) *segment {
	return *(**segment)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.segments)), uintptr(d.place(uint64(h>>32)))*wordSize))
}

func (d *directory) has(s *segment) bool { return d.segmentOf(s.firstHash()) == s }

// after returns the place that follows the run of the segment at place i.
func (d *directory) after(i int) int { return i + d.place(d.segments[i].span()) }

// all yields each segment once.
func (d *directory) all(yield func(*segment) bool) {
	for i := 0; i < len(d.segments); i = d.after(i) {
		if !yield(d.segments[i]) {
			return
		}
	}
}

// with returns a copy of d, no longer than it need be, in which the given
// segments of one depth have taken their places.
func (d *directory) with(fresh ...*segment) *directory {
	next := newDirectory(resampled(d.segments, max(len(d.segments), 1<<fresh[0].depth)))
	for _, s := range fresh {
		run := next.segments[next.place(uint64(s.prefix)):][:next.place(s.span())]
		for i := range run {
			run[i] = s
		}
	}
	needsAll := func(s *segment) bool { return 1<<s.depth == len(next.segments) }
	for !needsAll(fresh[0]) && !slices.ContainsFunc(next.segments, needsAll) {
		next = newDirectory(resampled(next.segments, len(next.segments)/2))
	}
	return next
}

func resampled(segments []*segment, n int) []*segment {
	if n == len(segments) {
		return slices.Clone(segments)
	}
	out := make([]*segment, n)
	for i := range out {
		out[i] = segments[uint64(i)*uint64(len(segments))/uint64(n)]
	}
	return out
}
