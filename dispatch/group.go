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
	// state counts members above the flag watched, which is set under mu by whoever
	// waits. Only then does the last member need mu to leave.
	state atomic.Int64
	mu    sync.Mutex
	empty completion
}

const (
	watched   = 1
	oneMember = 2
)

// Enter adds one member.
func (g *Group) Enter() { g.state.Add(oneMember) }

// Leave removes one member. If there is none it panics, and changes nothing.
func (g *Group) Leave() {
	for left := false; !left; {
		switch state := g.state.Load(); state {
		case 0:
			panic("dispatch: Leave of an empty Group; call Leave once for each Enter")
		case oneMember | watched:
			left = g.leaveLast()
		default:
			left = g.state.CompareAndSwap(state, state-oneMember)
		}
	}
}

func (g *Group) leaveLast() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.state.CompareAndSwap(oneMember|watched, 0) {
		return false
	}
	g.empty.fire()
	return true
}

// watch has the last member fire g.empty, or fails if there are no members. The
// caller holds mu.
func (g *Group) watch() bool {
	for state := g.state.Load(); state != 0; state = g.state.Load() {
		if g.state.CompareAndSwap(state, state|watched) {
			return true
		}
	}
	return false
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
	if g.empty.notices = append(g.empty.notices, n); !g.watch() {
		g.empty.fire()
	}
}

// Wait returns when g is next empty, or now if it is. It hangs if a member is
// queued behind the caller on a serial queue; there, use [Group.Notify].
func (g *Group) Wait() { _ = g.WaitContext(context.Background()) }

// WaitContext is [Group.Wait] that gives up, and returns ctx.Err(), when ctx is
// done.
func (g *Group) WaitContext(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.watch() {
		return nil
	}
	return g.empty.wait(ctx, &g.mu)
}
