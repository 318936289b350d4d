package source

import (
	"context"
	"fmt"
	"sync"

	"github.com/nibs/nibs/dispatch"
)

// A source has at most one task on its queue, called a turn, so its handlers
// never overlap. A turn decides only when it runs what it is for: registration,
// an event, or cancellation. After any change under mu, schedule queues a turn
// if one is due. Handlers, and a kind's start, stop and consumed, run unlocked.
//
// Lock order: a source, then its kind's own locks or its queue.

// A Source calls a handler on a queue with events of type E. It begins inactive.
// It is safe for concurrent use, also from its own handlers.
type Source[E any] struct {
	// These never change.
	queue *dispatch.Queue
	kind  kind[E]

	mu        sync.Mutex
	state     state
	suspended int32
	pending   E
	handler   func(E)        // for a kind that cannot fail,
	fallible  func(E, error) // or for one that can
	runTurn   func()         // the method value turn, so that later turns allocate nothing
	extra     *extras        // nil until needed
}

// All flags but eventPending and inTurn are set for good.
type state uint32

const (
	activated    state = 1 << iota
	started            // the kind's start has returned
	stopping           // its stop has been called, or never will be
	stopped            // its stop has returned, or will never be called
	ended              // the kind has no more to post
	cancelled          // no more events are handled
	finished           // the cancel handler is over
	eventPending       // pending holds an event
	inTurn             // a turn is queued or running
)

const zeroSource = "source: the source is a zero value; make it with one of the New functions"

func (s *Source[E]) has(anyOf state) bool { return s.state&anyOf != 0 }

func (s *Source[E]) init(q *dispatch.Queue, k kind[E], handler func(E), options []Option) {
	if q == nil {
		panic("source: the queue is nil; give the queue that the handler is to run on")
	}
	s.queue, s.kind, s.handler = q, k, handler
	for _, option := range options {
		if option.apply != nil {
			option.apply(s.extras())
		}
	}
}

func (s *Source[E]) extras() *extras {
	if s.extra == nil {
		s.extra = new(extras)
	}
	return s.extra
}

// Activate starts s, which is watching when the call returns. From then on it
// lives until it is cancelled or ends, even if the caller drops it. Further
// calls do nothing.
func (s *Source[E]) Activate() {
	s.mu.Lock()
	s.activateAndUnlock()
}

func (s *Source[E]) activateAndUnlock() {
	if s.kind == nil {
		s.mu.Unlock()
		panic(zeroSource)
	}
	if s.has(activated) {
		s.mu.Unlock()
		return
	}
	s.state |= activated
	s.followContext()
	if s.has(cancelled) {
		s.state |= started | stopping | stopped
		s.stopAndUnlock()
		return
	}
	s.mu.Unlock()
	if err := s.kind.start(); err != nil {
		s.end(err)
	}
	s.mu.Lock()
	s.state |= started
	s.stopAndUnlock()
}

func (s *Source[E]) followContext() {
	if s.extra == nil || s.extra.ctx == nil {
		return
	}
	if ctx := s.extra.ctx; ctx.Err() != nil {
		s.markCancelled(context.Cause(ctx))
	} else {
		s.extra.leaveContext = context.AfterFunc(ctx, func() { s.cancel(context.Cause(ctx)) })
	}
}

// Suspend keeps s from calling any handler until a matching [Source.Resume].
// Calls nest. A running handler goes on, and events merge meanwhile.
func (s *Source[E]) Suspend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspended++
}

// Resume undoes one [Source.Suspend]. If there is none it activates s, and
// panics if that has been done too.
func (s *Source[E]) Resume() {
	s.mu.Lock()
	if s.suspended == 0 && !s.has(activated) {
		s.activateAndUnlock()
		return
	}
	defer s.mu.Unlock()
	if s.suspended == 0 {
		panic(fmt.Sprintf("source: Resume of a source on queue %q, which is not suspended; call Resume once for each Suspend", s.queue.Label()))
	}
	s.suspended--
	s.schedule()
}

// Cancel stops s for good, and lets go of its handler and its pending events.
// It does not wait for a call that has begun; [Source.Done] tells when that is
// over. Further calls do nothing. A source that was never activated is not done
// until it is, so to close one in any state call Cancel and then Activate.
func (s *Source[E]) Cancel() { s.cancel(nil) }

func (s *Source[E]) cancel(cause error) {
	s.mu.Lock()
	s.markCancelled(cause)
	s.stopAndUnlock()
}

func (s *Source[E]) markCancelled(cause error) {
	if s.has(cancelled) {
		return
	}
	var none E
	s.state = s.state&^eventPending | cancelled
	s.pending, s.handler, s.fallible = none, nil, nil
	if x := s.extra; x != nil {
		if x.leaveContext != nil {
			x.leaveContext()
		}
		x.ctx, x.leaveContext, x.onRegistration, x.pendingError = nil, nil, nil, nil
		if x.cause == nil {
			x.cause = cause
		}
	}
}

// stopAndUnlock stops the kind if the time for that has come.
func (s *Source[E]) stopAndUnlock() {
	if s.has(cancelled|ended) && s.has(started) && !s.has(stopping) {
		s.state |= stopping
		if x := s.extra; x != nil && x.stopWatching != nil {
			x.stopWatching()
		}
		s.mu.Unlock()
		s.kind.stop()
		s.mu.Lock()
		s.state |= stopped
	}
	s.schedule()
	s.mu.Unlock()
}

// Cancelled reports whether s has been cancelled, or has ended by itself and
// handed over its last event.
func (s *Source[E]) Cancelled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.has(cancelled)
}

// Err returns the error that ended s, or the cause of the context that cancelled
// it. Otherwise it returns nil, also after [Source.Cancel].
func (s *Source[E]) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.extra == nil {
		return nil
	}
	return s.extra.cause
}

// Done returns a channel that is closed once s is cancelled, has stopped
// watching, and all its handlers have returned. Like the cancel handler, that
// waits while s is inactive or suspended. It may need a turn on the queue, so a
// task of the queue that waits for it can hang; there, use [WithCancelHandler].
func (s *Source[E]) Done() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := s.extras()
	if x.done == nil {
		x.done = make(chan struct{})
		if s.has(finished) {
			close(x.done)
		}
	}
	return x.done
}
