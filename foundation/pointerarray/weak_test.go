package pointerarray_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestDeadSlotsStayUntilCompact(t *testing.T) {
	for _, pattern := range []string{"axb", "xab", "abx", "ab", "xxaxxbxx"} {
		live := map[rune]*node{'a': newNode(1), 'b': newNode(2)}
		a := pointerarray.Weak[node]()
		var want []*node
		for _, letter := range pattern {
			if want = append(want, live[letter]); letter == 'x' {
				a.Append(newNode(0))
			} else {
				a.Append(live[letter])
			}
		}
		collector.CollectExhaustively()
		assert.Equal(t, len(pattern), a.Len(), pattern)
		assert.Equal(t, want, contents(a), pattern)
		assert.Equal(t, []*node{live['a'], live['b']}, slices.Collect(a.Values()), pattern)
		a.Compact()
		assert.Equal(t, 2, a.Len(), pattern)
		a.SetLen(3)
		assert.Equal(t, []*node{live['a'], live['b'], nil}, contents(a), pattern)
	}
}

func TestWeakInterface(t *testing.T) {
	n := newNode(1)
	a := with[fmt.Stringer](pointerarray.New(pf.WeakInterface[fmt.Stringer]()), newNode(0), n, (*node)(nil), nil)
	collector.CollectExhaustively()
	assert.Equal(t, []fmt.Stringer{nil, n, nil, nil}, contents(a))
	a.Compact()
	assert.Equal(t, []fmt.Stringer{n}, contents(a))
}

func TestSelfCompactingNeedsNoCall(t *testing.T) {
	a := pointerarray.SelfCompacting(pf.Weak[node]())
	nodes := make([]*node, 20_000)
	for i := range nodes {
		nodes[i] = newNode(i)
	}
	with(a, nodes...)
	for _, dying := range []int{len(nodes) - 1, 0, len(nodes) / 2} {
		nodes = slices.Delete(nodes, dying, dying+1)
		for passes := 0; passes < 16 && a.Len() > len(nodes); passes++ {
			testkit.AwaitSweep()
		}
		assert.True(t, slices.Equal(nodes, contents(a)))
	}

	clear(nodes)
	collector.CollectExhaustively()
	assert.Zero(t, a.Len())
}

func TestSelfCompactingPurgesBeforeItGrows(t *testing.T) {
	a := pointerarray.SelfCompacting(pf.Weak[node]())
	for range 1000 {
		a.Append(nil)
		assert.Less(t, a.Len(), 10)
	}
}

func TestSelfCompactingInABubbleAndDropped(t *testing.T) {
	n := newNode(1)
	synctest.Test(t, func(t *testing.T) {
		a := with(pointerarray.SelfCompacting(pf.Weak[node]()), newNode(0), n).Clone()
		collector.CollectExhaustively()
		assert.Equal(t, []*node{n}, contents(a))
		assert.True(t, testkit.Freed(weak.Make(a)))
	})
	runtime.KeepAlive(n)
}
