package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/nibs/nibs/dispatch"
)

// NewSignal returns an inactive source whose handler gets the number of times
// that sig has come since its last call. The count is a lower bound: the system
// and the runtime merge signals that follow each other closely.
//
// From activation until cancellation, sig lacks its default action. That returns
// once no source and no user of [signal.Notify] wants sig. Any number of sources
// may watch one signal, but [signal.Ignore] and [signal.Reset] cut them all off.
//
// A signal that cannot be caught, such as [os.Kill], ends the source with
// [errors.ErrUnsupported]. Windows has only [os.Interrupt] and SIGTERM, and
// WebAssembly has none.
func NewSignal(q *dispatch.Queue, sig os.Signal, handler func(count int, err error), options ...Option) *Source[int] {
	if sig == nil {
		panic("source: the signal is nil; give the signal to watch, such as os.Interrupt")
	}
	k := &signalKind{sig: sig}
	k.source = newSource[int](q, k, handler, options)
	return k.source
}

// signalBacklog is room for a burst, since os/signal drops what does not fit.
const signalBacklog = 128

type signalKind struct {
	defaults[int]
	source *Source[int]
	sig    os.Signal
}

func (k *signalKind) start() error {
	// Notify would accept the signal and never deliver it.
	if !catchable(k.sig) {
		return fmt.Errorf("source: catch signal %q: %w", k.sig, errors.ErrUnsupported)
	}
	arrivals := make(chan os.Signal, signalBacklog)
	signal.Notify(arrivals, k.sig)
	k.source.spawn(func(ctx context.Context) {
		defer signal.Stop(arrivals)
		for {
			select {
			case <-arrivals:
				k.source.post(1)
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

func (*signalKind) merge(pending, next int) int { return pending + next }
