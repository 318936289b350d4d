package cache_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/cache"
	"github.com/nibs/nibs/foundation/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type item struct {
	cost int
	link any
}

type items = cache.Cache[int, item]

var byCost = cache.WithCost(func(_ int, v *item) int { return v.cost })

func newItem() (*item, error)     { return new(item), nil }
func value[V, E any](v V, _ E) V  { return v }
func found(_ *item, ok bool) bool { return ok }

func fill(c *items, from, to int) {
	for key := from; key < to; key++ {
		c.Store(key, &item{cost: 1})
	}
}

// survivors returns what is left once all that is neither kept nor in use has died.
func survivors(c *items) map[int]*item {
	collector.CollectExhaustively()
	return maps.Collect(c.All())
}

func logging(log *[]string) cache.Option[int, item] {
	return cache.WithReleaseHook(func(key int, _ *item, cause cache.Cause) { *log = append(*log, fmt.Sprint(key, " ", cause)) })
}

func TestLimits(t *testing.T) {
	c := cache.New(0, cache.WithCapacity[int, item](500))
	fill(c, 0, 1000)
	assert.Len(t, survivors(c), 1000, "0 is no limit")
	c.SetLimit(1000)
	assert.Len(t, survivors(c), 1000, "a total equal to the limit evicts nothing")
	c.SetLimit(10)
	assert.Len(t, survivors(c), 10)
	fill(c, 1000, 1100)
	assert.Len(t, survivors(c), 10)
	assert.Equal(t, []int{10, 10, 10}, []int{c.Len(), c.Cost(), c.Limit()})
	c.SetLimit(0)
	fill(c, 2000, 2100)
	assert.Len(t, survivors(c), 110)
}

func TestCosts(t *testing.T) {
	var log []string
	c := cache.New(10, byCost, logging(&log))
	c.Store(1, &item{cost: 0})
	c.Store(2, &item{cost: -5})
	assert.Zero(t, c.Cost())
	c.Store(3, &item{cost: 9})
	changing := &item{cost: 4}
	c.Store(3, changing)
	assert.Equal(t, 4, c.Cost())
	changing.cost = 10
	c.Store(3, changing)
	assert.Equal(t, 10, c.Cost())

	for _, cost := range []int{11, math.MaxInt} {
		oversized := &item{cost: cost}
		c.Store(4, oversized)
		assert.Same(t, oversized, value(c.Load(4)))
	}
	assert.Len(t, survivors(c), 3)
	assert.Equal(t, []string{"3 replaced"}, log, "an oversized object displaces nothing")

	changing.cost = 11
	c.Store(3, changing)
	c.Shed(1)
	assert.Equal(t, []string{"3 replaced", "3 evicted"}, log)
	assert.Len(t, survivors(c), 2, "free objects stay")
}

func TestKeysMatchByEqualityAndAreNotCopied(t *testing.T) {
	c, key := cache.New[string, item](0), strings.Repeat("k", 20)
	c.Store(key, new(item))
	assert.True(t, found(c.Load(strings.Clone(key))))
	for held := range c.All() {
		assert.Same(t, unsafe.StringData(key), unsafe.StringData(held))
	}

	floats := cache.New[float64, item](0)
	floats.Store(math.NaN(), new(item))
	assert.Zero(t, floats.Cost(), "what can't be found is not kept")
}

