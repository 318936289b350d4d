package pointerarray_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestNilsAndDuplicatesCount(t *testing.T) {
	n := newNode(1)
	a := with(pointerarray.Strong[*node](), nil, n, nil, n)
	assert.Equal(t, 4, a.Len())
	assert.Equal(t, []*node{nil, n, nil, n}, contents(a))
	assert.Equal(t, []*node{n, n}, slices.Collect(a.Values()))
	a.Compact()
	assert.Equal(t, []*node{n, n}, contents(a))
}

func TestACopyMayBeNil(t *testing.T) {
	a := with(pointerarray.New(byID().WithCopyIn(func(*node) *node { return nil })), newNode(1))
	assert.Nil(t, a.At(0))
	assert.Empty(t, slices.Collect(a.Values()))
}

func TestZeroIsNotNil(t *testing.T) {
	a := ints(0, 1)
	a.SetLen(3)
	a.Compact()
	assert.Equal(t, []int{0, 1, 0}, slices.Collect(a.Values()))

	lists := with(pointerarray.Strong[[]int](), nil, []int{})
	lists.Compact()
	assert.Equal(t, [][]int{{}}, contents(lists))
}

func TestOutOfRangeChangesNothing(t *testing.T) {
	var s testkit.Shares[*node]
	a := with(pointerarray.New(s.Owning(byID())), newNode(1))
	for _, i := range []int{-1, 1} {
		assertMisuse(t, "out of range", func() { a.At(i) })
		assertMisuse(t, "out of range", func() { a.Use(i, func(*node) {}) })
		assertMisuse(t, "out of range", func() { a.Set(i, newNode(2)) })
		assertMisuse(t, "out of range", func() { a.Delete(i) })
		assertMisuse(t, "out of range", func() { a.Insert(2*i, newNode(2)) })
	}
	assert.Equal(t, 1, s.Total())
	a.Insert(1, newNode(2))
	assert.Equal(t, "pointerarray[n1 n2]", a.String())
}

func TestMisuse(t *testing.T) {
	forget := func(*node) {}
	assertMisuse(t, "negative", func() { ints().SetLen(-1) })
	assertMisuse(t, "zero Array", func() { new(pointerarray.Array[int]).Append(1) })
	assertMisuse(t, "is a copy", func() { copied := *ints(); copied.Append(1) })
	assertMisuse(t, "zero Functions", func() { pointerarray.New(pf.Functions[int]{}) })
	assertMisuse(t, "copied in", func() { pointerarray.New(pf.Weak[node]().WithCopyIn(cloneNode)) })
	assertMisuse(t, "owned", func() { pointerarray.New(pf.Weak[node]().WithOwnership(nil, forget)) })
	assertMisuse(t, "never die", func() { pointerarray.SelfCompacting(byID()) })
	assertMisuse(t, "can't compare", func() { pointerarray.Strong[[]int]().Contains(nil) })
	assertMisuse(t, "not a pointer", func() { pointerarray.New(pf.WeakInterface[any]()).Append(1) })
	assertMisuse(t, "can't share", func() { pointerarray.New(byID().WithOwnership(nil, forget)).Clone() })
}

func TestEqual(t *testing.T) {
	a := ints(1, 2)
	assert.True(t, a.Equal(a))
	assert.True(t, a.Equal(ints(1, 2)))
	for _, other := range [][]int{{}, {1}, {2, 1}, {1, 2, 0}} {
		assert.False(t, a.Equal(ints(other...)), other)
	}

	n := newNode(1)
	gappy := with(pointerarray.Weak[node](), nil, n)
	compacting := with(pointerarray.SelfCompacting(pf.Weak[node]()), nil, n, nil)
	assert.False(t, gappy.Equal(compacting))
	gappy.Compact()
	assert.True(t, gappy.Equal(compacting))
	assert.True(t, compacting.Equal(gappy))
	runtime.KeepAlive(n)
}

func TestWhatLeavesIsFreed(t *testing.T) {
	ways := map[string]func(a *pointerarray.Array[*node], i int){
		"Delete": (*pointerarray.Array[*node]).Delete,
		"SetLen": (*pointerarray.Array[*node]).SetLen,
		"Set":    func(a *pointerarray.Array[*node], i int) { a.Set(i, nil) },
		"Remove": func(a *pointerarray.Array[*node], i int) { a.Remove(a.At(i)) },
	}
	for way, leave := range ways {
		for i := range 3 {
			a := with(pointerarray.Strong[*node](), newNode(0), newNode(1), newNode(2))
			gone := weak.Make(a.At(i))
			leave(a, i)
			assert.True(t, testkit.Freed(gone), "%s at %d", way, i)
			runtime.KeepAlive(a)
		}
	}
}

func TestIterationKeepsNothingDeleted(t *testing.T) {
	a := with(pointerarray.Strong[*node](), newNode(0), newNode(1), newNode(2))
	gone := weak.Make(a.At(1))
	for range a.Values() {
		a.Delete(1)
		assert.True(t, testkit.Freed(gone))
		a.Clear()
	}
}

func TestDrainingIsLinearAndShrinks(t *testing.T) {
	const size = 200_000
	n := newNode(1)
	for _, front := range []bool{true, false} {
		t.Run(fmt.Sprint("front=", front), func(t *testing.T) {
			var before, after runtime.MemStats
			heap := testkit.LiveHeap()
			runtime.ReadMemStats(&before)
			a := pointerarray.Strong[*node]()
			a.AppendAll(slices.Values(slices.Repeat([]*node{n}, size)))
			for last := size - 1; last > 0; last-- {
				if front {
					a.Delete(0)
				} else {
					a.Delete(last)
				}
			}
			runtime.ReadMemStats(&after)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size*400), "every copy allocates")
			assert.Less(t, testkit.LiveHeap()-heap, int64(size))
			assert.Equal(t, []*node{n}, contents(a))
		})
	}
}

func TestReadsDoNotAllocate(t *testing.T) {
	n := newNode(1)
	a := with(pointerarray.Weak[node](), nil, n)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		a.At(1)
		a.Contains(n)
		for range a.Values() {
		}
		for range a.Backward() {
		}
	}))
}
