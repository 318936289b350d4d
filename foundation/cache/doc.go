// Package cache provides a bounded cache that never loses track of an object
// in use.
//
// A [Cache] keeps objects alive up to a limit on their count or cost, choosing
// by recency and frequency. Eviction only ends that: an evicted object that is
// still in use elsewhere is still found, and is then admitted again. So
// [Cache.LoadOrCompute] never makes a second object for a key while the first
// lives, unless you have deleted, overwritten or cleared it.
//
//	images := cache.New(64<<20, cache.WithCost(func(_ string, m *Image) int { return len(m.Pixels) }))
//	logo, err := images.LoadOrCompute("logo", decodeLogo)
//
// Keys match by == and are not copied. A key is held for as long as its object
// lives, so it must not point at that object.
//
// A cache holds no count of a counted object (see package arc), and hides it at
// its last release. Its cost counts until it is next asked for, or evicted. To keep
// one alive, cache an ordinary object that owns the count, as in the Counted example.
//
// A Cache is safe for concurrent use. Operations on one key are linearizable,
// with a death counting as a delete, and a write synchronizes before any read
// that sees it. No lock is held while your code runs: loaders, cost functions,
// hooks and loop bodies may all use the cache, panic or call [runtime.Goexit].
//
// Most hits write no shared memory. Eviction happens within your calls, and so
// does growth, which stalls the writers of a large cache; see [WithCapacity]. An
// idle cache has no goroutine or timer, and a dropped one is collected; there is
// nothing to close.
package cache
