package cache

import (
	"context"
	"fmt"
	"iter"
	"math"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/maypok86/otter/v2"

	"github.com/nibs/nibs/foundation/internal/coding"
	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// A Cache maps keys to objects, and keeps the most useful of them alive. Make
// one with [New], and don't copy it.
type Cache[K comparable, V any] struct {
	index    table.Table[K, *V]       // the truth, with weak values
	kept     *otter.Cache[K, *pin[V]] // follows the index: see kept.go
	pins     table.Table[K, *pin[V]]  // mirrors kept, for hits
	writers  atomic.Int32             // calls during which kept may contradict the index
	self     *Cache[K, V]
	epochs   epochs
	cost     func(K, *V) int
	releases releases[K, V]
	count    header.CountOffset // a counted object can die while it is kept

	limit    atomic.Int64
	resizing sync.Mutex // guards changes to limit and to the maximum of kept
}

// New returns an empty cache that keeps at most limit objects alive or, with
// [WithCost], objects of that total cost. A limit of 0 means no limit. New
// panics if V has size zero or is an interface type.
func New[K comparable, V any](limit int, options ...Option[K, V]) *Cache[K, V] {
	mustBeLimit("cache.New", limit)
	if t := reflect.TypeFor[V](); t.Kind() == reflect.Interface {
		panic(fmt.Sprintf("cache.New: V is the interface type %v, but a cache holds pointers to objects; wrap it in a struct", t))
	}
	c := &Cache[K, V]{cost: func(K, *V) int { return 1 }}
	c.self = c
	var capacity int
	for _, option := range options {
		capacity = max(capacity, option.capacity)
		if option.cost != nil {
			c.cost = option.cost
		}
		if option.hook != nil {
			c.releases.hooks = append(c.releases.hooks, option.hook)
		}
	}
	c.index.Init(table.Config[K, *V]{Name: "cache", Keys: hold.Strong[K](), Values: hold.Weakly[*V]("cache.New")})
	c.pins.Init(table.Config[K, *pin[V]]{Name: "cache", Keys: hold.Strong[K](), Values: hold.Strong[*pin[V]](), Unlisted: true})
	c.count = header.CountOffsetOf(reflect.TypeFor[V]())
	c.limit.Store(int64(limit))
	c.kept = c.newKept(capacity)
	return c
}

func (c *Cache[K, V]) mustBeMade() {
	if c.self != c {
		panic("cache: the Cache is zero or a copy; make it with New, and keep the pointer")
	}
}

// Load returns the object for key, and whether there is one. It admits an
// evicted object again.
func (c *Cache[K, V]) Load(key K) (value *V, ok bool) {
	c.mustBeMade()
	agreed := c.writers.Load() == 0
	var pinned *V
	if p, ok := c.pins.Load(key); ok {
		if p.hits.worthTelling(&c.epochs) {
			c.kept.GetIfPresent(key)
		}
		if pinned = p.value.Load(); pinned != nil && agreed && !c.count.Hides(unsafe.Pointer(pinned)) {
			return pinned, true
		}
	}
	if value, ok = c.index.Load(key); ok && value != pinned {
		c.admit(key, value)
	} else if !ok && pinned != nil && c.count.Hides(unsafe.Pointer(pinned)) {
		c.write(func() { c.reconcile(key, nil, 0, Deleted) })
	}
	return value, ok
}

// LoadOrCompute returns the object for key. If there is none, it calls load and
// stores the result, unless that is an error. It panics if the result is nil.
//
// One loader runs for a key at a time. Other callers wait and share its result
// or error; if it panics or exits, one of them runs its own. A write to the key
// meanwhile doesn't wait, and wins: the loaded object is not stored, and callers
// get the written one or, after Delete or Clear, the loaded one. A loader may
// ask for other keys, and panics if it comes round to its own.
func (c *Cache[K, V]) LoadOrCompute(key K, load func() (*V, error)) (*V, error) {
	return c.loadOrCompute(context.Background(), key, load)
}

// LoadOrComputeContext is [Cache.LoadOrCompute] that, once ctx is done, neither
// starts a loader nor waits for one, and returns ctx.Err(). A loader that fails
// after its own context is done fails only its own caller.
func (c *Cache[K, V]) LoadOrComputeContext(ctx context.Context, key K, load func(context.Context) (*V, error)) (*V, error) {
	return c.loadOrCompute(ctx, key, func() (*V, error) { return load(ctx) })
}

func (c *Cache[K, V]) loadOrCompute(ctx context.Context, key K, load func() (*V, error)) (*V, error) {
	if value, ok := c.Load(key); ok {
		return value, nil
	}
	value, err := c.index.LoadOrCompute(ctx, key, func() (*V, error) {
		value, err := load()
		if value == nil && err == nil {
			panic("cache: the loader returned nil; return an object or an error")
		}
		return value, err
	})
	if err == nil {
		c.admit(key, value)
	}
	return value, err
}

// Store sets the object for key, and its cost. It panics if value is nil.
// Storing the object that is already kept only updates the cost.
func (c *Cache[K, V]) Store(key K, value *V) {
	if value == nil {
		panic("cache.Store: value is nil; give an object, or use Delete")
	}
	c.mustBeMade()
	cost := c.cost(key, value)
	c.write(func() {
		c.index.Store(key, value)
		c.keep(key, value, cost)
	})
}

// Delete forgets the object for key, even if it is in use.
func (c *Cache[K, V]) Delete(key K) {
	c.write(func() {
		c.index.Delete(key)
		c.reconcile(key, nil, 0, Deleted)
	})
}

// Clear forgets all objects, even those in use. Those stored while it runs may
// stay. To free memory and still find what is in use, call [Cache.Shed].
func (c *Cache[K, V]) Clear() {
	c.write(func() {
		c.index.Clear()
		for key := range c.kept.Keys() {
			c.reconcile(key, nil, 0, Cleared)
		}
	})
}

// All iterates over the objects that Load would find, in no set order, without
// counting as a use. The cache may change meanwhile, also from the loop body.
// An object that is present throughout is seen exactly once.
func (c *Cache[K, V]) All() iter.Seq2[K, *V] { return c.index.All() }

// Len returns the number of objects that Load would find, in constant time. It
// counts evicted ones until they have died and been swept; it is exact after
// collector.CollectExhaustively.
func (c *Cache[K, V]) Len() int { return c.index.Len() }

// String returns the objects that Load would find, sorted, as fmt prints a map.
// It shows 100 at most.
func (c *Cache[K, V]) String() string {
	if c.self == nil {
		return "cache[]"
	}
	return coding.FormatMap("cache", c, c.All())
}

// Cost returns what counts against the limit: the number of objects that the
// cache keeps alive or, with [WithCost], their total cost.
func (c *Cache[K, V]) Cost() int {
	c.mustBeMade()
	return int(min(c.kept.WeightedSize(), math.MaxInt))
}

// Limit returns the limit, or 0 if there is none.
func (c *Cache[K, V]) Limit() int { return int(c.limit.Load()) }

// SetLimit changes the limit, and at once evicts what no longer fits. A limit
// of 0 means no limit.
func (c *Cache[K, V]) SetLimit(limit int) {
	mustBeLimit("cache.SetLimit", limit)
	c.resize(func() { c.limit.Store(int64(limit)) })
}

// Shed evicts the least useful objects, until at least the given fraction of
// [Cache.Cost] is gone. The limit stays as it is. Call it when memory is short.
// A cache with no limit goes by recency alone.
func (c *Cache[K, V]) Shed(fraction float64) {
	if !(0 <= fraction && fraction <= 1) {
		panic(fmt.Sprintf("cache.Shed: %v is not a fraction; give a number from 0 to 1", fraction))
	}
	c.resize(func() { c.kept.SetMaximum(uint64((1 - fraction) * float64(c.kept.WeightedSize()))) })
}

func mustBeLimit(caller string, limit int) {
	if limit < 0 {
		panic(fmt.Sprintf("%s: the limit %d is negative; give a positive one, or 0 for no limit", caller, limit))
	}
}

// This instantiation lets users' packages inline our internal ones, as in maptable.
var _ *Cache[int, int]
