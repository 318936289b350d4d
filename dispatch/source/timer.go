package source

import (
	"fmt"
	"math"
	"time"

	"github.com/nibs/nibs/dispatch"
)

// Forever is a delay that never passes, and an interval that never repeats.
const Forever time.Duration = math.MaxInt64

// A Timer is a source of ticks. Its event is the number of ticks since the
// handler's last call, so those that it was too busy or suspended for are
// counted, not lost. It has no goroutine while it waits. For Activate, Cancel and
// the rest of its life, see [Source].
type Timer struct {
	defaults[uint64]
	Source[uint64]

	// A timer leaves its clock when it rings, and returns when its ticks are
	// collected. So one that is held up costs nothing, however short its interval.
	clock *clock
	place int // under the clock's lock: the index of its alarm plus one, or 0

	// Under mu.
	next     instant       // the first tick that has not been collected
	interval time.Duration // 0 for one shot
	leeway   time.Duration
	armed    instant // the clock will ring no later than this
}

// NewTimer returns an inactive timer that calls handler on q. It does not tick
// until it has been both set and activated, in either order.
func NewTimer(q *dispatch.Queue, handler func(ticks uint64), options ...Option) *Timer {
	t := &Timer{next: never, armed: never}
	t.init(q, t, handler, options)
	t.clock = clockOf(q)
	return t
}

// Set makes t tick after delay, and then at every multiple of interval from that
// moment, however late the handler runs. With an interval of 0 or [Forever] it
// ticks once, and can be set again. Ticks not yet handled are forgotten. After
// cancellation Set does nothing.
//
// Leeway lets a tick come that much late, never early, so that timers can share a
// wake-up. After the first tick it counts for at most half the interval.
//
// Set panics if interval or leeway is negative. A negative delay counts as 0.
func (t *Timer) Set(delay, interval, leeway time.Duration) {
	if interval < 0 || leeway < 0 {
		panic(fmt.Sprintf("source: Set with the interval %v and the leeway %v; give 0 or more for each", interval, leeway))
	}
	if interval == Forever {
		interval = 0
	}
	next := now().add(max(delay, 0))
	t.mu.Lock()
	t.next, t.interval, t.leeway = next, interval, leeway
	t.state &^= eventPending
	t.arm()
	t.mu.Unlock()
}

// Reset makes t tick once, after delay, in place of whatever it was set to.
// Calling it for each of a burst of events debounces them. Unlike
// [time.Ticker.Reset], it ends any repetition; to keep that, use [Timer.Set].
func (t *Timer) Reset(delay time.Duration) { t.Set(delay, 0, 0) }

// arm tells the clock of the next tick. A tick that is merely put off can wait
// until the clock rings for the earlier one. The caller holds mu.
func (t *Timer) arm() {
	due := t.next.roundUp(t.leeway)
	if (due < t.armed || due == never) && t.has(activated) && !t.has(cancelled) {
		t.armed = due
		t.clock.set(t, due)
	}
}

// ring is the clock's call, which may be for a time set earlier.
func (t *Timer) ring(at instant) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.armed = never; t.next <= at {
		t.postLocked(0)
	} else {
		t.arm()
	}
}

func (t *Timer) start() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.arm()
	return nil
}

func (t *Timer) stop() { t.clock.set(t, never) }

func (t *Timer) collect(uint64) (ticks uint64, ok bool) {
	if t.interval == 0 {
		ticks, t.next = 1, never
	} else {
		missed := uint64(now()-t.next) / uint64(t.interval)
		ticks = missed + 1
		t.next = (t.next + instant(missed)*instant(t.interval)).add(t.interval)
		t.leeway = min(t.leeway, t.interval/2)
	}
	t.arm()
	return ticks, true
}
