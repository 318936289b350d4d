package arc

import "sync/atomic"

// A Scope owns short-lived objects, and reclaims them all when it drains. Get
// one from [WithScope] and make objects in it with [NewLocal]. It is a small
// handle: pass it by value. Scopes count nothing, call no Dealloc and have
// nothing to do with autorelease pools.
//
// A scope takes no locks, so treat it and its references like a Go map: other
// goroutines may use them if you order the calls, and may Load at the same
// time. They must be done before the scope drains; a call that races with the
// drain may touch another scope's object. After the drain, a call panics on
// any goroutine. Separate scopes need no ordering.
type Scope struct {
	lease      *localLease
	generation uint64
}

// A localLease is all that handles know of an arena. It leads there only while
// a scope is open, so a stale handle doesn't keep the arena alive.
type localLease struct {
	// The number of drains, too wide to wrap. It is atomic because stale
	// handles read it while another goroutine has the arena.
	generation atomic.Uint64
	arena      *localArena
}

// WithScope calls fn with a new scope, and drains the scope when fn returns,
// panics or exits its goroutine. Draining zeroes the scope's objects, makes
// their references stale and keeps the memory for later scopes. Memory that
// those don't need goes back to the garbage collector within 128 reuses, or
// two collections if it isn't reused at all.
//
// Scopes nest. Each object lasts as long as the scope that it was made in,
// whichever is innermost.
func WithScope(fn func(Scope)) {
	arena := idleLocalArenas.Get().(*localArena)
	defer arena.drain()
	fn(arena.open())
}

// A Local refers to an object in a [Scope]. It reads and writes the object by
// value, because a pointer could outlive the scope unseen and then show
// another object's data. Copies of a Local refer to the same object and are
// equal, and objects may hold Locals to form lists and cycles.
//
// Once the scope has drained, every method but Valid panics, as on the zero
// Local, however often the memory has been reused.
type Local[T any] struct {
	slot  *localSlot[T]
	scope Scope
}

// NewLocal makes an object in s that holds value. A scope takes objects of any
// number of types. NewLocal panics if s has drained.
//
// It also panics if T must not be copied: if it contains an [Object], a
// collector.Object, a lock or an atomic. Allocate those with [New] or new. A
// local object may point at them, but doesn't retain them.
func NewLocal[T any](s Scope, value T) Local[T] {
	if !s.isOpen() {
		panic("arc: NewLocal in a Scope that has drained or is zero; use the Scope that WithScope passes, before its function returns")
	}
	arena := s.lease.arena
	var slab *localSlab[T]
	for _, candidate := range arena.slabs[:arena.inUse] {
		if match, ok := candidate.(*localSlab[T]); ok {
			slab = match
			break
		}
	}
	if slab == nil {
		slab = beginLocalSlab[T](arena)
	}
	if slab.next == len(slab.current) {
		slab.advance()
	}
	slot := &slab.current[slab.next]
	slab.next++
	slot.value = value
	return Local[T]{slot, s}
}

func (s Scope) isOpen() bool {
	return s.lease != nil && s.lease.generation.Load() == s.generation
}

// Valid reports whether l can be used: it isn't zero and its scope hasn't drained.
func (l Local[T]) Valid() bool { return l.scope.isOpen() }

// Load returns a copy of the object.
func (l Local[T]) Load() T {
	l.scope.checkReference()
	if l.slot.global != nil {
		return *l.slot.global
	}
	return l.slot.value
}

// Store overwrites the object with value.
func (l Local[T]) Store(value T) {
	l.scope.checkReference()
	if l.slot.global != nil {
		*l.slot.global = value
		return
	}
	l.slot.value = value
}

// Global moves the object to Go's heap and returns its address, the same on
// every call. There it is an ordinary object: it is never reused, and keeps
// nothing of the scope alive but the Locals that it holds. Load and Store go on
// reaching it, through any copy of l, until the scope drains. After that only
// the pointer does.
//
// Objects that it refers to through Locals stay local.
func (l Local[T]) Global() *T {
	l.scope.checkReference()
	if l.slot.global == nil {
		*l.slot = localSlot[T]{global: new(l.slot.value)}
	}
	return l.slot.global
}

// checkReference panics with constants, so that Load and Store inline.
func (s Scope) checkReference() {
	if s.lease == nil {
		panic("arc: use of a zero Local; make one with NewLocal")
	}
	if s.lease.generation.Load() != s.generation {
		panic("arc: use of a Local after its scope drained; call Global before then and keep the pointer, or make the object in an outer scope")
	}
}

// An instantiation here lets users' packages inline the helpers above.
var _ = NewLocal[int]
