package cache

import "fmt"

// An Option adjusts a new [Cache].
type Option[K comparable, V any] struct {
	cost     func(K, *V) int
	hook     func(K, *V, Cause)
	capacity int
}

// WithCapacity makes room at once for keeping n objects, at some 40 bytes each.
// Without it the record of what is kept doubles as it fills. Writers wait for that,
// for a time in proportion to its size: tenths of a second at a million objects.
func WithCapacity[K comparable, V any](n int) Option[K, V] {
	if n < 0 {
		panic(fmt.Sprintf("cache.WithCapacity: %d is negative; give zero or more", n))
	}
	return Option[K, V]{capacity: n}
}

// WithCost makes the limit one on the sum of cost, in a unit of your choice,
// instead of on the number of objects. An object's cost is asked for each time
// it is stored, loaded or admitted again, so cost must not look up that key.
//
// An object that costs 0 or less is never evicted. One that costs more than the
// limit displaces nothing: it is not kept, but is found while it is in use. Any
// other counts for at most [math.MaxUint32].
func WithCost[K comparable, V any](cost func(key K, value *V) int) Option[K, V] {
	if cost == nil {
		panic("cache.WithCost: cost is nil; give a function, or leave the option out")
	}
	return Option[K, V]{cost: cost}
}

// WithReleaseHook has hook called each time the cache stops keeping an object
// alive: once for each admission, and so not when an evicted object is deleted.
// The object may be in use, and may be admitted again; to clean up after its
// death, use collector.OnFinalize. No hook hears of an admission, so this one
// can't balance an arc.Retain. Several hooks run in the order given.
//
// The hook runs within the call that released the object, or within a
// concurrent one. A cache that dies calls no hooks, so hook may refer to it.
// What a hook looks up or loads is not kept on that account.
func WithReleaseHook[K comparable, V any](hook func(key K, value *V, cause Cause)) Option[K, V] {
	if hook == nil {
		panic("cache.WithReleaseHook: hook is nil; give a function, or leave the option out")
	}
	return Option[K, V]{hook: hook}
}

// A Cause says why a cache stopped keeping an object alive. When writes to a
// key race, it may name either of them.
type Cause uint8

const (
	Evicted  Cause = iota // by the limit or Shed; it is still found while in use
	Deleted               // by Delete
	Replaced              // by a Store of another object
	Cleared               // by Clear
)

// String returns the cause in lower case, such as "evicted".
func (c Cause) String() string {
	if c > Cleared {
		return fmt.Sprintf("Cause(%d)", uint8(c))
	}
	return [...]string{Evicted: "evicted", Deleted: "deleted", Replaced: "replaced", Cleared: "cleared"}[c]
}

// MarshalText returns what [Cause.String] does, for logs.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
