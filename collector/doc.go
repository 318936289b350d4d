// Package collector adds to Go's garbage collector what Cocoa's offered on top
// of tracing: weak references, finalizers that can't resurrect, a header that
// keeps values inside their owner, and controls.
//
// One sweeper serves every weak collection and finalizer. It runs after each GC
// cycle, on a goroutine that exists only for that pass. It probes young entries
// every time and old ones in slices (see [SetFullSweepRatio]), so an old entry
// is let go some cycles after its death, though it is hidden at once.
//
// Tests need not wait for any of this: when [CollectExhaustively] returns, what
// was unreachable is gone and its hooks have run.
//
// # Hooks
//
// Finalizers, and the removal hooks and relinquish functions that run because
// something died, are background hooks. They run concurrently and in no set
// order, possibly outside the caller's synctest bubble. One that blocks or calls
// [runtime.Goexit] holds up nothing else. One that panics crashes the program,
// unless there is a handler ([SetPanicHandler]).
//
// Inside a synctest bubble, the clock stands still while [CollectExhaustively]
// waits for a hook that it did not start itself.
//
// # What may die late
//
// A pointer into an object keeps the whole object alive, and globals never die.
// The runtime packs pointer-free objects under 16 bytes together, and frees them
// with the last of the pack.
package collector
