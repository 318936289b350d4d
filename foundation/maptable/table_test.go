package maptable_test

import (
	"hash/maphash"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func assertLikeGoMap[K comparable](t *testing.T, keys ...K) {
	t.Helper()
	m, want := maptable.StrongToStrong[K, int](), map[K]int{}
	for i, key := range keys {
		m.Store(key, i)
		want[key] = i
	}
	assert.ElementsMatch(t, slices.Collect(maps.Values(want)), slices.Collect(m.Values()), "%T", keys)
	for _, key := range keys {
		v, ok := want[key]
		got, loaded := m.LoadAndDelete(key)
		assert.Equal(t, []any{v, ok}, []any{got, loaded}, "%#v", key)
		delete(want, key)
	}
	assert.Equal(t, len(want), m.Len(), "%T", keys)
}

// The == of these types ignores their second byte.
type (
	gappy struct {
		A int8
		B [7]int16
	}
	blank struct {
		A, _ int8
		B    [14]int8
	}
)

func withJunk[T gappy | blank](junk byte) (key T) {
	(*[2]byte)(unsafe.Pointer(&key))[1] = junk
	return key
}

func TestStrongKeysMatchAsInAGoMap(t *testing.T) {
	type padded struct {
		a int8
		b float32
	}
	nan, minusZero := math.NaN(), math.Copysign(0, -1)
	assertLikeGoMap(t, true, false, true)
	assertLikeGoMap[int8](t, 0, -1, 127, -128, -1)
	assertLikeGoMap[uint16](t, 0, 1, 256, 1)
	assertLikeGoMap[int64](t, 0, 1, 1<<32+1, math.MinInt64)
	assertLikeGoMap(t, 0, minusZero, nan, nan, 1)
	assertLikeGoMap(t, "", "a", strings.Clone("a"), "a\x00")
	assertLikeGoMap(t, [2]int{1, 2}, [2]int{2, 1}, [2]int{1, 2})
	assertLikeGoMap(t, padded{1, 0}, padded{1, float32(minusZero)}, padded{1, float32(nan)})
	assertLikeGoMap(t, [3]byte{}, [3]byte{2: 1}, [3]byte{1}, [3]byte{})
	assertLikeGoMap(t, [16]byte{}, [16]byte{15: 1}, [16]byte{}) // the size of a string
	assertLikeGoMap(t, [1]*node{}, [1]*node{newNode(1)}, [1]*node{newNode(1)}, [1]*node{})
	assertLikeGoMap(t, withJunk[gappy](0), withJunk[gappy](0xff))
	assertLikeGoMap(t, withJunk[blank](0), withJunk[blank](0xff))
	assertLikeGoMap(t, struct{}{}, struct{}{})
	assertLikeGoMap(t, nil, newNode(1), newNode(1), nil)
	assertLikeGoMap(t, nil, make(chan int), make(chan int))
	assertLikeGoMap[any](t, nil, 1, int8(1), "1", nan, 0.0, minusZero, (*node)(nil), nil)
}

func TestStoreReplacesAnEqualStrongKey(t *testing.T) {
	m := maptable.StrongToStrong[float64, *node]()
	negative := func() bool { return math.Signbit(slices.Collect(m.Keys())[0]) }
	m.Store(0, nil)
	m.LoadOrStore(math.Copysign(0, -1), nil)
	assert.False(t, negative())
	m.Store(math.Copysign(0, -1), nil)
	assert.True(t, negative())
}

func TestNaNKeysCanBeLoadedAndRemovedInBulk(t *testing.T) {
	m := maptable.StrongToStrong[float64, int]()
	for i := range 300 {
		assert.Equal(t, i, value(m.LoadOrCompute(math.NaN(), func() (int, error) { return i, nil })))
	}
	assert.Equal(t, 300, m.Clone().Len())
	m.DeleteFunc(func(_ float64, v int) bool { return v >= 10 })
	assert.Equal(t, 10, m.Len())
	m.Clear()
	assert.Empty(t, slices.Collect(m.Keys()))
}

func TestUnhashableKeyPanicsAndLeavesTheTableUsable(t *testing.T) {
	m := maptable.StrongToStrong[any, int]()
	assert.Panics(t, func() { m.Load([]int{1}) })
	assert.Panics(t, func() { m.Store([]int{1}, 1) })
	assert.Panics(t, func() { m.Delete(map[int]int{}) })
	m.Store("fine", 1)
	assert.Equal(t, map[any]int{"fine": 1}, maps.Collect(m.All()))
}

func TestNilIsAStrongValueLikeAnyOther(t *testing.T) {
	m, key := maptable.WeakToStrong[node, *node](), newNode(0)
	m.Store(key, nil)
	assert.True(t, m.Use(key, func(v *node) { assert.Nil(t, v) }))
	assert.True(t, m.CompareAndDelete(key, nil))
}

func TestNilWeakKeyMisses(t *testing.T) {
	key := newNode(0)
	for name, m := range map[string]*maptable.Table[*node, int]{
		"identity":  maptable.WeakToStrong[node, int](),
		"equality":  maptable.New(weakByID(), pf.Value[int]()),
		"ephemeron": maptable.Ephemeron[node, int](),
	} {
		m.Store(key, 0)
		m.Store(newNode(1), 0)
		runtime.GC() // a dead key must not match nil
		m.Delete(nil)
		assert.False(t, found(m.Load(nil)) || found(m.LoadAndDelete(nil)) || m.Use(nil, func(int) {}) ||
			m.CompareAndSwap(nil, 0, 1) || m.CompareAndDelete(nil, 0), name)
		assert.True(t, found(m.Load(key)), name)
	}
}

func TestIteratorsStopWhenAsked(t *testing.T) {
	m, calls := maptable.StrongToStrong[int, int](maptable.WithCapacity(1000)), 0
	for i := range 1000 {
		m.Store(i, i)
	}
	stop := func(int) bool { calls++; return false }
	m.Keys()(stop)
	m.Values()(stop)
	m.Range(func(k, _ int) bool { return stop(k) })
	assert.Equal(t, 3, calls)
}

func TestComputeCanKeep(t *testing.T) {
	m := maptable.StrongToStrong[int, int]()
	m.Store(1, 10)
	keep := func(int, bool) (int, maptable.Op) { return 99, maptable.Keep }
	assert.Equal(t, 10, value(m.Compute(1, keep)))
	assert.False(t, found(m.Compute(2, keep)))
	assert.Equal(t, map[int]int{1: 10}, maps.Collect(m.All()))
}

func TestInterningKeepsOnlyTheCopy(t *testing.T) {
	copies := 0
	strs := pf.Strong[string]().WithCopyIn(func(s string) string { copies++; return strings.Clone(s) })
	m := maptable.New(strs, strs)
	huge := strings.Repeat("x", 1<<20)
	original := weak.Make(unsafe.StringData(huge))
	first, _ := m.LoadOrStore(huge[:3], huge[:3])
	second, loaded := m.LoadOrStore(huge[3:6], huge[3:6])
	assert.True(t, loaded && found(m.Load(huge[:3])))
	assert.Equal(t, 2, copies, "one key and one value; a hit doesn't copy")
	assert.True(t, testkit.Freed(original))
	assert.Same(t, unsafe.StringData(first), unsafe.StringData(second))
	assert.Equal(t, 1, m.Len())
}

func TestHashesAreSeededPerTable(t *testing.T) {
	seeds := map[maphash.Seed]bool{}
	recording := pf.Strong[int]().WithEquality(
		func(seed maphash.Seed, n int) uint64 { seeds[seed] = true; return uint64(n) },
		func(a, b int) bool { return a == b })
	for _, keys := range []pf.Functions[int]{pf.Strong[int](), recording} {
		order := func() []int {
			m := maptable.New(keys, pf.Value[int]())
			for i := range 200 {
				m.Store(i, i)
			}
			return slices.Collect(m.Keys())
		}
		assert.NotEqual(t, order(), order())
	}
	assert.Len(t, seeds, 2)
}

func TestEmptyTableIsSmall(t *testing.T) {
	for name, build := range map[string]func() any{
		"strong":       func() any { return maptable.StrongToStrong[string, int]() },
		"weak keys":    func() any { return maptable.WeakToStrong[node, int]() },
		"weak values":  func() any { return maptable.StrongToWeak[string, node]() },
		"weak to weak": func() any { return maptable.WeakToWeak[node, node]() },
		"ephemeron":    func() any { return maptable.Ephemeron[node, int]() },
	} {
		tables := make([]any, 10_000)
		collector.CollectExhaustively()
		before := testkit.LiveHeap()
		for i := range tables {
			tables[i] = build()
		}
		assert.Less(t, (testkit.LiveHeap()-before)/int64(len(tables)), int64(256), name)
		runtime.KeepAlive(tables)
	}
}

func assertHitsDoNotAllocate[K any](t *testing.T, name string, m *maptable.Table[K, *node], key K) {
	t.Helper()
	v := newNode(0)
	m.Store(key, v)
	for method, hit := range map[string]func(){
		"Load":          func() { m.Load(key) },
		"Use":           func() { m.Use(key, func(*node) {}) },
		"LoadOrStore":   func() { m.LoadOrStore(key, v) },
		"LoadOrCompute": func() { m.LoadOrCompute(key, func() (*node, error) { return v, nil }) },
	} {
		assert.Zero(t, testing.AllocsPerRun(100, hit), "%s: %s", name, method)
	}
}

func TestHitsDoNotAllocate(t *testing.T) {
	key, values := newNode(1), pf.Value[*node]()
	assertHitsDoNotAllocate(t, "int", maptable.StrongToStrong[int, *node](), 1000)
	assertHitsDoNotAllocate(t, "weak values", maptable.StrongToWeak[string, node](), "key")
	assertHitsDoNotAllocate(t, "weak keys", maptable.WeakToStrong[node, *node](), key)
	assertHitsDoNotAllocate(t, "weak to weak", maptable.WeakToWeak[node, node](), key)
	assertHitsDoNotAllocate(t, "ephemeron", maptable.Ephemeron[node, *node](), key)
	assertHitsDoNotAllocate(t, "equality", maptable.New(weakByID(), values), key)
	assertHitsDoNotAllocate(t, "interface", maptable.New(pf.WeakInterface[any](), values), any(key))
	assertHitsDoNotAllocate(t, "owned", maptable.New(pf.Strong[int](), values.WithOwnership(func(*node) {}, func(*node) {})), 1)
}
