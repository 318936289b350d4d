package testkit

import (
	"maps"
	"sync"

	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// Shares counts what collections have acquired and not yet relinquished. The zero
// value is ready.
type Shares[T comparable] struct {
	mu   sync.Mutex
	held map[T]int
}

// Owning returns f with an ownership that s counts.
func (s *Shares[T]) Owning(f pointerfunctions.Functions[T]) pointerfunctions.Functions[T] {
	return f.WithOwnership(func(v T) { s.add(v, 1) }, func(v T) { s.add(v, -1) })
}

func (s *Shares[T]) add(v T, delta int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		s.held = map[T]int{}
	}
	if s.held[v] += delta; s.held[v] < 0 {
		panic("relinquished too often")
	} else if s.held[v] == 0 {
		delete(s.held, v)
	}
}

// Of returns the shares of v.
func (s *Shares[T]) Of(v T) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[v]
}

// Held returns the shares of each element that has any.
func (s *Shares[T]) Held() map[T]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.held)
}

// Total returns the shares of all elements.
func (s *Shares[T]) Total() (total int) {
	for _, count := range s.Held() {
		total += count
	}
	return total
}