func TestPopularObjectsOutlastAScan(t *testing.T) {
	c := cache.New[int, item](100)
	fill(c, 0, 100)
	for i := range 200 {
		c.Load(i % 10)
	}
	fill(c, 100, 300)
	assert.Subset(t, slices.Collect(maps.Keys(survivors(c))), []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
}

func TestShedSparesWhatWasJustUsedAndLeavesTheLimit(t *testing.T) {
	for _, limit := range []int{100, 0} {
		c := cache.New[int, item](limit)
		fill(c, 0, 100)
		for i := range 30 {
			c.Load(i % 3)
		}
		c.Shed(0.5)
		assert.Equal(t, 50, c.Cost())
		assert.Subset(t, slices.Collect(maps.Keys(survivors(c))), []int{0, 1, 2}, "limit %d", limit)
		fill(c, 100, 150)
		assert.Equal(t, []int{100, limit}, []int{c.Cost(), c.Limit()})
	}
}

func TestShedFollowsHitsLongAfterTheLastWrite(t *testing.T) {
	c := cache.New[int, item](0)
	fill(c, 0, 100)
	for i := range 1000 {
		c.Load(i % 100)
	}
	for i := range 10_000 {
		c.Load(i % 3)
	}
	c.Shed(0.5)
	assert.Subset(t, slices.Collect(maps.Keys(survivors(c))), []int{0, 1, 2})
}

func TestString(t *testing.T) {
	c := cache.New[int, item](0)
	fill(c, 1, 3)
	assert.Regexp(t, `^cache\[1:0x\w+ 2:0x\w+] cache\[]$`, fmt.Sprint(c, new(items)))
}

func TestEvictedObjectInUseIsFoundAndAdmittedAgain(t *testing.T) {
	for _, find := range []func(*items) *item{
		func(c *items) *item { return value(c.Load(1)) },
		func(c *items) *item { return value(c.LoadOrCompute(1, newItem)) },
	} {
		c := cache.New[int, item](10)
		inUse := value(c.LoadOrCompute(1, newItem))
		c.Shed(1)
		assert.Len(t, survivors(c), 1)
		assert.Zero(t, c.Cost(), "iteration admits nothing")
		assert.Same(t, inUse, find(c))
		assert.Len(t, survivors(c), 1, "kept, though no longer in use")
	}
}

func TestWriteDuringALoadOrAnAdmissionWins(t *testing.T) {
	newer := new(item)
	for name, write := range map[string]struct {
		do   func(*items)
		want map[int]*item
	}{
		"Delete": {func(c *items) { c.Delete(1) }, map[int]*item{}},
		"Clear":  {(*items).Clear, map[int]*item{}},
		"Store":  {func(c *items) { c.Store(1, newer) }, map[int]*item{1: newer}},
	} {
		t.Run(name, func(t *testing.T) {
			var c *items
			interrupt := false
			c = cache.New(10, cache.WithCost(func(int, *item) int {
				if interrupt {
					interrupt = false
					write.do(c)
				}
				return 1
			}))
			check := func() {
				assert.True(t, maps.Equal(write.want, survivors(c)))
				assert.True(t, write.want[1] == value(c.Load(1)))
				assert.Equal(t, len(write.want), c.Cost())
			}
			c.LoadOrCompute(1, func() (*item, error) { write.do(c); return newItem() })
			check()

			old := &item{cost: 7}
			c.Store(1, old)
			c.Shed(1)
			interrupt = true
			assert.Same(t, old, value(c.Load(1)))
			check()
		})
	}
}

func TestHooksHearEachReleaseAndMayUseTheCache(t *testing.T) {
	var log []string
	var c *items
	c = cache.New(1, logging(&log), cache.WithReleaseHook(func(key int, _ *item, _ cache.Cause) {
		c.SetLimit(1)
		c.Shed(0)
		c.Delete(-key)
	}))
	fill(c, 1, 2)
	fill(c, 1, 2)
	c.Delete(1)
	fill(c, 2, 3)
	c.Clear()
	fill(c, 3, 5)
	require.Len(t, log, 4)
	assert.Equal(t, []string{"1 replaced", "1 deleted", "2 cleared"}, log[:3])
	assert.Regexp(t, "^[34] evicted$", log[3])
}

func TestHookThatDoesNotReturnLosesNothing(t *testing.T) {
	for _, exit := range []func(){func() { panic("from the hook") }, runtime.Goexit} {
		calls := 0
		c := cache.New(0, cache.WithReleaseHook(func(int, *item, cache.Cause) { calls++; exit() }))
		fill(c, 0, 5)
		done := make(chan any)
		go func() {
			defer func() { done <- recover() }()
			c.Clear()
			t.Error("Clear returned")
		}()
		<-done
		assert.Equal(t, 5, calls)
		fill(c, 5, 6)
		assert.Len(t, survivors(c), 1)
	}
}

func TestLoadersInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[int, item](20000)
		fill(c, 1, 30000) // enough for otter to resize in parallel
		_, err := c.LoadOrCompute(0, func() (*item, error) { return nil, io.EOF })
		assert.ErrorIs(t, err, io.EOF)

		loaded, results := make(chan *item), make(chan *item)
		for range 3 {
			go func() { results <- value(c.LoadOrCompute(0, func() (*item, error) { return <-loaded, nil })) }()
		}
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 1)
		defer cancel()
		_, err = c.LoadOrComputeContext(ctx, 0, func(context.Context) (*item, error) { return newItem() })
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		only := new(item)
		loaded <- only
		for range 3 {
			assert.Same(t, only, <-results)
		}
		c.Shed(1)
		assert.Len(t, survivors(c), 1)
		runtime.KeepAlive(only)
	})
}

func TestIdleCacheHasNoGoroutineAndADroppedOneIsCollected(t *testing.T) {
	var c *items
	c = cache.New(10, cache.WithReleaseHook(func(int, *item, cache.Cause) { c.Len() }))
	fill(c, 0, 100)
	c.Clear()
	c.Store(0, &item{link: c})
	goleak.VerifyNone(t)
	dropped, kept := weak.Make(c), weak.Make(value(c.Load(0)))
	c = nil
	collector.CollectExhaustively()
	assert.Nil(t, dropped.Value())
	assert.Nil(t, kept.Value())
}

func TestMisusePanicsWithCauseAndMend(t *testing.T) {
	c := cache.New[int, item](0)
	for cause, misuse := range map[string]func(){
		"-1 is negative": func() { cache.New[int, item](-1) },
		"-2 is negative": func() { c.SetLimit(-2) },
		"zero":           func() { cache.New[int, struct{}](1) },
		"interface type": func() { cache.New[int, any](1) },
		"is zero":        func() { new(items).Load(1) },
		"a copy":         func() { copied := *cache.New[int, item](1); copied.Delete(1) },
		"-3 is negative": func() { cache.WithCapacity[int, item](-3) },
		"NaN":            func() { c.Shed(math.NaN()) },
		"1.5":            func() { c.Shed(1.5) },
		"value is nil":   func() { c.Store(1, nil) },
		"cost is nil":    func() { cache.WithCost[int, item](nil) },
		"hook is nil":    func() { cache.WithReleaseHook[int, item](nil) },
		"returned nil":   func() { c.LoadOrCompute(1, func() (*item, error) { return nil, nil }) },
		"itself":         func() { c.LoadOrCompute(1, func() (*item, error) { return c.LoadOrCompute(1, newItem) }) },
	} {
		testkit.MisuseOf("cache")(t, cause, misuse)
	}
	assert.Zero(t, c.Len())
}
