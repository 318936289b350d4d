package table

import "math/bits"

// maxDepth leaves bits of a mark for the group index.
const maxDepth = 16

// maxSize is the most slots that a segment of some depth has before it splits.
// It grows with the directory, so that copying that on each resize costs less
// than copying the segment.
func maxSize(depth uint8) int { return max(128, 4<<depth) }

// sizeFor returns the size at which so many entries fill at most two thirds.
func sizeFor[N int | int32](entries N) int {
	return max(groupSize, 1<<bits.Len(uint(max(entries+entries/2, 1)-1)))
}

// sparse reports whether the locked segment should shrink or merge.
func (s *segment) sparse() bool {
	return int(s.live) <= s.size()/8 && (s.size() > groupSize || s.depth > 0)
}

// start gives the table storage of its own, for so many entries.
func (s *storage) start(capacity int) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	if s.dir.Load() != noEntries {
		return
	}
	s.owner.enroll()
	var depth uint8
	for depth < maxDepth && sizeFor(capacity>>depth) > maxSize(depth) {
		depth++
	}
	dir := newDirectory(make([]*segment, 1<<depth))
	for i := range dir.segments {
		dir.segments[i] = newSegment(uint32(i)<<(32-depth), depth, s.layout, sizeFor(capacity>>depth))
	}
	s.setDirectory(dir)
}

// restart retires every segment at once, without looking at its entries.
func (s *storage) restart() {
	for prefix := uint64(0); prefix < prefixes; {
		seg := s.lock(hash(prefix << 32))
		defer seg.mu.Unlock()
		defer s.count.add(hash(prefix<<32), -int(seg.live))
		prefix = seg.end()
	}
	s.publish(newSegment(0, 0, s.layout, groupSize))
}

// publish makes fresh segments current. The caller has locked those that they
// retire.
func (s *storage) publish(fresh ...*segment) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.setDirectory(s.dir.Load().with(fresh...))
}

func (s *storage) setDirectory(dir *directory) {
	if len(dir.segments) > 2 {
		s.count.spread()
	}
	if s.ephemeron != nil {
		s.ephemeron.dir.Store(dir)
	}
	s.dir.Store(dir)
}

// grow retires a locked segment that has no room. Dead entries and tombstones
// go first, so its heirs may be no larger.
func (s *storage) grow(seg *segment) {
	s.purge(seg)
	if sizeFor(seg.live+1) <= maxSize(seg.depth) || !s.split(seg) {
		s.resize(seg, sizeFor(seg.live+1))
	}
}

func (s *storage) resize(seg *segment, size int) {
	heir := newSegment(seg.prefix, seg.depth, s.layout, size)
	seg.moveTo(&[2]*segment{heir}, 0)
	s.publish(heir)
}

// split declines if the hashes are too much alike to divide, which would only
// blow up the directory.
func (s *storage) split(seg *segment) bool {
	bit := mark(seg.span() / 2)
	var high int32
	for index := range seg.full() {
		high += int32(seg.marks[index] >> (31 - seg.depth) & 1)
	}
	low := seg.live - high
	if seg.depth == maxDepth || min(low, high) < seg.live/8 {
		return false
	}
	heirs := &[2]*segment{
		newSegment(seg.prefix, seg.depth+1, s.layout, sizeFor(low+1)),
		newSegment(seg.prefix|uint32(bit), seg.depth+1, s.layout, sizeFor(high+1)),
	}
	seg.moveTo(heirs, bit)
	s.publish(heirs[:]...)
	return true
}

// shrink gives back what the segment for h doesn't need. The caller holds no
// lock.
func (s *storage) shrink(h hash) {
	for s.merge(h) {
	}
	seg := s.lock(h)
	if seg.sparse() && seg.size() > groupSize {
		s.resize(seg, sizeFor(seg.live))
	}
	seg.mu.Unlock()
}

// merge joins the segment for h with the other half of its parent, if both are
// thin. It reports whether another try might succeed.
func (s *storage) merge(h hash) (again bool) {
	dir := s.dir.Load()
	seg := dir.segmentOf(h)
	if seg.depth == 0 {
		return false
	}
	bit := hash(seg.span() << 32)
	low, high := dir.segmentOf(h&^bit), dir.segmentOf(h|bit)
	if low.depth != high.depth {
		return false
	}
	low.mu.Lock()
	defer low.mu.Unlock()
	high.mu.Lock()
	defer high.mu.Unlock()
	if !s.current(low) || !s.current(high) {
		return true
	}
	live := low.live + high.live
	if int(live) > maxSize(seg.depth-1)/4 {
		return false
	}
	heirs := &[2]*segment{newSegment(low.prefix, seg.depth-1, s.layout, sizeFor(live))}
	low.moveTo(heirs, 0)
	high.moveTo(heirs, 0)
	s.publish(heirs[0])
	return true
}
