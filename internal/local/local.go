// Package local gives goroutines storage of their own, which Go does not.
//
// A goroutine's ID picks a slot, which it takes with one compare-and-swap. If
// another goroutine has the slot, the value spills into the slot's locked map.
// Only a goroutine itself claims, reads or releases its value.
package local

import (
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"
)

// An ID names a goroutine. It is positive and never reused.
type ID int64

// MainGoroutine is the ID of the goroutine that runs main.main.
const MainGoroutine ID = 1

// Self returns the caller's ID.
func Self() ID { return ID(goid.Get()) }

// Storage holds a T for each goroutine that has claimed one. The zero value is
// ready. It is large, and meant to be a global.
type Storage[T any] struct {
	slots [1024]slot[T]
}

type slot[T any] struct {
	owner   atomic.Int64
	spilled atomic.Int32
	value   T

	mu    sync.Mutex
	spill map[ID]*T
	_     [64]byte // keeps neighbours off each other's cache line
}

func (s *Storage[T]) slot(self ID) *slot[T] { return &s.slots[uint64(self)%uint64(len(s.slots))] }

// Vacant reports quickly, if true, that self has no value.
func (s *Storage[T]) Vacant(self ID) bool {
	slot := s.slot(self)
	return slot.owner.Load() != int64(self) && slot.spilled.Load() == 0
}

// Get returns the value of self, or nil.
func (s *Storage[T]) Get(self ID) *T {
	slot := s.slot(self)
	if slot.owner.Load() == int64(self) {
		return &slot.value
	}
	if slot.spilled.Load() == 0 {
		return nil
	}
	slot.mu.Lock()
	defer slot.mu.Unlock()
	return slot.spill[self]
}

// Claim returns the value of self, giving it one if need be. A new one is zero,
// or as an earlier goroutine released it, so that it can keep its buffers.
func (s *Storage[T]) Claim(self ID) *T {
	if value := s.Get(self); value != nil {
		return value
	}
	slot := s.slot(self)
	if slot.owner.CompareAndSwap(0, int64(self)) {
		return &slot.value
	}
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.spill == nil {
		slot.spill = make(map[ID]*T)
	}
	value := new(T)
	slot.spill[self] = value
	slot.spilled.Add(1)
	return value
}

// Release gives up the value of self, which must have one.
func (s *Storage[T]) Release(self ID) {
	slot := s.slot(self)
	if slot.owner.Load() == int64(self) {
		slot.owner.Store(0)
		return
	}
	slot.mu.Lock()
	defer slot.mu.Unlock()
	delete(slot.spill, self)
	if slot.spilled.Add(-1) == 0 {
		slot.spill = nil
	}
}
