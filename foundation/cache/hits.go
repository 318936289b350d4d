package cache

import (
	"math/rand/v2"
	"sync/atomic"
)

// Telling otter of a hit costs several lookups, and writes to memory that all
// readers share. But it needs to hear only enough to choose what to evict. So time
// is cut into epochs, in each of which a small part of the cache is replaced, and
// otter hears of an object's first few hits in each. It also hears a sample of the
// rest, which keeps the order fresh for Shed while nothing is admitted.
//
// Races may lose counts, which only moves these thresholds.
const (
	epochsPerTurnover = 16
	hitsPerEpoch      = 3
	hitsPerSample     = 64
)

type epochs struct {
	now            atomic.Uint32 // rises by hitsPerEpoch
	admissionsLeft atomic.Int32
}

func (e *epochs) noteAdmission(size func() int) {
	if e.admissionsLeft.Add(-1) < 0 {
		e.admissionsLeft.Store(int32(size() / epochsPerTurnover))
		e.now.Add(hitsPerEpoch)
	}
}

// hits has an epoch, plus the hits that otter has heard of in it.
type hits struct{ told atomic.Uint32 }

func (h *hits) worthTelling(e *epochs) bool {
	now := e.now.Load()
	told := h.told.Load() - now
	if told == hitsPerEpoch {
		return rand.Uint32()%hitsPerSample == 0
	}
	if told > hitsPerEpoch { // in an earlier epoch
		told = 0
	}
	h.told.Store(now + told + 1)
	return true
}
