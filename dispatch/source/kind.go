package source

import (
	"context"
	"errors"

	"github.com/nibs/nibs/dispatch"
)

// A kind produces the events of one Source. It embeds [defaults], keeps the
// source that [newSource] returns, and speaks to it through post, report, end
// and spawn. Those are safe from any goroutine and from start, stop and
// consumed, but not under a lock that stop takes.
//
// A kind acquires nothing before start, since an inactive source may be dropped.
type kind[E any] interface {
	// start runs once, inside Activate, unless the source was cancelled before.
	// An error ends the source, as end does.
	start() error
	// stop runs once, after start has returned (with an error too), when the
	// source is cancelled or ends. It must not wait for a spawned goroutine,
	// which may be its caller. The cancel handler waits for both.
	stop()
	// merge adds next to an event that is still pending. The source is locked.
	merge(pending, next E) E
	// collect has the last word on an event that is about to be handled; false
	// drops it. The source is locked.
	collect(pending E) (E, bool)
	// consumed runs after each call of the handler, however that ended, and after
	// each dropped event. A level-triggered kind waits for it before it looks
	// again. It must not block, and may run during or after stop.
	consumed()
}

// defaults is a kind that does nothing, and in which the latest event wins.
type defaults[E any] struct{}

func (defaults[E]) start() error                { return nil }
func (defaults[E]) stop()                       {}
func (defaults[E]) merge(_, next E) E           { return next }
func (defaults[E]) collect(pending E) (E, bool) { return pending, true }
func (defaults[E]) consumed()                   {}

// newSource returns an inactive source for a kind that can fail. Its handler
// gets each error with the pending event, or with the zero E if there is none.
func newSource[E any](q *dispatch.Queue, k kind[E], handler func(E, error), options []Option) *Source[E] {
	s := new(Source[E])
	s.init(q, k, nil, options)
	s.fallible = handler
	return s
}

// post merges event into the next call of the handler.
func (s *Source[E]) post(event E) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.postLocked(event)
}

func (s *Source[E]) postLocked(event E) {
	if s.has(cancelled | ended) {
		return
	}
	if s.has(eventPending) {
		event = s.kind.merge(s.pending, event)
	}
	s.pending = event
	s.state |= eventPending
	s.schedule()
}

// report hands err to the next call of the handler. The source goes on.
func (s *Source[E]) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.has(cancelled | ended) {
		s.addError(err)
		s.schedule()
	}
}

// end stops the kind. The handler still gets what is pending, and err unless it
// is nil; then the source is cancelled.
func (s *Source[E]) end(err error) {
	s.mu.Lock()
	if !s.has(cancelled | ended) {
		s.state |= ended
		if err != nil {
			s.addError(err)
			s.extra.cause = err
		}
	}
	s.stopAndUnlock()
}

func (s *Source[E]) addError(err error) {
	switch x := s.extras(); {
	case x.pendingError == nil:
		x.pendingError = err
	case !errors.Is(x.pendingError, err):
		x.pendingError = errors.Join(x.pendingError, err)
	}
}

// spawn runs watch on a goroutine that the cancel handler waits for. Its context
// is done just before the kind's stop is called. Call spawn from start, or from
// a spawned goroutine; once the source is stopping it does nothing.
func (s *Source[E]) spawn(watch func(ctx context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.has(stopping) {
		return
	}
	x := s.extras()
	if x.watching == nil {
		x.watching, x.stopWatching = context.WithCancel(context.Background())
	}
	x.watchers++
	go func() {
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			x.watchers--
			s.schedule()
		}()
		watch(x.watching)
	}()
}
