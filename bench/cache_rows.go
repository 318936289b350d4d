package main

import (
	"math/rand/v2"

	"github.com/maypok86/otter/v2"

	"github.com/nibs/nibs/foundation/cache"
)

// An objectCache returns the object for a key, making one if it has none.
type objectCache func(key int) *object

func newNibsCache(limit, capacity int) objectCache {
	c := cache.New(limit, cache.WithCapacity[int, object](capacity))
	return func(key int) *object {
		value, _ := c.LoadOrCompute(key, func() (*object, error) { return newObject(key), nil })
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
	timed := func(newCache func(limit, capacity int) objectCache) func(*meter, int) {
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
	return []contender{{"nibs", ours, timed(newNibsCache)}, {"otter", usual, timed(newOtterCache)}, {"tiered", expert, timed(newTieredCache)}}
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

func init() {
	add := func(name string, contenders []contender) {
		widerRows = append(widerRows, row{name: "cache-" + name, sizes: []int{1e3, 1e5}, unit: wallTime, contenders: contenders, targets: []target{timesExpert(1)}})
	}
	add("hit", caching(cachedKeys))
	add("miss", caching(unseenKeys))
	add("skewed", caching(skewedKeys))
	add("all-cores", onFullCache(loadOnAllCores))
	add("store", onFullCache(storeAll))
	add("iterate", onFullCache(walkCache))
	add("delete", refilling(deleteAll))
	add("clear", refilling(func(c wholeCache, _ []*object) { c.Clear() }))
	add("shed", refilling(func(c wholeCache, _ []*object) { c.Shed(0.5) }))
	worst := func(name string, presized bool) {
		widerRows = append(widerRows, row{
			name: "cache-worst-" + name, sizes: []int{1e6}, unit: worstTime, steady: true, targets: []target{timesExpert(1)},
			contenders: []contender{{"nibs", ours, worstLookup(newNibsCache, presized)}, {"tiered", expert, worstLookup(newTieredCache, presized)}},
		})
	}
	worst("growing", false)
	worst("presized", true)
}
