package keyedlock

import (
	"context"
	"hash/maphash"

	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/local"
)

// Locks has a lock for each value of K. The zero value is ready, and takes a
// kilobyte or two. Don't copy it.
//
// Keys match as in a Go map, and are kept alive while held. A key that doesn't
// equal itself, such as NaN, could never be unlocked, so every method panics on
// one.
type Locks[K comparable] struct {
	shards [16]shard[K]
}

var seed = maphash.MakeSeed()

// shardOf panics for a bad key before any mutex is held.
func (l *Locks[K]) shardOf(key K) *shard[K] {
	if itself := key; key != itself {
		panic("keyedlock: the key doesn't equal itself, so it could never be unlocked; keep NaN out of keys")
	}
	return &l.shards[hold.HashComparable(seed, key)%uint64(len(l.shards))]
}

// Do calls fn with key locked, and unlocks it even if fn panics or calls
// [runtime.Goexit].
func (l *Locks[K]) Do(key K, fn func()) {
	s, self := l.shardOf(key), local.Self()
	s.lock(key, self, nil)
	defer s.unlock(key, self)
	fn()
}

// DoContext is [Locks.Do] that gives up as [Locks.LockContext] does, without
// calling fn.
func (l *Locks[K]) DoContext(ctx context.Context, key K, fn func()) error {
	if err := l.LockContext(ctx, key); err != nil {
		return err
	}
	defer l.Unlock(key)
	fn()
	return nil
}

// Lock waits until no other goroutine holds key, and takes it.
func (l *Locks[K]) Lock(key K) { l.shardOf(key).lock(key, local.Self(), nil) }

// LockContext is [Locks.Lock] that gives up once ctx is done, even if key is
// free. It then returns ctx.Err() and has changed nothing.
func (l *Locks[K]) LockContext(ctx context.Context, key K) error {
	s := l.shardOf(key)
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.lock(key, local.Self(), ctx.Done()) {
		return ctx.Err()
	}
	return nil
}

// TryLock takes key unless another goroutine holds it, and reports whether it
// did.
func (l *Locks[K]) TryLock(key K) bool {
	taken, _ := l.shardOf(key).take(key, local.Self(), false)
	return taken
}

// Unlock undoes one lock of key. It panics, and changes nothing, unless the
// calling goroutine holds key.
func (l *Locks[K]) Unlock(key K) { l.shardOf(key).unlock(key, local.Self()) }

// Len returns the number of keys that are held or awaited. It is exact only if
// none is locked or unlocked meanwhile.
func (l *Locks[K]) Len() (n int) {
	for i := range l.shards {
		n += l.shards[i].len()
	}
	return n
}

// Lets the user's package inline what Locks needs from our internal packages.
var _ *Locks[int]
