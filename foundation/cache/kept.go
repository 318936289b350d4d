package cache

import (
	"math"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
)

// The index alone says which object a key has. Kept, an otter cache, is the set
// of strong references, and follows it:
//
//   - Whoever changes the index reconciles the key afterwards. That reads the
//     index under otter's lock on the key, so the last to do it sees the last
//     write, and a late admission can't pin an object that has been removed.
//   - Clear finds its keys by walking kept, and may miss an admission that is
//     under way. So an admission looks at the index again once it is visible.
//   - Both happen within write. While no write is under way, all that is kept
//     is in the index, and a hit need not look there.
//
// Otter calls us under its lock on the key. There pins is kept in step, so that a
// hit need not ask otter, and releases are only noted.

// A pin keeps an object alive until it is emptied. Otter's buffers can hold a
// removed entry until some later call, so they must not hold the object itself.
type pin[V any] struct {
	value  atomic.Pointer[V]
	weight uint32
	hits   hits
}

// unlimited is a maximum that leaves room for otter's signed arithmetic.
const unlimited = 1 << 62

func (c *Cache[K, V]) newKept(capacity int) *otter.Cache[K, *pin[V]] {
	return otter.Must(&otter.Options[K, *pin[V]]{
		MaximumWeight: c.maximum(),
		Weigher:       func(_ K, p *pin[V]) uint32 { return p.weight },
		// With none, otter ignores hits until it is half full, and Shed would be blind.
		InitialCapacity:  max(capacity, 16),
		OnAtomicDeletion: func(e otter.DeletionEvent[K, *pin[V]]) { c.release(e.Key, e.Value, Evicted) },
		Executor:         func(maintain func()) { maintain() },
		Logger:           &otter.NoopLogger{},
	})
}

func (c *Cache[K, V]) maximum() uint64 {
	if limit := c.limit.Load(); limit > 0 {
		return min(uint64(limit), unlimited)
	}
	return unlimited
}

// write runs change, which calls no user code, and then evicts and calls hooks.
func (c *Cache[K, V]) write(change func()) {
	c.mustBeMade()
	func() {
		c.writers.Add(1)
		defer c.writers.Add(-1)
		change()
	}()
	c.kept.CleanUp() // otter leaves our write for a later call if it was busy
	c.releases.report()
}

// resize runs change, which calls no user code, and then applies the limit.
func (c *Cache[K, V]) resize(change func()) {
	c.mustBeMade()
	c.resizing.Lock()
	change()
	c.kept.SetMaximum(c.maximum())
	c.resizing.Unlock()
	c.releases.report()
}

// admit keeps an object that was found in the index.
func (c *Cache[K, V]) admit(key K, value *V) {
	if c.releases.inHook() {
		return
	}
	cost := c.cost(key, value)
	c.write(func() { c.keep(key, value, cost) })
}

func (c *Cache[K, V]) keep(key K, value *V, cost int) {
	c.reconcile(key, value, cost, Deleted)
	c.epochs.noteAdmission(c.kept.EstimatedSize)
	if current, _ := c.index.Load(key); current != value {
		c.reconcile(key, nil, 0, Cleared)
	}
}

// reconcile releases what is kept for key unless the index has it, and keeps
// offered, which may be nil, if the index has that. ifAbsent is the cause to
// give if the index has nothing.
func (c *Cache[K, V]) reconcile(key K, offered *V, cost int, ifAbsent Cause) {
	cost = max(cost, 0)
	c.kept.Compute(key, func(old *pin[V], found bool) (*pin[V], otter.ComputeOp) {
		current, present := c.index.Load(key)
		op := otter.CancelOp
		if found && old.value.Load() != current {
			cause := ifAbsent
			if present {
				cause = Replaced
			}
			c.release(key, old, cause)
			op = otter.InvalidateOp
		}
		if !present || offered != current {
			return nil, op
		}
		if uint64(cost) > c.maximum() {
			return nil, otter.InvalidateOp
		}
		if found {
			old.value.Store(nil) // released above, or else moving to the new pin
		}
		p := &pin[V]{weight: uint32(min(uint64(cost), math.MaxUint32))}
		p.value.Store(offered)
		c.pins.Store(key, p)
		return p, otter.WriteOp
	})
}

// release empties p, and notes that for the hooks unless it was empty.
func (c *Cache[K, V]) release(key K, p *pin[V], cause Cause) {
	if value := p.value.Swap(nil); value != nil {
		c.pins.CompareAndDelete(key, p)
		c.releases.note(release[K, V]{key, value, cause})
	}
}
