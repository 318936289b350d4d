package dispatch

import (
	"sync/atomic"
	"weak"

	"github.com/nibs/nibs/internal/local"
)

// A concurrent queue with no width and no target needs to count its Sync callers
// only for the sake of barriers. Once it has had many it sets out seats, one to a
// cache line, and a caller that sits in one writes nothing that others use.
//
// A caller sits down and then looks at pressed and exclusive; a barrier sets
// exclusive and then looks at the seats. So one of them sees the other. A barrier
// that has to wait sets pressed first, which makes each caller schedule the queue
// as it rises.
//
// Only callers keep the seats alive, so an idle queue loses them to the collector.
type seating [32]seat

// A seat has 0, its holder's goroutine ID, or recorded.
type seat struct {
	holder atomic.Int64
	_      [56]byte
}

func (s *seating) of(id local.ID) *seat { return &s[uint64(id)%uint64(len(s))] }

func (q *Queue) seating() *seating {
	if seats := q.seats.Load(); seats != nil {
		return seats.Value()
	}
	return nil
}

// noteUnseated counts a Sync caller that has a place but no seat.
func (q *Queue) noteUnseated() {
	const worthSeats = 256
	if old := q.seats.Load(); (old == nil || old.Value() == nil) && q.unseated.Add(1)%worthSeats == 0 {
		seats := weak.Make(new(seating))
		q.seats.CompareAndSwap(old, &seats)
	}
}

// sit seats the goroutine self as holder, or returns nil.
func (q *Queue) sit(self, holder local.ID) *seat {
	seats := q.seating()
	if seats == nil {
		return nil
	}
	s := seats.of(self)
	for range 2 {
		if q.needsLock(holder) || !s.holder.CompareAndSwap(0, int64(holder)) {
			break
		}
		if !q.exclusive.Load() && !q.needsLock(holder) {
			return s
		}
		q.rise(s, holder)
		if processors() > 1 {
			backOff() // watching the barrier would slow it
		}
	}
	return nil
}

// needsLock reports whether the coming and going of holder concerns a waiter, or
// [Key.Current].
func (q *Queue) needsLock(holder local.ID) bool {
	return q.pressed.Load() || holder != recorded && q.values.Load() != nil
}

func (q *Queue) rise(s *seat, holder local.ID) {
	q.announceRise()
	if s.holder.Store(0); q.needsLock(holder) {
		q.lock()
		q.trackUnrecorded()
		q.unlock()
	}
}

// anyone reports whether a seat has a holder, or with unrecordedOnly an ID.
func (s *seating) anyone(unrecordedOnly bool) bool {
	if s != nil {
		for i := range s {
			if holder := s[i].holder.Load(); holder > 0 || holder == recorded && !unrecordedOnly {
				return true
			}
		}
	}
	return false
}

// exclude lets a barrier that has the only place begin, unless a caller is seated.
// The caller holds mu.
func (q *Queue) exclude() bool {
	q.exclusive.Store(true)
	if seats := q.seating(); !spinUntil(func() bool { return !seats.anyone(false) }) {
		q.exclusive.Store(false)
		return false
	}
	q.observeRises()
	return true
}
