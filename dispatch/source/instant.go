package source

import (
	"math"
	"math/bits"
	"time"
)

// An instant is a reading of the monotonic clock, in nanoseconds. The epoch is in
// the middle of its range, since the clock of a synctest bubble begins before it.
type instant uint64

const never instant = math.MaxUint64

var epoch = time.Now()

func now() instant { return instant(time.Since(epoch)) + 1<<63 }

// add returns never in place of overflowing. d is not negative.
func (i instant) add(d time.Duration) instant {
	if d == Forever || instant(d) > never-i {
		return never
	}
	return i + instant(d)
}

// roundUp delays i by less than leeway, to a multiple of a power of two, where
// the instants near it go too.
func (i instant) roundUp(leeway time.Duration) instant {
	if leeway == 0 {
		return i
	}
	grain := instant(1) << (bits.Len64(uint64(leeway)) - 1)
	return i.add(time.Duration(-i & (grain - 1)))
}

// fromNow returns how long it is until i, or 0 if that is past.
func (i instant) fromNow() time.Duration {
	return time.Duration(min(i-min(i, now()), math.MaxInt64))
}
