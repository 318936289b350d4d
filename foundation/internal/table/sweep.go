package table

import "github.com/nibs/nibs/internal/sweep"

// mortal reports whether entries can die.
func (s *storage) mortal() bool { return s.keyKind.IsWeak() || s.valueKind.IsWeak() }

// Sweep goes once round the table from the cursor: over all entries for as far
// as the pass allows, and over the young ones for the rest of the way.
func (s *storage) Sweep(p *sweep.Pass) {
	if s.dir.Load() == noEntries {
		return
	}
	defer s.record.EndSweep(s.record.BeginSweep())
	start := uint64(s.cursor)
	at, end := start, start+prefixes
	p.SweepOld(func() bool {
		for goal := min(at+(prefixes-1)/uint64(p.Slices)+1, end); at < goal; {
			at += s.sweepSegment(uint32(at), p, true)
		}
		return at >= end
	})
	s.cursor = uint32(at)
	for at < end {
		at += s.sweepSegment(uint32(at), p, false)
	}
}

// sweepSegment returns the distance from prefix to the end of its segment.
func (s *storage) sweepSegment(prefix uint32, p *sweep.Pass, oldToo bool) uint64 {
	h := hash(prefix) << 32
	seg := s.lock(h)
	before := seg.live
	if oldToo || seg.young > 0 {
		for index := range seg.full() {
			age := sweep.Old
			if seg.young > 0 {
				age = seg.marks[index].age()
			}
			if age == sweep.Old && !oldToo {
				continue
			}
			p.Probes++
			if p.Full && s.ephemeron != nil && s.ephemeron.orphaned(seg.slot(index).keyCell()) {
				s.evict(seg, index, &p.Tally)
			} else if !s.evictIfDead(seg, index, &p.Tally) && age != sweep.Old {
				seg.setAge(index, p.Aged(age))
			}
		}
	}
	died := int(before - seg.live)
	sparse := died > 0 && seg.sparse()
	if died > 0 {
		s.countDeaths(h, died)
	}
	seg.mu.Unlock()
	if sparse {
		s.shrink(h)
	}
	return seg.end() - uint64(prefix)
}

// purge evicts the dead entries of a locked segment, on a writer's behalf.
func (s *storage) purge(seg *segment) {
	if !s.mortal() {
		return
	}
	var tally sweep.Tally
	for index := range seg.full() {
		s.evictIfDead(seg, index, &tally)
	}
	s.countDeaths(seg.firstHash(), tally.Deaths)
	tally.Report()
}

// evictIfDead leaves the count to its caller.
func (s *storage) evictIfDead(seg *segment, index int, tally *sweep.Tally) bool {
	if c := seg.load(index); !s.keyKind.Dead(c.key) && !s.valueKind.Dead(c.value) {
		return false
	}
	s.evict(seg, index, tally)
	return true
}

func (s *storage) evict(seg *segment, index int, tally *sweep.Tally) {
	c := seg.load(index)
	if s.ephemeron != nil {
		s.ephemeron.take(c.key) // a counted key outlasts its death
		c.value = nil
	}
	tally.Died(seg.marks[index].age(), s.owner.obituary(c))
	seg.vacate(index, c)
}
