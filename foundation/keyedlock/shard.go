package keyedlock

import (
	"container/list"
	"maps"
	"sync"

	"github.com/nibs/nibs/internal/local"
)

// A shard has the locks of some keys. A lock exists exactly while it is held or
// awaited, so none is ever left to the GC's timing.
//
// The last unlock frees the lock and wakes the first waiter. Waking is slow, so
// running goroutines may take the lock meanwhile. If the waiter finds it taken,
// it is owed the lock, and the next unlock hands it over. So a lock is free only
// while its first waiter is waking.
//
// Most shards have one lock at most, which needs no map. No user code runs under
// mu, and nobody parks while holding it.
type shard[K comparable] struct {
	mu       sync.Mutex
	firstKey K
	first    lock // unused at depth zero
	others   map[K]*lock
	peak     int      // of len(others), since a map never shrinks by itself
	_        [32]byte // keeps neighbours off each other's cache line
}

type lock struct {
	holder  local.ID   // nobody while it is free
	depth   int        // at least one
	waiters *list.List // of *waiter; nil until the first
}

const nobody local.ID = 0

type waiter struct {
	id          local.ID
	wake        chan struct{} // fresh, so that it belongs to the waiter's synctest bubble
	place       *list.Element
	woken, owed bool
}

func (s *shard[K]) find(key K) *lock {
	if s.first.depth > 0 && s.firstKey == key {
		return &s.first
	}
	if len(s.others) == 0 {
		return nil
	}
	return s.others[key]
}

// lock reports whether it took key before done, which may be nil, was closed.
func (s *shard[K]) lock(key K, self local.ID, done <-chan struct{}) bool {
	taken, w := s.take(key, self, true)
	for !taken {
		select {
		case <-w.wake:
			taken = s.claim(key, w)
		case <-done:
			return !s.withdraw(key, w)
		}
	}
	return true
}

// take locks key if it can. Otherwise it queues a waiter, if asked to.
func (s *shard[K]) take(key K, self local.ID, queue bool) (taken bool, w *waiter) {
	s.mu.Lock()
	switch held := s.find(key); {
	case held == nil:
		s.insert(key, self)
		taken = true
	case held.holder == self:
		held.depth++
		taken = true
	case held.holder == nobody:
		held.holder, taken = self, true
	case queue:
		if held.waiters == nil {
			held.waiters = list.New()
		}
		w = &waiter{id: self, wake: make(chan struct{}, 1)}
		w.place = held.waiters.PushBack(w)
	}
	s.mu.Unlock()
	return taken, w
}

// claim reports whether w, which has woken, gets the lock.
func (s *shard[K]) claim(key K, w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.find(key)
	if held.holder == nobody {
		held.passTo(w)
	}
	w.owed = true
	return held.holder == w.id
}

func (l *lock) passTo(w *waiter) {
	l.holder = w.id
	l.waiters.Remove(w.place)
}

// withdraw takes w out of the queue. It fails if w has been handed the lock.
func (s *shard[K]) withdraw(key K, w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.find(key)
	if held.holder == w.id {
		return false
	}
	if held.waiters.Remove(w.place); held.holder == nobody {
		s.free(key, held)
	}
	return true
}

func (s *shard[K]) unlock(key K, self local.ID) {
	s.mu.Lock()
	switch held := s.find(key); {
	case held == nil || held.holder == nobody:
		s.mu.Unlock()
		panic("keyedlock: unlock of a key that is not locked; unlock once for each lock, or use Do")
	case held.holder != self:
		s.mu.Unlock()
		panic("keyedlock: unlock of a key that another goroutine holds; unlock on the goroutine that locked")
	case held.depth > 1:
		held.depth--
	default:
		s.free(key, held)
	}
	s.mu.Unlock()
}

// free offers a lock to its first waiter, or else deletes it.
func (s *shard[K]) free(key K, held *lock) {
	switch {
	case held.waiters != nil && held.waiters.Len() > 0:
		held.offer(held.waiters.Front().Value.(*waiter))
	case held == &s.first:
		var zero K
		s.firstKey, s.first = zero, lock{}
	default:
		s.deleteOther(key)
	}
}

func (l *lock) offer(w *waiter) {
	if l.holder = nobody; w.owed {
		l.passTo(w)
	}
	if w.owed || !w.woken {
		w.woken = true
		w.wake <- struct{}{} // never blocks: w is owed only once it has received
	}
}

func (s *shard[K]) insert(key K, holder local.ID) {
	if s.first.depth == 0 {
		s.firstKey, s.first = key, lock{holder: holder, depth: 1}
		return
	}
	if s.others == nil {
		s.others = make(map[K]*lock)
	}
	s.others[key] = &lock{holder: holder, depth: 1}
	s.peak = max(s.peak, len(s.others))
}

func (s *shard[K]) deleteOther(key K) {
	const smallestMap = 8
	delete(s.others, key)
	if s.peak > smallestMap && len(s.others) <= s.peak/4 {
		s.others, s.peak = maps.Collect(maps.All(s.others)), len(s.others)
	}
}

func (s *shard[K]) len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.others) + min(s.first.depth, 1)
}
