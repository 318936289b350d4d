package collector_test

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

var global node

type empty struct{}

func (empty) String() string { return "empty" }

func TestWeakReadsNilOnceTheObjectIsGone(t *testing.T) {
	n := new(node)
	w, twin, field := collector.MakeWeak(n), collector.MakeWeak(n), collector.MakeWeak(&n.id)
	collector.CollectExhaustively()
	assert.Same(t, n, w.Load())

	id := &n.id
	collector.CollectExhaustively()
	assert.NotNil(t, w.Load(), "a pointer to a field keeps the object")
	assert.Same(t, id, field.Load())

	collector.CollectExhaustively()
	assert.Nil(t, w.Load())
	assert.Nil(t, field.Load())
	assert.True(t, w == twin)
}

func TestWeakToNilAndToAGlobal(t *testing.T) {
	assert.Nil(t, collector.Weak[node]{}.Load())
	assert.Zero(t, collector.MakeWeak[node](nil))

	w := collector.MakeWeak(&global)
	f := collector.OnFinalize(&global, call, func() { t.Error("a global was finalized") })
	collector.CollectExhaustively()
	assert.Same(t, &global, w.Load())
	assert.True(t, f.Stop())
}

func TestWhatCannotBeHeldWeakly(t *testing.T) {
	assertMisuse(t, func() { collector.MakeWeak(new(empty)) }, "collector.MakeWeak", "size zero", "give it a field")
	assertMisuse(t, func() { collector.MakeWeak(new(error)) }, "collector.MakeWeak", "WeakVar")
	assertMisuse(t, func() { maptable.WeakToStrong[empty, int]() }, "size zero", "give it a field")
	assertMisuse(t, func() { new(collector.WeakVar[int]).Store(1) }, "collector.WeakVar", "use *int")
	assertMisuse(t, func() { new(collector.WeakVar[any]).Store("text") }, "collector.WeakVar", "not a pointer")
	assertMisuse(t, func() { new(collector.WeakVar[*empty]).Store(&empty{}) }, "collector.WeakVar", "size zero")
}

func TestReadOnlyMemoryIsRefused(t *testing.T) {
	assertUnmanaged(t, (*[16]byte)(reflect.ValueOf(reflect.TypeFor[int]()).UnsafePointer()))
}

func assertUnmanaged(t *testing.T, p *[16]byte) {
	const cause = "foreign or read-only"
	assertMisuse(t, func() { collector.MakeWeak(p) }, "collector.MakeWeak", cause)
	assertMisuse(t, func() { collector.OnFinalize(p, call, nil) }, "collector.OnFinalize", cause)
	assertMisuse(t, func() { new(collector.WeakVar[any]).Store(p) }, "collector.WeakVar", cause)
	assertMisuse(t, func() { maptable.WeakToStrong[[16]byte, int]().Store(p, 1) }, "maptable", cause)
}

func TestZeroSizeValuesInInterfacesNeverDie(t *testing.T) {
	for _, value := range []fmt.Stringer{empty{}, &empty{}} {
		var v collector.WeakVar[fmt.Stringer]
		v.Store(value)
		table := maptable.New(pointerfunctions.WeakInterface[fmt.Stringer](), pointerfunctions.Value[int]())
		table.Store(value, 1)
		collector.CollectExhaustively()
		assert.Equal(t, 1, table.Len())
		assert.Equal(t, value, v.Load())
		assert.True(t, v.CompareAndSwap(value, nil))
	}
}

func TestWeakVar(t *testing.T) {
	t.Run("pointer", func(t *testing.T) { testWeakVar(t, func(n *node) *node { return n }) })
	t.Run("interface", func(t *testing.T) { testWeakVar(t, func(n *node) fmt.Stringer { return n }) })
	t.Run("any", func(t *testing.T) { testWeakVar(t, func(n *node) any { return n }) })
}

func testWeakVar[T comparable](t *testing.T, wrap func(*node) T) {
	var v collector.WeakVar[T]
	var none T
	a, b := wrap(new(node)), wrap(new(node))
	assert.True(t, v.Load() == none)
	assert.True(t, v.Swap(a) == none)
	assert.False(t, v.CompareAndSwap(b, b), "equal contents are not identity")
	assert.False(t, v.CompareAndSwap(none, b))
	assert.True(t, v.CompareAndSwap(a, b))
	collector.CollectExhaustively()
	assert.True(t, v.Load() == b)
	assert.True(t, v.Swap(wrap(nil)) == b)
	assert.True(t, v.Load() == none, "a nil pointer is stored as nil")

	v.Store(wrap(new(node)))
	collector.CollectExhaustively()
	assert.True(t, v.Load() == none)
	assert.False(t, v.CompareAndSwap(a, b))
	assert.True(t, v.CompareAndSwap(none, a), "a dead value counts as nil")
}

func TestWeakVarLosesNoUpdateWhileOldValuesDie(t *testing.T) {
	const writers, steps = 4, 2000
	keepDoing(t, runtime.GC)
	var v collector.WeakVar[fmt.Stringer]
	first := new(node)
	v.Store(first)
	var latest [writers]*node // whichever is in v is one of these
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			for done := 0; done < steps; {
				old, _ := v.Load().(*node)
				if !assert.NotNil(t, old) {
					return
				}
				if next := (&node{id: old.id + 1}); v.CompareAndSwap(old, next) {
					latest[i] = next
					done++
				}
			}
		})
	}
	group.Wait()
	assert.Equal(t, fmt.Sprint("node ", writers*steps), v.Load().String())
	runtime.KeepAlive(first)
	runtime.KeepAlive(&latest)
}

type counted struct{ arc.Object }

func TestWeakVarNeverReplacesAValueThatWasSeenGone(t *testing.T) {
	t.Run("pointer", testReleaseDuringSwap[*counted])
	t.Run("interface", testReleaseDuringSwap[arc.Counted])
}

func testReleaseDuringSwap[T any](t *testing.T) {
	var v collector.WeakVar[T]
	old, next := arc.New[counted](), arc.New[counted]()
	defer arc.Release(next)
	v.Store(any(old).(T))
	_, swapped := v.SwapIf(any(next).(T), func(held T) bool {
		if any(held) != old {
			return false
		}
		arc.Release(old)
		return assert.Nil(t, v.Load())
	})
	assert.False(t, swapped)
	assert.Nil(t, v.Load())
}
