package main

import (
	"context"
	"math/rand/v2"

	"github.com/maypok86/otter/v2"

	"github.com/nibs/nibs/foundation/cache"
)

func init() {
	likeTiered := timesExpert(1)
	widerRows = append(widerRows,
		newRow("cache-hit", smallAndMedium, caching(cachedKeys), likeTiered),
		newRow("cache-miss", smallAndMedium, caching(unseenKeys), likeTiered),
		newRow("cache-skewed", smallAndMedium, caching(skewedKeys), likeTiered),
		newRow("cache-all-cores", smallAndMedium, onFullCache(loadOnAllCores), likeTiered),
		newRow("cache-store", smallAndMedium, onFullCache(storeAll), likeTiered),
		newRow("cache-iterate", smallAndMedium, onFullCache(walkCache), likeTiered),
		newRow("cache-delete", smallAndMedium, refilling(deleteAll), likeTiered),
		newRow("cache-clear", smallAndMedium, refilling(func(c wholeCache, _ []*object) { c.Clear() }), likeTiered),
		newRow("cache-shed", smallAndMedium, refilling(func(c wholeCache, _ []*object) { c.Shed(0.5) }), likeTiered),
		newRow("cache-set-limit", thousands, refilling(halveAndRestore), likeTiered),
		newRow("cache-cost", thousands, costedCaches(), likeTiered),
		newRow("cache-release-hook", thousands, hookedCaches(), likeTiered),
		newRow("cache-context-hit", thousands, cachingBy(newContextCache, cachedKeys), likeTiered),
		newRow("cache-context-miss", thousands, cachingBy(newContextCache, unseenKeys), likeTiered),
		versus("cache-worst-growing", large, "tiered", worstLookup(newNibsCache, false), worstLookup(newTieredCache, false)).in(worstTime).steadily(),
		versus("cache-worst-presized", large, "tiered", worstLookup(newNibsCache, true), worstLookup(newTieredCache, true)).in(worstTime).steadily(),
	)
}

// An objectCache returns the object for a key, making one if it has none.
type objectCache func(key int) *object

func newNibsCache(limit, capacity int) objectCache {
	c := cache.New(limit, cache.WithCapacity[int, object](capacity))
	return func(key int) *object {
		value, _ := c.LoadOrCompute(key, func() (*object, error) { return newObject(key), nil })
		return value
	}
}

func newContextCache(limit, _ int) objectCache {
	c, ctx := cache.New[int, object](limit), cancellable()
	return func(key int) *object {
		value, _ := c.LoadOrComputeContext(ctx, key, func(context.Context) (*object, error) { return newObject(key), nil })
		return value
	}
}

// newOtterCache has no weak tier, so it does less than the others.
func newOtterCache(limit, capacity int) objectCache {
	return otterBefore(limit, capacity, newObject)
}

// newTieredCache looks among weak pointers before it makes an object. Otter's
// lock on the key makes that safe, as long as nothing is deleted or overwritten.
func newTieredCache(limit, capacity int) objectCache {
	inUse := newXsyncWeakValues().(*xsyncWeakValues)
	return otterBefore(limit, capacity, func(key int) *object {
		_, value := inUse.loadEach([]int{key})
		if value == nil {
			value = newObject(key)
			inUse.storeEach([]int{key}, []*object{value})
		}
		return value
	})
}

func otterBefore(limit, capacity int, load func(key int) *object) objectCache {
	c := otter.Must(&otter.Options[int, *object]{MaximumSize: limit, InitialCapacity: capacity})
	return func(key int) *object {
		value, _ := c.ComputeIfAbsent(key, func() (*object, bool) { return load(key), false })
		return value
	}
}

// caching times lookups, in a full cache, of the keys that order gives.
func caching(order func(size int) (next func() int)) []contender {
	return cachingBy(newNibsCache, order)
}

func cachingBy(own func(limit, capacity int) objectCache, order func(size int) func() int) []contender {
	on := func(newCache func(limit, capacity int) objectCache) workload {
		return func(m *meter, size int) {
			get, next := newCache(size, 0), order(size)
			for key := range size {
				get(key)
			}
			settle()
			m.repeat(func() int {
				for range stepOps {
					key := next()
					expect("as the id", get(key).id, key)
				}
				return stepOps
			})
		}
	}
	return []contender{{"nibs", ours, on(own)}, {"otter", usual, on(newOtterCache)}, {"tiered", expert, on(newTieredCache)}}
}

func cachedKeys(size int) func() int { return roundRobin(randomOrder(generate(size, newInt))) }

func unseenKeys(size int) func() int {
	key := size
	return func() int { key++; return key }
}

func skewedKeys(size int) func() int {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, uint64(10*size))
	return roundRobin(generate(1<<20, func(int) int { return int(zipf.Uint64()) }))
}

func roundRobin(keys []int) func() int {
	i := 0
	return func() int {
		if i++; i == len(keys) {
			i = 0
		}
		return keys[i]
	}
}
