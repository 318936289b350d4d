package pointerarray_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
)

func TestPinsDelayRelinquish(t *testing.T) {
	type array = *pointerarray.Array[*node]
	for way, pin := range map[string]func(array, func(*node)){
		"Use":      func(a array, fn func(*node)) { a.Use(0, fn) },
		"Values":   func(a array, fn func(*node)) { a.Values()(func(n *node) bool { fn(n); return true }) },
		"Backward": func(a array, fn func(*node)) { a.Backward()(func(_ int, n *node) bool { fn(n); return true }) },
	} {
		var s testkit.Shares[*node]
		a := with(pointerarray.New(s.Owning(byID())), newNode(1))
		assert.PanicsWithValue(t, "body", func() {
			pin(a, func(n *node) {
				a.Clear()
				assert.Equal(t, 1, s.Of(n), way)
				panic("body")
			})
		})
		assert.Zero(t, s.Total(), way)
	}
}

func TestSetAcquiresFirstAndSkipsTheSameElement(t *testing.T) {
	var log []string
	a := pointerarray.New(byID().WithOwnership(
		func(n *node) { log = append(log, "+"+n.String()) },
		func(n *node) { log = append(log, "-"+n.String()) }))
	a.Append(newNode(1))
	a.Set(0, a.At(0))
	a.Set(0, newNode(2))
	a.SetLen(3)
	a.Clear()
	assert.Equal(t, []string{"+n1", "+n2", "-n1", "-n2"}, log)
}

func TestDroppedArrayRelinquishes(t *testing.T) {
	var s testkit.Shares[*node]
	a := with(pointerarray.New(s.Owning(byID())), newNode(1), nil, newNode(2))
	clone := a.Clone()
	assert.Equal(t, 4, s.Total())
	runtime.KeepAlive(a)
	collector.CollectExhaustively()
	assert.Equal(t, 2, s.Total())
	runtime.KeepAlive(clone)
	collector.CollectExhaustively()
	assert.Zero(t, s.Total())
}

func TestFailedStoreLeavesAnAdoptedElementWithTheCaller(t *testing.T) {
	a := pointerarray.New(byID().WithOwnership(nil, func(*node) { t.Error("relinquished") }))
	assertMisuse(t, "out of range", func() { a.Set(0, newNode(1)) })
}

func TestHooksMayUseTheArrayAndNotReturn(t *testing.T) {
	for _, exit := range []func(){runtime.Goexit, func() { panic("hook") }} {
		var a *pointerarray.Array[*node]
		relinquished := 0
		a = pointerarray.New(byID().WithOwnership(func(*node) { a.Compact() }, func(*node) {
			a.Compact()
			relinquished++
			exit()
		}))
		with(a, newNode(1), newNode(2), newNode(3))
		var wg sync.WaitGroup
		wg.Go(func() {
			defer func() { _ = recover() }()
			a.Clear()
		})
		wg.Wait()
		assert.Equal(t, 3, relinquished)
		a.Append(nil)
		assert.Equal(t, 1, a.Len())
	}
}
