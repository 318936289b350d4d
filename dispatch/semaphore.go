package dispatch

import (
	"container/list"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A Semaphore counts permits, with no upper limit, and serves waiters in order.
// The zero value has none. A Signal synchronizes before the Wait that takes its
// permit. Don't copy it.
type Semaphore struct {
	// permits is queued while anyone waits. It changes to and from that only
	// under mu, which is then the way to every permit.
	permits atomic.Int64
	mu      sync.Mutex
	waiters list.List // of chan struct{}
}

const queued = -1

// NewSemaphore returns a semaphore with n permits. It panics if n is negative.
func NewSemaphore(n int) *Semaphore {
	if n < 0 {
		panic(fmt.Sprintf("dispatch: NewSemaphore(%d) has fewer than no permits; give 0 or more", n))
	}
	s := new(Semaphore)
	s.permits.Store(int64(n))
	return s
}

// Signal adds a permit, and reports whether it went to a waiter.
func (s *Semaphore) Signal() (woke bool) {
	for {
		if n := s.permits.Load(); n != queued && s.permits.CompareAndSwap(n, n+1) {
			return false
		} else if n == queued && s.wakeFirst() {
			return true
		}
	}
}

func (s *Semaphore) wakeFirst() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.waiters.Front()
	if first != nil {
		close(s.remove(first))
	}
	return first != nil
}

func (s *Semaphore) remove(waiter *list.Element) chan struct{} {
	if s.waiters.Len() == 1 {
		s.permits.Store(0)
	}
	return s.waiters.Remove(waiter).(chan struct{})
}

// TryWait takes a permit if one is free, and reports whether it did.
func (s *Semaphore) TryWait() bool {
	for n := s.permits.Load(); n > 0; n = s.permits.Load() {
		if s.permits.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// Wait takes a permit, once there is one.
func (s *Semaphore) Wait() { _ = s.WaitContext(context.Background()) }

// WaitContext is [Semaphore.Wait] that gives up when ctx is done, takes nothing,
// and returns ctx.Err(). It takes a free permit even if ctx is done already.
func (s *Semaphore) WaitContext(ctx context.Context) error {
	for !s.TryWait() {
		s.mu.Lock()
		if s.waiters.Len() == 0 && !s.permits.CompareAndSwap(0, queued) {
			s.mu.Unlock()
			continue
		}
		granted := make(chan struct{})
		place := s.waiters.PushBack(granted)
		s.mu.Unlock()
		return await(ctx, granted, s.mu.Lock, s.mu.Unlock, func() { s.remove(place) })
	}
	return nil
}
