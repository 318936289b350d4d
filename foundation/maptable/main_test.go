package maptable_test

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// What every kind of table has in common is tested with the engine, in
// foundation/internal/table.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type node struct {
	collector.Object
	id   int
	link any
}

//go:noinline
func newNode(id int) *node { return &node{id: id} }

func newNodes(n int) []*node {
	nodes := make([]*node, n)
	for i := range nodes {
		nodes[i] = newNode(i)
	}
	return nodes
}

func hashID(seed maphash.Seed, n *node) uint64 { return maphash.Comparable(seed, n.id) }
func sameID(a, b *node) bool                   { return a.id == b.id }
func cloneNode(n *node) *node                  { return newNode(n.id) }
func weakByID() pf.Functions[*node]            { return pf.Weak[node]().WithEquality(hashID, sameID) }

func found[V any](_ V, ok bool) bool { return ok }
func value[V, E any](v V, _ E) V     { return v }

// freed collects, and reports whether the target of p is gone.
func freed[T any](p weak.Pointer[T]) bool {
	collector.CollectExhaustively()
	return p.Value() == nil
}

// awaitSweep runs ordinary GC cycles until a background sweep has ended.
func awaitSweep() {
	for before := collector.ReadStats().Passes; collector.ReadStats().Passes == before; {
		runtime.GC()
		for i := 0; i < 1000 && collector.ReadStats().Passes == before; i++ {
			runtime.Gosched()
		}
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// assertMisuse expects a panic that gives the package, the cause and a mend.
func assertMisuse(t *testing.T, cause string, fn func()) {
	t.Helper()
	defer func() {
		t.Helper()
		assert.Regexp(t, `^(maptable|pointerfunctions|nibs)\S*: .*`+cause+`.*; \w+`, fmt.Sprint(recover()))
	}()
	fn()
}

// exits are the ways for user code not to return.
var exits = map[string]func(){"panic": func() { panic("from user code") }, "Goexit": runtime.Goexit}

// returns runs fn on a goroutine of its own, and reports whether it returned.
func returns(fn func()) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if r := recover(); r != nil && r != "from user code" {
				panic(r)
			}
		}()
		fn()
		returned = true
	}()
	<-done
	return returned
}
