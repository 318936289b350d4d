// Package notification broadcasts typed events to observers that it doesn't keep
// alive.
//
//	var Saved = notification.NewName[string]("saved")
//
//	notification.AddObserver(center, Saved, view, (*View).Refresh, notification.From(doc))
//	notification.Post(center, Saved, doc, "notes.txt")
//
// [AddObserver] holds its observer weakly and passes it to the handler, so there
// is nothing to undo: the registration goes when the observer dies, or the sender
// given to [From]. From that moment it hears nothing, and after a few GC cycles
// the center has let go of its handler. [Observe] registers a plain function,
// which stays until it is removed. A dropped center is collected like any other
// object, even if its handlers refer to it.
//
// # Delivery
//
// [Post] calls the handlers in order of registration, on its own goroutine, and
// returns after the last. A handler's panic reaches the poster, and later
// handlers miss that post. With [On], Post only queues the call.
//
// A center holds no counts (see package arc). A counted observer hears nothing
// after its last release, but a handler that may race with that release should
// call arc.TryRetain. So should a queued handler on a counted sender or payload.
//
// # Concurrency
//
// A [Center] is safe for concurrent use, and concurrent posts call a handler
// concurrently. Registering synchronizes before any delivery. Post takes no lock
// and writes no shared memory, except to queue a delivery.
//
// Handlers may post, register and remove. A registration made during a post
// misses it, and one removed before its turn is skipped. Removal doesn't wait for
// a delivery that another goroutine has begun.
package notification
