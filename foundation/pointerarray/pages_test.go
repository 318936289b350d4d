package pointerarray_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// Arrays of several pages: each holds about a thousand elements.

func TestLongArraysAgainstASlice(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		a, model := pointerarray.Strong[*node](), []*node{}
		if seed%3 == 0 {
			a = pointerarray.Weak[node]()
		}
		for step := range 150 {
			at, times := random.IntN(len(model)+1), 1+random.IntN(1<<random.IntN(12))
			switch op := random.IntN(9); op {
			case 0, 1, 2:
				for range times >> op {
					i, n := []int{len(model), at, 0}[op], newNode(step)
					a.Insert(i, n)
					model = slices.Insert(model, i, n)
				}
			case 3, 4, 5:
				for ; times > 0 && at < len(model); times-- {
					i := []int{len(model) - 1, at, 0}[op-3]
					a.Delete(i)
					model = slices.Delete(model, i, i+1)
				}
			case 6:
				n := at + times
				a.SetLen(n)
				model = append(model, make([]*node, times)...)[:n]
			case 7:
				for i := at; i < len(model); i += times {
					a.Set(i, nil)
					model[i] = nil
				}
				a.Compact()
				model = slices.DeleteFunc(model, func(n *node) bool { return n == nil })
			case 8:
				original := a
				a = a.Clone()
				require.True(t, a.Equal(original))
				if at < len(model) {
					stranger := newNode(0)
					a.Set(at, stranger)
					require.False(t, a.Equal(original))
					runtime.KeepAlive(stranger)
					a.Set(at, model[at])
					require.True(t, a.Remove(model[at]))
					i := slices.Index(model, model[at])
					model = slices.Delete(model, i, i+1)
				}
			}
			same := slices.Equal(model, contents(a))
			for i, n := range a.Backward() {
				same = same && n == model[i] && n == a.At(i)
			}
			require.True(t, same, "seed %d, step %d", seed, step)
		}
	}
}

func TestAWeakLoopFollowsDeletionsAcrossPages(t *testing.T) {
	nodes := make([]*node, 3000)
	for i := range nodes {
		nodes[i] = newNode(i)
	}
	for _, step := range []int{1, -1} {
		a := with(pointerarray.Weak[node](), nodes...)
		loop, want := a.All(), 0
		if step < 0 {
			loop, want = a.Backward(), len(nodes)-1
		}
		for i, n := range loop {
			require.Same(t, nodes[want], n)
			require.Same(t, n, a.At(i))
			if want += step; want%700 == 1 {
				a.Delete(i + step)
				want += step
			}
		}
		assert.Contains(t, []int{-1, len(nodes)}, want)
	}
	runtime.KeepAlive(nodes)
}

func TestNoChangeCopiesALongArray(t *testing.T) {
	const size = 1 << 20
	a := pointerarray.Strong[*node]()
	a.SetLen(size)
	for name, change := range map[string]func(){
		"Append": func() { a.AppendAll(slices.Values(make([]*node, 2000))) },
		"Insert": func() { a.Insert(size/2, nil) },
		"Delete": func() { a.Delete(size / 3) },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		change()
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/2), name)
	}
}

func TestSweepingInBatchesWhileOthersWrite(t *testing.T) {
	a := pointerarray.SelfCompacting(pf.Weak[node]())
	nodes := make([]*node, 100_000)
	for i := range nodes {
		nodes[i] = newNode(i)
	}
	with(a, nodes...)
	var writer sync.WaitGroup
	var done atomic.Bool
	writer.Go(func() {
		for visitor := newNode(-1); !done.Load(); runtime.Gosched() {
			a.Insert(0, visitor)
			assert.True(t, a.Remove(visitor))
		}
	})
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n.ID%3 == 0 })
	collector.CollectExhaustively()
	done.Store(true)
	writer.Wait()
	assert.True(t, slices.Equal(nodes, contents(a)))
}
