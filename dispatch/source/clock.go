package source

import (
	"container/heap"
	"slices"
	"sync"
	"time"

	"github.com/nibs/nibs/dispatch"
)

// A clock rings the timers of one queue from one runtime timer, which spares each
// of them a runtime timer and a goroutine for every tick. There is one for each
// queue, not for the process, so that synctest bubbles share none.
//
// While timers wait, either waker will go off no later than the first is due, or
// ringDue is running and will set it. With none waiting the clock holds nothing.
// Timers are rung unlocked, since they lock themselves before their clock.
type clock struct {
	mu      sync.Mutex
	waiting timerHeap
	waker   *time.Timer
	wakeAt  instant
	ringing bool
}

// An alarm is a timer's entry in its clock.
type alarm struct {
	due   instant
	timer *Timer
}

var (
	clocks      dispatch.Key[*clock]
	makingClock sync.Mutex
)

func clockOf(q *dispatch.Queue) *clock {
	if c, ok := clocks.Get(q); ok {
		return c
	}
	makingClock.Lock()
	defer makingClock.Unlock()
	c, ok := clocks.Get(q)
	if !ok {
		c = new(clock)
		clocks.Set(q, c)
	}
	return c
}

// set has t rung at due, which may be never, and at no time set before.
func (c *clock) set(t *Timer, due instant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch waits := t.place > 0; {
	case waits && due == never:
		heap.Remove(&c.waiting, t.place-1)
	case waits:
		c.waiting[t.place-1].due = due
		heap.Fix(&c.waiting, t.place-1)
	case due != never:
		c.waiting.add(alarm{due, t})
	}
	c.setWaker()
}

// setWaker leaves a waker that is too early alone: it will find nothing due.
func (c *clock) setWaker() {
	switch {
	case c.ringing:
	case len(c.waiting) == 0:
		if c.waker != nil {
			c.waker.Stop()
		}
		c.waker, c.waiting = nil, nil
	case c.waker == nil:
		c.wakeAt = c.waiting[0].due
		c.waker = time.AfterFunc(c.wakeAt.fromNow(), c.ringDue)
	case c.waiting[0].due < c.wakeAt:
		c.wakeAt = c.waiting[0].due
		c.waker.Reset(c.wakeAt.fromNow())
	}
}

func (c *clock) ringDue() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ringing {
		return
	}
	c.ringing = true
	var batch [64]*Timer
	for {
		at, due := now(), batch[:0]
		for len(due) < len(batch) && len(c.waiting) > 0 && c.waiting[0].due <= at {
			due = append(due, heap.Pop(&c.waiting).(*Timer))
		}
		if len(due) == 0 {
			break
		}
		c.mu.Unlock()
		for _, t := range due {
			t.ring(at)
		}
		c.mu.Lock()
	}
	c.ringing, c.wakeAt = false, never
	c.setWaker()
}

// A timerHeap has the timer that is due first at its top.
type timerHeap []alarm

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].timer.place, h[j].timer.place = i+1, j+1
}

// add is heap.Push, which would move a to the Go heap.
func (h *timerHeap) add(a alarm) {
	*h = append(*h, a)
	a.timer.place = len(*h)
	heap.Fix(h, len(*h)-1)
}

func (h *timerHeap) Push(a any) { h.add(a.(alarm)) }

func (h *timerHeap) Pop() any {
	const worthShrinking = 1024
	last := len(*h) - 1
	t := (*h)[last].timer
	t.place = 0
	*h = slices.Delete(*h, last, last+1)
	if cap(*h) > worthShrinking && last < cap(*h)/4 {
		*h = slices.Clone(*h)
	}
	return t
}
