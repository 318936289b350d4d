// Package source turns events into calls of a handler on a dispatch queue.
//
//	t := source.NewTimer(q, func(ticks uint64) { redraw() })
//	t.Set(0, time.Second/60, 0)
//	t.Activate()
//	defer t.Cancel()
//
// A handler never overlaps itself, even on a concurrent queue. Events that come
// while it runs, waits for the queue or is suspended merge into one call, in a
// way that each kind describes. With a nil handler they are dropped.
//
// # Lifecycle
//
// Every kind is a [Source]. It begins inactive, and is plain garbage if it is
// dropped then. After [Source.Activate] it lives until [Source.Cancel], until
// its context is done ([WithContext]) or until it ends by itself. The
// registration handler comes before all events, and the cancel handler after
// them, once nothing is watched any more.
//
// # Errors and panics
//
// The handler of a kind that can fail takes an error too. It comes with the
// events that were pending, if any. An error that ends the source is the
// handler's last call, and stays in [Source.Err].
//
// A panic in a handler is one in an asynchronous task of the queue. If the queue
// recovers it, and after a [runtime.Goexit], the source goes on.
//
// # Tests
//
// Timers, data and channels work under [testing/synctest], on a queue that one
// bubble at a time uses. Kinds that watch the operating system are not for
// bubbles.
package source
