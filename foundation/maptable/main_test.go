package maptable_test

import (
	"hash/maphash"
	"runtime"
	"testing"

	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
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

var assertMisuse = testkit.MisuseOf("maptable|pointerfunctions|nibs")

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
