package pointerarray_test

import (
	"fmt"
	"hash/maphash"
	"testing"

	"go.uber.org/goleak"

	"github.com/nibs/nibs/foundation/internal/testkit"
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

var assertMisuse = testkit.MisuseOf("pointerarray")
