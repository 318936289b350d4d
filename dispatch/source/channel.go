package source

import (
	"context"

	"github.com/nibs/nibs/dispatch"
)

// NewChannel returns an inactive source that calls handler on q with the values
// received from ch, in order. The handler may keep the slice. The source ends
// when ch is closed and all its values have been handled.
//
// One goroutine receives a value and those buffered behind it, and then waits for
// the handler, so a slow or suspended source holds senders back. Cancelling drops
// a batch that was received but not yet handled, and leaves the rest in ch.
func NewChannel[T any](q *dispatch.Queue, ch <-chan T, handler func(values []T), options ...Option) *Source[[]T] {
	if ch == nil {
		panic("source: the channel is nil, and would never deliver; give one made with make")
	}
	k := &receiving[T]{ch: ch, source: new(Source[[]T])}
	k.source.init(q, k, handler, options)
	return k.source
}

type receiving[T any] struct {
	defaults[[]T]
	source  *Source[[]T]
	ch      <-chan T // until start hands it over
	handled chan struct{}
}

func (k *receiving[T]) start() error {
	ch := k.ch
	k.ch, k.handled = nil, make(chan struct{}, 1)
	k.source.spawn(func(ctx context.Context) { k.receive(ctx, ch) })
	return nil
}

// consumed finds room, since only one batch is out at a time.
func (k *receiving[T]) consumed() { k.handled <- struct{}{} }

func (k *receiving[T]) receive(ctx context.Context, ch <-chan T) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case first, open := <-ch:
			if !open {
				k.source.end(nil)
				return
			}
			k.source.post(withBuffered(first, ch))
			select {
			case <-ctx.Done():
			case <-k.handled:
			}
		}
	}
}

// withBuffered never blocks, even if another receiver takes from ch meanwhile.
func withBuffered[T any](first T, ch <-chan T) []T {
	buffered := len(ch)
	batch := append(make([]T, 0, 1+buffered), first)
	for range buffered {
		select {
		case value, open := <-ch:
			if open {
				batch = append(batch, value)
			}
		default:
			return batch
		}
	}
	return batch
}
