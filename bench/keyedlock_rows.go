package main

import (
	"sync"

	"github.com/nibs/nibs/foundation/keyedlock"
)

func init() {
	type do = func(key int, task func())
	scoped := func() do { return new(keyedlock.Locks[int]).Do }
	paired := func() do {
		l := new(keyedlock.Locks[int])
		return func(key int, task func()) { l.Lock(key); task(); l.Unlock(key) }
	}
	withContext := func() do {
		l, ctx := new(keyedlock.Locks[int]), cancellable()
		return func(key int, task func()) { exitOn(l.DoContext(ctx, key, task)) }
	}
	pairedWithContext := func() do {
		l, ctx := new(keyedlock.Locks[int]), cancellable()
		return func(key int, task func()) { exitOn(l.LockContext(ctx, key)); task(); l.Unlock(key) }
	}
	tried := func() do {
		l := new(keyedlock.Locks[int])
		return func(key int, task func()) { must(l.TryLock(key)); task(); l.Unlock(key) }
	}
	handRolled := func() do { return new(countedMutexes).do }

	add := func(name string, keys int, callers func() int, nibs func() do) {
		locking := func(open func() do) workload {
			return func(m *meter, keys int) { lockEach(m, open(), keys, callers()) }
		}
		widerRows = append(widerRows, versus(name, []int{keys}, "counted", locking(nibs), locking(handRolled)))
	}
	add("keyedlock-do", 1000, alone, scoped)
	add("keyedlock-lock", 1000, alone, paired)
	add("keyedlock-context", 1000, alone, withContext)
	add("keyedlock-lock-context", 700, alone, pairedWithContext)
	add("keyedlock-try", 1e5, alone, tried)
	add("keyedlock-spread", 1000, cores, scoped)
	add("keyedlock-contended", 1, crowd, scoped)
	add("keyedlock-few-keys", 7, crowd, scoped)
}

func lockEach(m *meter, do func(key int, task func()), keys, callers int) {
	rounds := m.fixed(20000)
	m.repeat(func() int {
		together(callers, func(caller int) {
			for i := range rounds {
				do((i+caller*keys/callers)%keys, doNothing)
			}
		})
		return callers * rounds
	})
}

// countedMutexes keeps a mutex for each key in use, in shards that each keep a
// spare. It has no re-entry, order of arrival or cancellation.
type countedMutexes [16]struct {
	mu    sync.Mutex
	inUse map[int]*countedMutex
	spare *countedMutex
	_     [64]byte
}

type countedMutex struct {
	sync.Mutex
	users int
}

func (c *countedMutexes) do(key int, task func()) {
	s := &c[uint64(key)*0x9e3779b97f4a7c15>>60]
	s.mu.Lock()
	l := s.inUse[key]
	if l == nil {
		if l, s.spare = s.spare, nil; l == nil {
			l = new(countedMutex)
		}
		if s.inUse == nil {
			s.inUse = map[int]*countedMutex{}
		}
		s.inUse[key] = l
	}
	l.users++
	s.mu.Unlock()

	l.Lock()
	defer func() {
		l.Unlock()
		s.mu.Lock()
		if l.users--; l.users == 0 {
			delete(s.inUse, key)
			s.spare = l
		}
		s.mu.Unlock()
	}()
	task()
}
