package hashtable_test

import (
	"hash/maphash"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/foundation/hashtable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// What every personality has in common is tested with the engine, in
// foundation/internal/table.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type node struct {
	ID    int
	Links *hashtable.Table[*node] `json:",omitempty"`
	_     [2]int
}

//go:noinline
func newNode(id int) *node { return &node{ID: id} }

func byID(f pf.Functions[*node]) pf.Functions[*node] {
	return f.WithEquality(
		func(seed maphash.Seed, n *node) uint64 { return maphash.Comparable(seed, n.ID) },
		func(a, b *node) bool { return a.ID == b.ID },
	)
}

func anyCase() pf.Functions[string] {
	return pf.Value[string]().WithEquality(
		func(seed maphash.Seed, s string) uint64 { return maphash.String(seed, strings.ToLower(s)) },
		func(a, b string) bool { return strings.EqualFold(a, b) },
	)
}

func filled[T any](f pf.Functions[T], members ...T) *hashtable.Table[T] {
	set := hashtable.New(f)
	set.InsertAll(slices.Values(members))
	return set
}

func setOf[T comparable](members ...T) *hashtable.Table[T] { return filled(pf.Strong[T](), members...) }

func assertMembers[T any](t *testing.T, set *hashtable.Table[T], want ...T) {
	t.Helper()
	assert.ElementsMatch(t, want, slices.Collect(set.All()))
	assert.Equal(t, len(want), set.Len())
}
