package dispatch

import (
	"context"
	"sync"
	"sync/atomic"
)

// A Group counts work in progress, and tells when there is none. The zero value
// is ready, and it can be used again once it has emptied. Each Leave synchronizes
// before the waits and notifications that it ends. Don't copy it.
type Group struct {
	members atomic.Int64 // reaches zero only under mu
	mu      sync.Mutex
	empty   completion
}

// Enter adds one member.
func (g *Group) Enter() { g.members.Add(1) }

// Leave removes one member. If there is none it panics, and changes nothing.
func (g *Group) Leave() {
	for {
		switch n := g.members.Load(); {
		case n == 0:
			panic("dispatch: Leave of an empty Group; call Leave once for each Enter")
		case n == 1 && g.leaveLast(), n > 1 && g.members.CompareAndSwap(n, n-1):
			return
		}
	}
}

func (g *Group) leaveLast() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.members.CompareAndSwap(1, 0) {
		return false
	}
	g.empty.fire()
	return true
}

// Async queues task on q as a member. It leaves when task returns or exits, or
// once the queue's handler has dealt with its panic.
func (g *Group) Async(q *Queue, task func()) {
	mustBeTask(task)
	mustBeQueue("Group.Async", q)
	g.Enter()
	q.Async(func() {
		defer func() {
			if q.crashesOnPanic() {
				crashFirst(recover())
			}
			g.Leave()
		}()
		q.extras.guard(task)
	})
}

// Notify queues task on q when g is next empty, or now if it is. Tasks are queued
// once, in the order given.
func (g *Group) Notify(q *Queue, task func()) {
	n := newNotice(q, task)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.empty.notices = append(g.empty.notices, n); g.members.Load() == 0 {
		g.empty.fire()
	}
}

// Wait returns when g is next empty, or now if it is.
func (g *Group) Wait() { _ = g.WaitContext(context.Background()) }

// WaitContext is [Group.Wait] that gives up, and returns ctx.Err(), when ctx is
// done.
func (g *Group) WaitContext(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.members.Load() == 0 {
		return nil
	}
	return g.empty.wait(ctx, &g.mu)
}
