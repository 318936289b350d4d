package dispatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/internal/local"
)

// What a goroutine holds is written down in one of two places. Usually that is
// its record, a stack of holds. But a goroutine that has no record takes an idle
// serial queue by putting its own ID in the queue's state, or a seat by putting
// it there, which is as cheap as a mutex. Such holds are always its outermost, so
// a goroutine that acts for it can count all of them as its own.

// A hold is a place on a queue, and so on all its targets, or a running Once.
type hold struct {
	queue   *Queue
	barrier bool
	once    *Once
}

// A record is what a goroutine holds, outermost first.
type record struct {
	holds   []hold
	actsFor []local.ID // callers that wait for this goroutine
}

var records local.Storage[record]

// keptHolds bounds what an idle record keeps, since there are many and they last.
const keptHolds = 8

func enter(self local.ID, h hold) *record {
	r := records.Claim(self)
	r.holds = append(r.holds, h)
	return r
}

func (r *record) innermost() *hold { return &r.holds[len(r.holds)-1] }

func (r *record) leave(self local.ID) {
	*r.innermost() = hold{}
	if r.holds = r.holds[:len(r.holds)-1]; len(r.holds) == 0 {
		if cap(r.holds) > keptHolds {
			r.holds = nil
		}
		records.Release(self)
	}
}

// A caller is a goroutine with its record.
type caller struct {
	id     local.ID
	pooled bool // set by detached
	record
}

func currentCaller() caller {
	c := caller{id: local.Self()}
	if r := records.Get(c.id); r != nil {
		c.record = *r
	}
	return c
}

// detached returns c in a form that another goroutine may keep.
func (c caller) detached() caller {
	c.holds, c.actsFor = slices.Clone(c.holds), slices.Clone(c.actsFor)
	c.pooled = arc.InPool()
	return c
}

// standIn runs task as if c did, which must be waiting for it.
func (c caller) standIn(task func()) {
	self := local.Self()
	r := records.Claim(self)
	own := *r
	defer func() {
		if *r = own; len(own.holds) == 0 {
			records.Release(self)
		}
	}()
	r.holds = slices.Concat(c.holds, own.holds)
	r.actsFor = slices.Concat(c.actsFor, []local.ID{c.id}, own.actsFor)
	if c.pooled {
		arc.WithPool(task)
	} else {
		task()
	}
}

// A grip is how firmly a caller holds a queue.
type grip uint8

const (
	unheld grip = iota
	shared
	alone
)

// gripOn returns how c holds q, and the queue through which it does.
func (c *caller) gripOn(q *Queue) (grip, *Queue) {
	if c.holdsUnrecorded(q) {
		if q.kind == serial {
			return alone, q
		}
		return shared, q
	}
	var through *Queue
	for _, h := range slices.Backward(c.holds) {
		for held := h.queue; held != nil; held = held.target {
			if held != q {
				continue
			}
			if q.kind == serial || h.barrier && q == h.queue {
				return alone, h.queue
			}
			through = cmp.Or(through, h.queue)
		}
	}
	if through == nil {
		return unheld, nil
	}
	return shared, through
}

func (c *caller) holdsUnrecorded(q *Queue) bool {
	if q.kind == serial {
		holder := local.ID(q.state.Load() >> 1)
		return holder == c.id || slices.Contains(c.actsFor, holder)
	}
	seats := q.seating()
	seated := func(id local.ID) bool { return seats.of(id).holder.Load() == int64(id) }
	return seats != nil && (seated(c.id) || slices.ContainsFunc(c.actsFor, seated))
}

// blockedByCaller returns the queue whose hold by the caller keeps q from
// starting any task, or nil.
func (q *Queue) blockedByCaller() *Queue {
	c := currentCaller()
	for ; q != nil; q = q.target {
		if grip, through := c.gripOn(q); grip == alone || grip == shared && q.width == 1 {
			return through
		}
	}
	return nil
}

func deadlock(call string, asked, held *Queue) string {
	return fmt.Sprintf("dispatch: deadlock: %s on queue %q would wait for its own caller, which holds queue %q; use Async, or call the function directly", call, asked.label, held.label)
}

// AssertQueue panics unless the caller runs on q: in a task of q or of a queue
// that targets it, or within a Sync or Apply that such a task made.
func AssertQueue(q *Queue) {
	if callersGrip(q) == unheld {
		panic(fmt.Sprintf("dispatch: not running on queue %q; wrap the call in its Sync or Async", q.label))
	}
}

// AssertBarrier is [AssertQueue] that also needs the caller to have q to itself,
// as a barrier or any task of a serial queue does.
func AssertBarrier(q *Queue) {
	if callersGrip(q) != alone {
		panic(fmt.Sprintf("dispatch: not running alone on queue %q; wrap the call in its BarrierSync or BarrierAsync", q.label))
	}
}

// AssertNotQueue panics where [AssertQueue] would not.
func AssertNotQueue(q *Queue) {
	if callersGrip(q) != unheld {
		panic(fmt.Sprintf("dispatch: running on queue %q, which this code must not; move the call off it with Async", q.label))
	}
}

func callersGrip(q *Queue) grip {
	c := currentCaller()
	grip, _ := c.gripOn(q)
	return grip
}
