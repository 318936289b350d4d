package maptable_test

import (
	"maps"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/maptable"
)

// assign is *to = *from, which go vet would refuse.
func assign(to, from *node) { reflect.ValueOf(to).Elem().Set(reflect.ValueOf(from).Elem()) }

func TestOnlyAnEphemeronValueMayPointAtItsKey(t *testing.T) {
	for m, want := range map[*nodeTable]int{maptable.Ephemeron[node, *node](): 0, maptable.WeakToStrong[node, *node](): 2} {
		a, b := newNode(1), newNode(2)
		m.Store(a, &node{link: []*node{a, b}})
		m.Store(b, a)
		collector.CollectExhaustively()
		assert.Equal(t, 2, m.Len(), "a lives, and its value holds b")
		runtime.KeepAlive(a)
		collector.CollectExhaustively()
		assert.Equal(t, want, m.Len())
	}
}

func TestEphemeronValueThatPointsAtItsTableStays(t *testing.T) {
	for _, end := range []string{"death", "Delete"} {
		m, key := maptable.Ephemeron[node, any](), newNode(0)
		m.Store(key, m)
		table := weak.Make(m)
		assert.False(t, testkit.Freed(table))
		if table.Value().Use(key, func(any) {}); end == "Delete" {
			table.Value().Delete(key)
		} else {
			key = nil
		}
		assert.True(t, testkit.Freed(table), end)
		runtime.KeepAlive(key)
	}
}

func TestEphemeronTablesShareAKey(t *testing.T) {
	type nested struct {
		before [3]int
		node
	}
	key := &nested{before: [3]int{1, 2, 3}}
	inner := maptable.Ephemeron[node, string]()
	inner.Store(&key.node, "inner")
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			m := maptable.Ephemeron[nested, int]()
			for i := range 1000 {
				assert.False(t, found(m.Swap(key, i)))
				assert.Equal(t, i, value(m.LoadAndDelete(key)))
			}
			m.Store(key, 0)
		})
	}
	wg.Wait()
	collector.CollectExhaustively()
	assert.Equal(t, "inner", value(inner.Load(&key.node)))
	assert.Equal(t, [3]int{1, 2, 3}, key.before)
}

func TestCopiedStructIsANewEphemeronKey(t *testing.T) {
	m, original, copied := maptable.Ephemeron[node, string](), newNode(0), newNode(0)
	m.Store(original, "original")
	assign(copied, original)
	assert.False(t, found(m.Load(copied)) || found(m.LoadAndDelete(copied)))
	assign(copied, original)
	assert.False(t, found(m.Swap(copied, "copy")))
	assert.Equal(t, map[*node]string{original: "original", copied: "copy"}, maps.Collect(m.All()))
	assert.True(t, testkit.Freed(weak.Make(original)), "a copy that has been used lets go")
	assert.Equal(t, 1, m.Len())
	assert.Equal(t, "copy", value(m.Load(copied)))
}

func TestOverwrittenStructLosesItsEphemeronEntries(t *testing.T) {
	m, keys := maptable.Ephemeron[node, int](), newNodes(2)
	for _, key := range keys {
		m.Store(key, 1)
		*key = node{}
		assert.False(t, found(m.Load(key)))
	}
	assert.Empty(t, maps.Collect(m.All()))
	assert.False(t, found(m.LoadOrStore(keys[0], 2)))
	collector.CollectExhaustively()
	assert.Equal(t, 1, m.Len())
	assert.Equal(t, map[*node]int{keys[0]: 2}, maps.Collect(m.All()))
	runtime.KeepAlive(keys)
}
