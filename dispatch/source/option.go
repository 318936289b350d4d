package source

import "context"

// An Option adjusts a new source of any kind.
type Option struct{ apply func(*extras) }

// WithContext cancels the source when ctx is done. An inactive source takes no
// notice of ctx until it is activated.
func WithContext(ctx context.Context) Option {
	if ctx == nil {
		panic("source: the context is nil; give one, or leave WithContext out")
	}
	return Option{func(x *extras) { x.ctx = ctx }}
}

// WithRegistrationHandler has handler run once on the queue, after activation
// and before any event. Cancelling the source before then skips it.
func WithRegistrationHandler(handler func()) Option {
	return Option{func(x *extras) { x.onRegistration = handler }}
}

// WithCancelHandler has handler run once on the queue, when the source has been
// cancelled or has ended, has stopped watching, and its other handlers have
// returned. It is the place to close what was watched. It waits while the
// source is inactive or suspended.
func WithCancelHandler(handler func()) Option {
	return Option{func(x *extras) { x.onCancel = handler }}
}

// extras is the part of a source that most timers do without.
type extras struct {
	ctx            context.Context
	leaveContext   func() bool
	onRegistration func()
	onCancel       func()

	pendingError error // for the next call of the handler
	cause        error // why the source is over
	done         chan struct{}

	watching     context.Context // of the spawned goroutines
	stopWatching context.CancelFunc
	watchers     int
}
