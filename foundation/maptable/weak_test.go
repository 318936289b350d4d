package maptable_test

import (
	"maps"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

type nodeTable = maptable.Table[*node, *node]

// forEachHolder runs test on the tables that hold their values strongly.
func forEachHolder(t *testing.T, test func(*testing.T, func(...maptable.Option) *nodeTable)) {
	for name, build := range map[string]func(...maptable.Option) *nodeTable{
		"strong":    maptable.StrongToStrong[*node, *node],
		"weak":      maptable.WeakToStrong[node, *node],
		"ephemeron": maptable.Ephemeron[node, *node],
		"equality":  func(o ...maptable.Option) *nodeTable { return maptable.New(weakByID(), pf.Strong[*node](), o...) },
	} {
		t.Run(name, func(t *testing.T) { test(t, build) })
	}
}

func TestDeathSpreadsThroughUntouchedTables(t *testing.T) {
	handlerOf, handlers := maptable.WeakToStrong[node, *node](), maptable.WeakToStrong[node, struct{}]()
	observer, handler := newNode(0), newNode(1)
	handlerOf.Store(observer, handler)
	handlers.Store(handler, struct{}{})
	collector.CollectExhaustively()
	assert.Equal(t, 1, handlers.Len())
	runtime.KeepAlive(observer)

	collector.CollectExhaustively()
	assert.Zero(t, handlerOf.Len()+handlers.Len())
	assert.Empty(t, maps.Collect(handlerOf.All()))
	assert.Empty(t, maps.Collect(handlers.All()))
}

func TestDeadEntryIsHiddenBeforeItIsSwept(t *testing.T) {
	type table = *maptable.Table[int, *node]
	v := newNode(1)
	for name, sees := range map[string]func(table) bool{
		"Load":             func(m table) bool { return found(m.Load(0)) },
		"Use":              func(m table) bool { return m.Use(0, func(*node) {}) },
		"Swap":             func(m table) bool { return found(m.Swap(0, v)) },
		"LoadOrStore":      func(m table) bool { return found(m.LoadOrStore(0, v)) },
		"LoadAndDelete":    func(m table) bool { return found(m.LoadAndDelete(0)) },
		"CompareAndSwap":   func(m table) bool { return m.CompareAndSwap(0, nil, v) },
		"CompareAndDelete": func(m table) bool { return m.CompareAndDelete(0, nil) },
		"All":              func(m table) bool { return len(maps.Collect(m.All())) > 0 },
		"Clone":            func(m table) bool { return m.Clone().Len() > 0 },
	} {
		for range 5 { // the sweeper may win the race
			m, doomed := maptable.StrongToWeak[int, node](), newNode(0)
			m.Store(0, doomed)
			for p := weak.Make(doomed); p.Value() != nil; {
				runtime.GC()
			}
			assert.False(t, sees(m), name)
		}
	}
}

func TestEntryLivesAsLongAsTheKeyLastStored(t *testing.T) {
	for _, replace := range []bool{true, false} {
		m := maptable.New(weakByID(), pf.Value[string]())
		a, b := newNode(7), newNode(7)
		if m.Store(a, "a"); replace {
			m.Store(b, "b")
			assert.Same(t, b, slices.Collect(m.Keys())[0])
		} else {
			m.LoadOrStore(b, "b")
			assert.Same(t, a, slices.Collect(m.Keys())[0])
		}
		assert.Equal(t, 1, m.Len())
		assert.True(t, testkit.Freed(weak.Make(a)))
		assert.Equal(t, replace, found(m.Load(b)))
		runtime.KeepAlive(b)
	}
}

func TestThrowawayValuesNeedNoCollecting(t *testing.T) {
	const rounds, batch = 5, 200_000
	m, empty := maptable.StrongToWeak[int, node](), testkit.LiveHeap()
	for key := range rounds * batch {
		if m.Store(key, newNode(key)); key%batch == 0 {
			assert.Less(t, m.Len(), 2*batch, "the table should level off")
		}
	}
	for range 16 {
		testkit.AwaitSweep()
	}
	assert.Zero(t, m.Len())
	assert.Less(t, testkit.LiveHeap()-empty, int64(256<<10))
	runtime.KeepAlive(m)
}

func TestOldEntriesAreSweptWithin16Passes(t *testing.T) {
	m, keys := maptable.WeakToStrong[node, *node](), newNodes(20_000)
	for _, key := range keys {
		m.Store(key, newNode(0))
	}
	collector.CollectExhaustively()
	var values []weak.Pointer[node]
	for i := range 20 { // too few deaths to hurry the sweeper
		values = append(values, weak.Make(value(m.Load(keys[i]))))
		keys[i] = nil
	}
	for range 16 {
		testkit.AwaitSweep()
	}
	runtime.GC()
	for _, v := range values {
		assert.Nil(t, v.Value())
	}
	assert.Equal(t, len(keys)-len(values), m.Len())
	runtime.KeepAlive(keys)
}

func TestRemovedValueIsUnreachableAtOnce(t *testing.T) {
	forEachHolder(t, func(t *testing.T, build func(...maptable.Option) *nodeTable) {
		for name, remove := range map[string]func(*nodeTable, *node){
			"Delete":     (*nodeTable).Delete,
			"Store":      func(m *nodeTable, key *node) { m.Store(key, nil) },
			"Clear":      func(m *nodeTable, _ *node) { m.Clear() },
			"DeleteFunc": func(m *nodeTable, key *node) { m.DeleteFunc(func(k, _ *node) bool { return k == key }) },
		} {
			m, keys := build(), newNodes(300)
			for _, key := range keys {
				m.LoadOrCompute(key, func() (*node, error) { return newNode(0), nil })
			}
			removed := weak.Make(value(m.Load(keys[0])))
			remove(m, keys[0])
			runtime.GC()
			assert.Nil(t, removed.Value(), name)
			runtime.KeepAlive([]any{m, keys})
		}
	})
}

func TestDroppedTableIsCollected(t *testing.T) {
	forEachHolder(t, func(t *testing.T, build func(...maptable.Option) *nodeTable) {
		key, v := newNode(0), newNode(1)
		holder := newNode(2)
		m := build(maptable.WithRemovalHook(func(_, _ *node, _ maptable.Cause) { t.Error("a dying table called its hook", holder.id) }))
		holder.link = m
		m.Store(key, v)
		table, held := weak.Make(m), weak.Make(v)
		assert.True(t, testkit.Freed(table))
		assert.Nil(t, held.Value())
		runtime.KeepAlive(key)
	})
}

func TestDroppedTableIsCollectedThoughItsValuesReferToIt(t *testing.T) {
	m, key := maptable.WeakToStrong[node, any](), newNode(0)
	m.Store(key, m)
	assert.True(t, testkit.Freed(weak.Make(m)))
	runtime.KeepAlive(key)
}

func TestIdleTablesHaveNoGoroutine(t *testing.T) {
	m := maptable.WeakToStrong[node, int](maptable.WithRemovalHook(func(*node, int, maptable.Cause) {}))
	m.Store(newNode(0), 0)
	collector.CollectExhaustively()
	goleak.VerifyNone(t)
	assert.Zero(t, m.Len())
}

func TestTablesWorkInAndOutliveBubbles(t *testing.T) {
	var survivor *nodeTable
	for range 3 {
		synctest.Test(t, func(t *testing.T) {
			var log removals
			m := maptable.WeakToStrong[node, *node](maptable.WithRemovalHook(log.record))
			m.LoadOrCompute(newNode(1), func() (*node, error) { return newNode(2), nil })
			collector.CollectExhaustively()
			require.Equal(t, []string{"nil 2 collected"}, log.take())
			m.Store(newNode(3), newNode(4))
			survivor = m
		})
		testkit.AwaitSweep()
		collector.CollectExhaustively()
		assert.Zero(t, survivor.Len())
	}
}
