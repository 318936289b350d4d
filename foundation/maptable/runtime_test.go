package maptable_test

import (
	"maps"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestInteriorPointersLiveAsLongAsTheirObject(t *testing.T) {
	m, whole := maptable.WeakToStrong[int, int](), new([8]int)
	for i := range whole {
		m.Store(&whole[i], i)
	}
	last := &whole[7]
	collector.CollectExhaustively()
	assert.Equal(t, 8, m.Len())
	assert.Equal(t, 7, value(m.Load(last)))
	collector.CollectExhaustively()
	assert.Zero(t, m.Len())
}

var zeroedGlobal, initializedGlobal = node{}, node{id: 1}

func TestGlobalsNeverDie(t *testing.T) {
	for _, m := range []*nodeTable{maptable.WeakToWeak[node, node](), maptable.Ephemeron[node, *node]()} {
		m.Store(&zeroedGlobal, &initializedGlobal)
		m.Store(&initializedGlobal, &zeroedGlobal)
		collector.CollectExhaustively()
		assert.Equal(t, 2, m.Len())
		assert.Same(t, &initializedGlobal, value(m.Load(&zeroedGlobal)))
		assert.Same(t, &zeroedGlobal, value(m.LoadAndDelete(&initializedGlobal)))
	}
}

func TestTinyKeysStayDistinctAndMayDieLate(t *testing.T) {
	m := maptable.WeakToStrong[int16, int]()
	var kept []*int16
	for i := range 4000 {
		key := new(int16(i))
		if m.Store(key, i); i%100 == 0 {
			kept = append(kept, key)
		}
	}
	collector.CollectExhaustively()
	assert.Less(t, m.Len(), 1000)
	for key, v := range m.All() {
		require.EqualValues(t, *key, v)
	}
	for _, key := range kept {
		require.EqualValues(t, *key, value(m.Load(key)))
	}
}

func TestReusedAddressIsANewKey(t *testing.T) {
	forEachHolder(t, func(t *testing.T, build func(...maptable.Option) *nodeTable) {
		m, used, reused := build(), map[uintptr]bool{}, 0
		for round := range 20 {
			for i := range 500 {
				key := newNode(round*500 + i)
				address := uintptr(unsafe.Pointer(key))
				if used[address] {
					reused++
				}
				used[address] = true
				if found(m.Load(key)) || found(m.LoadOrStore(key, nil)) {
					t.Fatalf("a new key at %#x has a dead one's entry", address)
				}
			}
			runtime.GC()
		}
		collector.CollectExhaustively()
		assert.True(t, reused > 0 || m.Len() == len(used), "keys died, but no address was reused")
	})
}

// assertRefusedWeakly expects p to be refused on every weak side, and to be
// harmless in a lookup or on a strong side.
func assertRefusedWeakly(t *testing.T, p *[16]byte) {
	const cause = "foreign or read-only"
	m, heap := maptable.WeakToWeak[[16]byte, [16]byte](), new([16]byte)
	assertMisuse(t, cause, func() { m.Store(p, heap) })
	assertMisuse(t, cause, func() { m.Store(heap, p) })
	assertMisuse(t, cause, func() { maptable.New(pf.WeakInterface[any](), pf.Value[int]()).Store(p, 1) })
	assert.False(t, found(m.Load(p)) || found(m.LoadAndDelete(p)))
	assert.Zero(t, m.Len())

	strong := maptable.StrongToStrong[*[16]byte, int]()
	strong.Store(p, 1)
	assert.True(t, found(strong.LoadAndDelete(p)))
}

func TestReadOnlyMemoryIsRefused(t *testing.T) {
	assertRefusedWeakly(t, (*[16]byte)(unsafe.Pointer(unsafe.StringData("a string literal is read-only"))))
	assertRefusedWeakly(t, (*[16]byte)(reflect.ValueOf(reflect.TypeFor[node]()).UnsafePointer()))
}

func TestWeakInterfaceComparesTypeAndAddress(t *testing.T) {
	type outer struct{ node }
	type silent struct{}
	type mute struct{}
	m, o := maptable.New(pf.WeakInterface[any](), pf.Value[int]()), new(outer)
	keys := []any{silent{}, mute{}, new(silent), o, &o.node}
	for i, key := range keys {
		m.Store(key, i)
	}
	collector.CollectExhaustively()
	assert.Len(t, maps.Collect(m.All()), len(keys))
	for i, key := range keys {
		assert.Equal(t, []any{i, true}, []any{value(m.Load(key)), found(m.Load(key))}, "%T", key)
	}
	for _, absent := range []any{nil, (*outer)(nil), (*silent)(nil), new(outer), 1000, []int{1}} {
		assert.False(t, found(m.Load(absent)), "%T", absent)
	}
	collector.CollectExhaustively()
	assert.ElementsMatch(t, []int{0, 1, 2}, slices.Collect(m.Values()), "only zero-size delegates stay")
}
