package table

import (
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// storage is the untyped half of a Table. It commits writes, resizes and
// sweeps, and never runs user code.
type storage struct {
	dir       atomic.Pointer[directory]
	ephemeron *ephemeron // nil unless the values live in the keys' headers
	owner     owner
	keyKind   hold.Kind
	valueKind hold.Kind
	layout    layout
	twinKeys  bool   // equal keys can be told apart, and have their values in a second word
	cursor    uint32 // the prefix at which old entries are next swept; the sweeper's alone

	publishing sync.Mutex // serializes changes of dir
	count      counter
	record     *census.Record // nil if the table is not listed
}

// An owner is the typed half of a Table.
type owner interface {
	// enroll is called once, before the first insert.
	enroll()
	// obituary returns the hook to run for a dead entry, or nil.
	obituary(cells) func()
}

// A spot is what a writer saw of its key, and so what must still stand when it
// commits.
type spot struct {
	hash  hash
	seg   *segment // nil if the key had no slot
	index int
	cells
	header *header.Header // in an ephemeron table, the key's; the value cell is its node
}

// An absence is the evidence that a key differs from the live entries that
// share its hash: it was looked up in vain after seg had had so many inserts.
type absence struct {
	seg     *segment
	inserts uint32
}

func (s *storage) current(seg *segment) bool { return s.dir.Load().has(seg) }

// lock returns the current segment for h, locked. There must be one.
func (s *storage) lock(h hash) *segment {
	for {
		seg := s.dir.Load().segmentOf(h)
		seg.mu.Lock()
		if s.current(seg) {
			return seg
		}
		seg.mu.Unlock()
	}
}

// stands reports whether a spot with a slot is still as it was seen.
func (s *storage) stands(at *spot) bool {
	now := at.seg.load(at.index)
	if at.header != nil {
		now.value = s.ephemeron.find(at.header)
	}
	return now == at.cells && s.current(at.seg)
}

// staysGone is stands for a reader that found an element of the spot gone. A
// replace that saw it alive just before has to count as earlier, so it waits for
// that.
func (s *storage) staysGone(at *spot) bool {
	if at.seg.stepCount()&1 != 0 {
		s.awaitCommit(at.seg.firstHash())
	}
	return s.stands(at)
}

// insert adds an entry for a key that had no slot. It fails if the caller must
// look again first, or if veto is set.
func (s *storage) insert(at *spot, c cells, absent *absence, veto *atomic.Bool) bool {
	if s.dir.Load() == noEntries {
		s.start(0)
	}
	for {
		seg := s.lock(at.hash)
		if veto != nil && veto.Load() {
			seg.mu.Unlock()
			return false
		}
		if now := (absence{seg, seg.inserts}); s.hasTwin(seg, at.hash) && *absent != now {
			*absent = now
			seg.mu.Unlock()
			return false
		}
		index := seg.vacancy(at.hash)
		if seg.room == 0 && seg.tag(index) == tagEmpty {
			s.grow(seg)
			seg.mu.Unlock()
			continue
		}
		age := sweep.Old
		if s.mortal() {
			age = sweep.Newborn
		}
		s.count.add(at.hash, 1)
		seg.fill(index, at.hash, age, c)
		if at.header != nil {
			s.ephemeron.set(at.header, c.value)
		}
		seg.mu.Unlock()
		return true
	}
}

// hasTwin reports whether a live entry shares the stored bits of h. It evicts
// the dead ones, which are common: a new object often gets a dead one's address.
func (s *storage) hasTwin(seg *segment, h hash) (found bool) {
	for index := range seg.candidates(h) {
		if seg.marks[index].aged(sweep.Old) != h.mark() {
			continue
		}
		var tally sweep.Tally
		if s.evictIfDead(seg, index, &tally) {
			s.countDeaths(h, 1)
			tally.Report()
		} else {
			found = true
		}
	}
	return found
}

// replace gives the entry at a spot new cells, if the spot stands, the entry lives
// and veto is not set.
func (s *storage) replace(at *spot, c cells, veto *atomic.Bool) bool {
	seg := at.seg
	seg.mu.Lock()
	if !s.stands(at) || veto != nil && veto.Load() {
		seg.mu.Unlock()
		return false
	}
	if s.keyKind.MayBeCounted() || s.valueKind.MayBeCounted() || s.twinKeys && c.key != at.key {
		if !s.replaceInSteps(at, c) {
			seg.mu.Unlock()
			return false
		}
	} else {
		seg.slot(at.index).change(s.layout, at.cells, c)
	}
	if at.header != nil {
		s.ephemeron.set(at.header, c.value)
	}
	if s.keyKind.IsWeak() && c.key != at.key || s.valueKind.IsWeak() && c.value != at.value {
		seg.setAge(at.index, sweep.Newborn)
	}
	seg.mu.Unlock()
	return true
}

// replaceInSteps is for what one store can't do: change both words, or first check
// on an entry that can die although the writer points at it.
func (s *storage) replaceInSteps(at *spot, c cells) bool {
	atomic.AddUint32(&at.seg.steps, 1)
	defer atomic.AddUint32(&at.seg.steps, 1)
	if s.keyKind.Dead(at.key) || s.valueKind.Dead(at.value) {
		return false
	}
	at.seg.slot(at.index).change(s.layout, at.cells, c)
	return true
}

// remove deletes the entry at a spot, if the spot stands.
func (s *storage) remove(at *spot) bool {
	seg := at.seg
	seg.mu.Lock()
	if !s.stands(at) {
		seg.mu.Unlock()
		return false
	}
	if at.header != nil {
		s.ephemeron.set(at.header, nil)
	}
	seg.vacate(at.index, at.cells)
	s.count.add(at.hash, -1)
	sparse := seg.sparse()
	seg.mu.Unlock()
	if sparse {
		s.shrink(at.hash)
	}
	return true
}

// clear empties the segment at a prefix, and returns the entries that it took
// out and the prefix after it.
func (s *storage) clear(prefix uint64) (removed []cells, next uint64) {
	h := hash(prefix << 32)
	seg := s.lock(h)
	s.purge(seg)
	removed = make([]cells, 0, seg.live)
	for index := range seg.full() {
		c := seg.load(index)
		if s.ephemeron != nil {
			c.value = s.ephemeron.take(c.key)
		}
		removed = append(removed, c)
	}
	s.publish(newSegment(seg.prefix, seg.depth, s.layout, groupSize))
	s.count.add(h, -int(seg.live))
	seg.mu.Unlock()
	s.shrink(h)
	return removed, seg.end()
}

// awaitCommit waits for a commit that is under way for hash h.
func (s *storage) awaitCommit(h hash) {
	if s.dir.Load() != noEntries {
		s.lock(h).mu.Unlock()
	}
}
