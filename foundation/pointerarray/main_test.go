package pointerarray_test

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type node struct {
	ID   int
	Link any `json:",omitempty"`
}

func (n *node) String() string { return fmt.Sprint("n", n.ID) }

//go:noinline
func newNode(id int) *node { return &node{ID: id} }

func hashID(seed maphash.Seed, n *node) uint64 { return maphash.Comparable(seed, n.ID) }
func sameID(a, b *node) bool                   { return a.ID == b.ID }
func cloneNode(n *node) *node                  { return newNode(n.ID) }
func byID() pf.Functions[*node]                { return pf.Value[*node]().WithEquality(hashID, sameID) }

func with[T any](a *pointerarray.Array[T], elements ...T) *pointerarray.Array[T] {
	for _, v := range elements {
		a.Append(v)
	}
	return a
}

func ints(elements ...int) *pointerarray.Array[int] {
	return with(pointerarray.Strong[int](), elements...)
}

func contents[T any](a *pointerarray.Array[T]) (elements []T) {
	for _, v := range a.All() {
		elements = append(elements, v)
	}
	return elements
}

// shares counts what arrays have acquired and not yet relinquished.
type shares struct {
	mu   sync.Mutex
	held map[*node]int
}

func (s *shares) add(n *node, delta int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		s.held = map[*node]int{}
	}
	if s.held[n] += delta; s.held[n] < 0 {
		panic("relinquished too often")
	}
}

func (s *shares) of(n *node) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[n]
}

func (s *shares) total() (total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, count := range s.held {
		total += count
	}
	return total
}

func (s *shares) owning() pf.Functions[*node] {
	return byID().WithOwnership(func(n *node) { s.add(n, 1) }, func(n *node) { s.add(n, -1) })
}

// freed collects, and reports whether the target of p is gone.
func freed[T any](p weak.Pointer[T]) bool {
	collector.CollectExhaustively()
	return p.Value() == nil
}

func liveHeap() int64 {
	collector.CollectExhaustively()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// assertMisuse expects a panic that gives the package, the cause and a mend.
func assertMisuse(t *testing.T, cause string, fn func()) {
	t.Helper()
	defer func() {
		t.Helper()
		assert.Regexp(t, `^pointerarray\S*: .*`+cause+`.*; \w+`, fmt.Sprint(recover()))
	}()
	fn()
}
