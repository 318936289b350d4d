package main

import (
	"iter"

	"github.com/maypok86/otter/v2"

	"github.com/nibs/nibs/foundation/cache"
)

// A wholeCache has the other calls of a cache.
type wholeCache interface {
	Load(key int) (*object, bool)
	Store(key int, value *object)
	Delete(key int)
	Clear()
	Shed(fraction float64)
	SetLimit(limit int)
	All() iter.Seq2[int, *object]
}

// onFullCache times step, which is given the cached objects.
func onFullCache(step func(c wholeCache, objects []*object) (ops int)) []contender {
	return onFullCacheWith(step, func(limit int) otterOptions { return otterOptions{MaximumSize: limit} })
}

type otterOptions = otter.Options[int, *object]

func onFullCacheWith(step func(wholeCache, []*object) int, peer func(limit int) otterOptions, own ...cache.Option[int, object]) []contender {
	on := func(newCache func(limit int) wholeCache) workload {
		return func(m *meter, size int) {
			c, objects := newCache(size), generate(size, newObject)
			storeAll(c, objects)
			shuffle(objects)
			settle()
			m.repeat(func() int { return step(c, objects) })
		}
	}
	return []contender{
		{"nibs", ours, on(func(limit int) wholeCache { return cache.New(limit, own...) })},
		{"tiered", expert, on(func(limit int) wholeCache {
			return &twoTiers{otter.Must(new(peer(limit))), newXsyncWeakValues().(*xsyncWeakValues)}
		})},
	}
}

func storeAll(c wholeCache, objects []*object) int {
	for _, o := range objects {
		c.Store(o.id, o)
	}
	return len(objects)
}

// loadOnAllCores has each core load the same popular keys.
func loadOnAllCores(c wholeCache, objects []*object) int {
	popular := objects[:min(len(objects), 1000)]
	together(cores(), func(int) {
		for i := range stepOps {
			want := popular[i%len(popular)]
			got, _ := c.Load(want.id)
			must(got == want)
		}
	})
	return cores() * stepOps
}

func walkCache(c wholeCache, objects []*object) (seen int) {
	for range c.All() {
		seen++
	}
	expect("objects", seen, len(objects))
	return seen
}

// refilling times the removal of objects, and storing them again.
func refilling(remove func(wholeCache, []*object)) []contender {
	return onFullCache(func(c wholeCache, objects []*object) int {
		remove(c, objects)
		return storeAll(c, objects)
	})
}

func deleteAll(c wholeCache, objects []*object) {
	for _, o := range objects {
		c.Delete(o.id)
	}
}

func halveAndRestore(c wholeCache, objects []*object) {
	c.SetLimit(len(objects) / 2)
	c.SetLimit(len(objects))
}

// storeUnseen has each store evict. The ids of objects keep count of the keys used.
func storeUnseen(c wholeCache, objects []*object) int {
	for _, o := range objects {
		o.id += len(objects)
		c.Store(o.id, newObject(o.id))
	}
	return len(objects)
}

func costedCaches() []contender {
	return onFullCacheWith(storeUnseen, func(limit int) otterOptions {
		return otterOptions{MaximumWeight: uint64(limit), Weigher: func(key int, _ *object) uint32 { return uint32(1 + key%3) }}
	}, cache.WithCost(func(key int, _ *object) int { return 1 + key%3 }))
}

// hookedCaches gives otter the hook that starts no goroutine.
func hookedCaches() []contender {
	return onFullCacheWith(storeUnseen, func(limit int) otterOptions {
		return otterOptions{MaximumSize: limit, OnAtomicDeletion: func(e otter.DeletionEvent[int, *object]) { must(e.Value != nil) }}
	}, cache.WithReleaseHook(func(_ int, value *object, _ cache.Cause) { must(value != nil) }))
}

// worstLookup finds the slowest call among those that fill a cache and then evict.
func worstLookup(newCache func(limit, capacity int) objectCache, presized bool) workload {
	return func(m *meter, size int) {
		capacity := 0
		if presized {
			capacity = size
		}
		m.repeat(func() int {
			get := newCache(size, capacity)
			for key := range size + size/10 {
				m.timeCall(func() { get(key) })
			}
			return size + size/10
		})
	}
}

// twoTiers is the tiered cache with writes. They don't change both tiers at once,
// so it is right only while writes to one key don't race.
type twoTiers struct {
	kept  *otter.Cache[int, *object]
	inUse *xsyncWeakValues
}

func (t *twoTiers) Load(key int) (*object, bool) {
	if value, ok := t.kept.GetIfPresent(key); ok {
		return value, true
	}
	_, value := t.inUse.loadEach([]int{key})
	if value != nil {
		t.kept.Set(key, value)
	}
	return value, value != nil
}

func (t *twoTiers) Store(key int, value *object) {
	t.inUse.storeEach([]int{key}, []*object{value})
	t.kept.Set(key, value)
}

func (t *twoTiers) Delete(key int) { t.inUse.Delete(key); t.kept.Invalidate(key) }
func (t *twoTiers) Clear()         { t.inUse.Clear(); t.kept.InvalidateAll() }

func (t *twoTiers) SetLimit(limit int) { t.kept.SetMaximum(uint64(limit)) }

func (t *twoTiers) Shed(fraction float64) {
	limit := t.kept.GetMaximum()
	t.kept.SetMaximum(uint64((1 - fraction) * float64(t.kept.EstimatedSize())))
	t.kept.SetMaximum(limit)
}

func (t *twoTiers) All() iter.Seq2[int, *object] {
	return func(yield func(int, *object) bool) {
		for key, ref := range t.inUse.AllRelaxed() {
			if value := ref.Value(); value != nil && !yield(key, value) {
				return
			}
		}
	}
}
