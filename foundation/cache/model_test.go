package cache_test

import (
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/cache"
)

// The model keeps every object in use, so the cache must behave as a map. What
// it keeps alive is worked out from the admissions and releases that it reports.
func TestAgainstAModel(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		model, kept, limit := map[int]*item{}, map[*item]bool{}, 30
		c := cache.New(limit,
			cache.WithCost(func(_ int, v *item) int {
				kept[v] = limit == 0 || v.cost <= limit
				return v.cost
			}),
			cache.WithReleaseHook(func(_ int, v *item, _ cache.Cause) {
				require.True(t, kept[v], "seed %d: released twice", seed)
				delete(kept, v)
			}))
		for range 2000 {
			key, fresh := random.IntN(40), &item{cost: random.IntN(12)}
			switch n := random.IntN(100); {
			case n < 30:
				require.True(t, model[key] == value(c.Load(key)), "seed %d", seed)
			case n < 60:
				if model[key] == nil {
					model[key] = fresh
				}
				require.Same(t, model[key], value(c.LoadOrCompute(key, func() (*item, error) { return fresh, nil })), "seed %d", seed)
			case n < 80:
				model[key] = fresh
				c.Store(key, fresh)
			case n < 93:
				delete(model, key)
				c.Delete(key)
			case n < 96:
				limit = random.IntN(8) * 8
				c.SetLimit(limit)
			case n < 99:
				c.Shed(random.Float64())
			default:
				clear(model)
				c.Clear()
			}
			maps.DeleteFunc(kept, func(_ *item, isKept bool) bool { return !isKept })
			total := 0
			for v := range kept {
				total += v.cost
			}
			require.Equal(t, total, c.Cost(), "seed %d", seed)
			require.True(t, limit == 0 || total <= limit, "seed %d", seed)
		}
		require.True(t, maps.Equal(model, maps.Collect(c.All())), "seed %d", seed)
		require.Len(t, survivors(c), len(kept), "seed %d", seed)
	}
}

// repeatWhile runs each step in a loop on a goroutine of its own until main returns.
func repeatWhile(main func(), steps ...func()) {
	var stop atomic.Bool
	var group sync.WaitGroup
	defer group.Wait()
	defer stop.Store(true)
	for _, step := range steps {
		group.Go(func() {
			for !stop.Load() {
				step()
			}
		})
	}
	main()
}

func TestOneKeyNeverHasTwoLiveObjects(t *testing.T) {
	c := cache.New[int, item](2)
	var last [16]collector.WeakVar[*item]
	use := func() {
		key := rand.IntN(len(last))
		got, _ := c.LoadOrCompute(key, func() (*item, error) {
			fresh := new(item)
			assert.Nil(t, last[key].Swap(fresh), "loaded while the last object lives")
			return fresh, nil
		})
		assert.Same(t, got, last[key].Load())
	}
	repeatWhile(func() {
		for range 10 {
			c.Shed(1)
			collector.CollectExhaustively()
		}
	}, use, use, use)
	assert.LessOrEqual(t, len(survivors(c)), 2)
}

func TestRemovedObjectsNeitherComeBackNorStayPinned(t *testing.T) {
	c := cache.New(2, cache.WithReleaseHook(func(int, *item, cache.Cause) {}))
	var removed []weak.Pointer[item]
	find := func() { c.Load(0) }
	steps := 30000
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		steps = 3000 // each takes some thirty times as long
	}
	repeatWhile(func() {
		for i := range steps {
			old := new(item)
			c.Store(0, old)
			switch i % 3 {
			case 0:
				c.Delete(0)
			case 1:
				c.Clear()
			default:
				c.Store(0, new(item))
			}
			require.False(t, old == value(c.Load(0)), "step %d", i)
			removed = append(removed, weak.Make(old))
		}
	}, find, find, func() { c.LoadOrCompute(0, newItem) }, func() { c.Shed(1) })
	collector.CollectExhaustively()
	for i, old := range removed {
		require.Nil(t, old.Value(), "step %d", i)
	}
	assert.Equal(t, c.Len(), c.Cost())
}
