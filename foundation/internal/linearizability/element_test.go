package linearizability

import (
	"runtime"
	"sync/atomic"

	"github.com/stretchr/testify/assert"

	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// A kind makes the elements of one personality, and reads their numbers back.
type kind[T any] struct {
	functions pf.Functions[T]
	// make returns an element that reads as number or, if there is no room in it
	// for both, as name.
	make func(name, number int) T
	read func(T) int

	adopts bool // the collection takes over the caller's share
	twins  bool // elements of one name are equal; otherwise each needs a new name

	// These are nil where they don't apply.
	watch      func(T) (freed func() bool) // for weak elements
	release    func(T)                     // ends the count that make returned
	relinquish func(T)                     // ends a share that the collection handed over
	owned      func(T) bool                // reports whether any share is left
}

func (k kind[T]) weak() bool { return k.watch != nil }

// found is the outcome of a call that may return an element.
func (k kind[T]) found(v T, ok bool) outcome {
	if !ok {
		return outcome{}
	}
	return outcome{k.read(v), true}
}

// handedOver is found for a call that gives its caller a share.
func (k kind[T]) handedOver(v T, ok bool) outcome {
	if ok && k.relinquish != nil {
		defer k.relinquish(v)
	}
	return k.found(v, ok)
}

// pinned is found for an element that the collection must not yet relinquish.
func (k kind[T]) pinned(h *history, v T) outcome {
	sometimesYield()
	assert.True(h.t, k.owned == nil || k.owned(v), "relinquished while pinned")
	return k.found(v, true)
}

// An element counts its users, so that the last can note when it was dropped.
type element[T any] struct {
	value        T
	name, number int
	users        atomic.Int32
	life         *life
}

// A supply has the elements that the workers share. All others are garbage,
// unless a call is using them.
type supply[T any] struct {
	kind[T]
	*history
	shelves []atomic.Pointer[element[T]]
}

func newSupply[T any](h *history, k kind[T], shelves int) *supply[T] {
	s := &supply[T]{k, h, make([]atomic.Pointer[element[T]], shelves)}
	for i := range s.shelves {
		s.shelves[i].Store(s.fresh(0))
	}
	return s
}

// fresh returns an element with one user. A name of zero asks for a new one.
func (s *supply[T]) fresh(name int) *element[T] {
	number := s.number()
	if name == 0 {
		name = number
	}
	e := &element[T]{value: s.make(name, number), name: name}
	e.number = s.read(e.value)
	e.users.Store(1)
	if s.weak() {
		e.life = &life{freed: s.watch(e.value)}
		e.life.dropped.Store(never)
		e.life.gone.Store(never)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lives[e.number] = e.life
	}
	return e
}

func (s *supply[T]) borrow(shelf int) *element[T] {
	for {
		e := s.shelves[shelf].Load()
		if n := e.users.Load(); n > 0 && e.users.CompareAndSwap(n, n+1) {
			return e
		}
	}
}

// renew puts a fresh element on a shelf, and borrows it.
func (s *supply[T]) renew(shelf, name int) *element[T] {
	e := s.fresh(name)
	e.users.Add(1)
	s.giveBack(s.shelves[shelf].Swap(e))
	return e
}

func (s *supply[T]) giveBack(e *element[T]) {
	if e.users.Add(-1) > 0 {
		return
	}
	if s.weak() {
		e.life.dropped.Store(s.now())
		runtime.KeepAlive(e.value)
	}
	if s.release != nil {
		s.release(e.value)
		if s.weak() {
			e.life.gone.Store(s.now())
		}
	}
}
