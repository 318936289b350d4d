package hold

import (
	"sync"
	"sync/atomic"
)

// An owned element counts its holders: the collection, and each pin. Whoever
// takes the count to zero relinquishes it, and from zero it never rises. A
// collection makes a cell unfindable before it drops its own count, so a
// reader that fails to pin looks again.
type owned[T any] struct {
	share
	element    T
	relinquish func(T) // and no other function, since those may refer to the collection
}

// share is the untyped part of an owned element.
type share struct {
	holders    atomic.Int32
	handedOver atomic.Bool // someone else will relinquish it
	prev, next *share      // guarded by Ledger.mu
	self       interface{ unpin() }
}

func (p Policy[T]) own(v T, ledger *Ledger) Cell {
	if p.funcs.acquire != nil {
		p.funcs.acquire(v)
	}
	o := &owned[T]{element: v, relinquish: p.funcs.relinquish}
	o.self = o
	o.holders.Store(1)
	ledger.enter(&o.share)
	return Cell(o)
}

func (o *owned[T]) unpin() {
	if o.holders.Add(-1) == 0 && !o.handedOver.Load() {
		o.relinquish(o.element)
	}
}

// Pin keeps the element in a cell of kind k from being relinquished until
// Unpin. It fails if that has already begun.
func (k Kind) Pin(cell Cell) bool { return k != Owned || (*share)(cell).pin() }

func (s *share) pin() bool {
	for {
		n := s.holders.Load()
		if n == 0 {
			return false
		}
		if s.holders.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// Unpin ends a pin, which may run relinquish. It ignores a nil cell.
func (k Kind) Unpin(cell Cell) {
	if k == Owned && cell != nil {
		(*share)(cell).self.unpin()
	}
}

// Disown turns a collection's hold on cell into a pin, for the caller to end.
// It ignores a nil cell.
func (k Kind) Disown(cell Cell, ledger *Ledger) {
	if k == Owned && cell != nil {
		ledger.leave((*share)(cell))
	}
}

// HandOver gives the caller a share of the owned element in cell, on which it
// holds a pin. If that is the only hold, the caller gets the cell's own share.
// Otherwise it gets a new one, if p has a way to make one. The caller still
// ends its pin, unless HandOver reports that it has.
func (p Policy[T]) HandOver(cell Cell, disowned bool) (v T, unpinned bool) {
	o := (*owned[T])(cell)
	switch {
	case disowned && o.holders.CompareAndSwap(1, 0):
		return o.element, true
	case p.funcs.acquire != nil:
		p.funcs.acquire(o.element)
	case p.funcs.clone != nil:
		return p.funcs.clone(o.element), false
	case disowned:
		o.handedOver.Store(true)
	}
	return o.element, false
}

// Discard undoes Hold for a cell that was never published. An adopted element
// stays with the caller.
func (p Policy[T]) Discard(cell Cell, ledger *Ledger) {
	p.kind.Disown(cell, ledger)
	if !p.Adopts() {
		p.kind.Unpin(cell)
	}
}

// Relinquish runs the relinquish function on v.
func (p Policy[T]) Relinquish(v T) { p.funcs.relinquish(v) }

// A Ledger lists what a collection owns. It refers to nothing else, so it can
// outlive the collection and relinquish what that left behind.
type Ledger struct {
	mu    sync.Mutex
	first *share
}

func (l *Ledger) enter(s *share) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.next = l.first; s.next != nil {
		s.next.prev = s
	}
	l.first = s
}

func (l *Ledger) leave(s *share) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.prev != nil {
		s.prev.next = s.next
	} else {
		l.first = s.next
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
	s.prev, s.next = nil, nil
}

// Close empties the ledger of a dead collection, and returns for each element
// the function that ends the collection's hold on it.
func (l *Ledger) Close() (hooks []func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for s := l.first; s != nil; s = l.first {
		l.first, s.prev, s.next = s.next, nil, nil
		hooks = append(hooks, s.self.unpin)
	}
	return hooks
}
