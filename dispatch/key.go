package dispatch

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/collector"
)

// A Key names a value that each queue may have. Keys match by address. The zero
// Key is ready, and safe for concurrent use.
type Key[T any] struct {
	// Destroy, if set before the key is used, is called for a value when it is
	// replaced or deleted, or as a finalizer when its queue has died. It and the
	// value must then not refer to the queue, which could never die.
	Destroy func(T)
}

// A valueSet maps a *Key[T] to a *keyed[T].
type valueSet = sync.Map

type keyed[T any] struct {
	value     T
	finalizer collector.Finalizer
}

// valuedWhileHeld has the queues that got their first value during an unrecorded
// hold, until that ends. Nothing else leads from the holder to them, or tells
// how their holds nest, so each has a serial number and the latest counts as the
// innermost.
var (
	valuedWhileHeld sync.Map
	valuedSerial    atomic.Uint64
)

// Set gives q a value for k.
func (k *Key[T]) Set(q *Queue, value T) {
	entry := &keyed[T]{value: value}
	if k.Destroy != nil {
		entry.finalizer = collector.OnFinalize(q, k.Destroy, value)
	}
	if old, ok := q.valueSet().Swap(k, entry); ok {
		k.destroy(old)
	}
}

func (q *Queue) valueSet() *valueSet {
	q.lock()
	defer q.unlock()
	if q.values.Load() == nil {
		q.values.Store(new(valueSet))
		q.trackUnrecorded()
	}
	return q.values.Load()
}

// trackUnrecorded brings valuedWhileHeld up to date for q. The caller holds mu.
func (q *Queue) trackUnrecorded() {
	switch {
	case q.values.Load() == nil:
	case q.kind == serial && q.state.Load() > managed, q.seating().anyone(true):
		valuedWhileHeld.LoadOrStore(q, valuedSerial.Add(1))
	default:
		valuedWhileHeld.Delete(q)
	}
}

// Delete removes the value of q for k, if it has one.
func (k *Key[T]) Delete(q *Queue) {
	if values := q.values.Load(); values != nil {
		if old, ok := values.LoadAndDelete(k); ok {
			k.destroy(old)
		}
	}
}

func (k *Key[T]) destroy(old any) {
	if entry := old.(*keyed[T]); entry.finalizer.Stop() {
		k.Destroy(entry.value)
	}
}

// Get returns the value that q itself has for k.
func (k *Key[T]) Get(q *Queue) (value T, ok bool) {
	if values := q.values.Load(); values != nil {
		if entry, ok := values.Load(k); ok {
			return entry.(*keyed[T]).value, true
		}
	}
	return value, false
}

// Current returns the value for k of the queue that the caller runs on. Failing
// that it asks the queue's targets, and then the queues of enclosing Sync calls.
func (k *Key[T]) Current() (value T, ok bool) {
	c := currentCaller()
	for _, h := range slices.Backward(c.holds) {
		for q := h.queue; q != nil; q = q.target {
			if value, ok = k.Get(q); ok {
				return value, true
			}
		}
	}
	var latest uint64
	for held, number := range valuedWhileHeld.Range {
		if q := held.(*Queue); number.(uint64) > latest && c.holdsUnrecorded(q) {
			if v, has := k.Get(q); has {
				value, ok, latest = v, true, number.(uint64)
			}
		}
	}
	return value, ok
}
