package keyedlock

import (
	"container/list"
	"maps"
	"sync"

	"github.com/nibs/nibs/internal/local"
)

// A shard has the locks of some keys. A lock exists exactly while it is held: the
// last unlock hands it straight to the first waiter, or else deletes it. So a
// lock with waiters is never free, and none is ever left to the GC's timing.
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
	holder  local.ID
	depth   int
	waiters *list.List // of *waiter; nil until the first
}

type waiter struct {
	id      local.ID
	granted chan struct{} // fresh, so that it belongs to the waiter's synctest bubble
	place   *list.Element // nil once granted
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

func (s *shard[K]) lock(key K, self local.ID) {
	if _, w := s.take(key, self, true); w != nil {
		<-w.granted
	}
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
	case queue:
		if held.waiters == nil {
			held.waiters = list.New()
		}
		w = &waiter{id: self, granted: make(chan struct{})}
		w.place = held.waiters.PushBack(w)
	}
	s.mu.Unlock()
	return taken, w
}

// withdraw takes w out of the queue. It fails if w has been given the lock.
func (s *shard[K]) withdraw(key K, w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.place == nil {
		return false
	}
	s.find(key).waiters.Remove(w.place)
	return true
}

func (s *shard[K]) unlock(key K, self local.ID) {
	s.mu.Lock()
	switch held := s.find(key); {
	case held == nil:
		s.mu.Unlock()
		panic("keyedlock: unlock of a key that is not locked; unlock once for each lock, or use Do")
	case held.holder != self:
		s.mu.Unlock()
		panic("keyedlock: unlock of a key that another goroutine holds; unlock on the goroutine that locked")
	case held.depth > 1:
		held.depth--
	case held.waiters != nil && held.waiters.Len() > 0:
		w := held.waiters.Remove(held.waiters.Front()).(*waiter)
		held.holder, w.place = w.id, nil
		s.mu.Unlock()
		close(w.granted)
		return
	case held == &s.first:
		var zero K
		s.firstKey, s.first = zero, lock{}
	default:
		s.deleteOther(key)
	}
	s.mu.Unlock()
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
