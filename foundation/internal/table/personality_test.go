package table_test

import (
	"hash/maphash"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// personalities lists the tables that the suite runs on. A set is the engine
// with zero-size values, so the rows named "set" stand for every set.
var personalities = []personality{
	pairing("int to int", ints, ints),
	pairing("string to pointer", texts, pointers),
	pairing("int to string", ints, texts),
	pairing("string to int", texts, ints),
	pairing("copied string to string", copiedTexts, texts),
	pairing("array to string", arrays, texts),
	pairing("int to pointer", ints, pointers),
	pairing("struct to string", structs, texts),
	pairing("pointer to int", pointers, ints),
	pairing("weak to strong", weaks, ints),
	pairing("string to weak", texts, weaks),
	pairing("int to weak", ints, weaks),
	pairing("weak to weak", weaks, weaks),
	pairing("equality", equals, equals),
	pairing("weak equality", weakEquals, pointers),
	pairing("weak interface", weakInterfaces, weakInterfaces),
	pairing("copy-in", copies, copies),
	pairing("owned", owned, owned),
	pairing("weak to owned", weaks, owned),
	pairing("owned to weak", owned, weaks),
	pairing("int set", ints, nothings),
	pairing("string set", texts, nothings),
	pairing("weak set", weaks, nothings),
	pairing("interning weak set", weakEquals, nothings),
	pairing("owning set", owned, nothings),
	custom("ephemeron", weaks, pointers, func(pf.Functions[*object], pf.Functions[*object]) *maptable.Table[*object, *object] {
		return maptable.Ephemeron[object, *object]()
	}),
}

type object struct {
	collector.Object
	id     int
	shares atomic.Int32
}

func newObject(id int) *object { return &object{id: id} }
func (o *object) ID() int      { return o.id }

type identified interface{ ID() int }

type record struct {
	flag bool
	id   int
	name string
}

// traits tell a test what to expect of one side of a table.
type traits struct {
	weak    bool
	byValue bool // elements made from the same number are equal
	empty   bool // every element reads as number 0
}

// A side makes elements from numbers and reads the numbers back.
type side[T any] struct {
	traits
	functions pf.Functions[T]
	make      func(int) T
	id        func(T) int
	// relinquish ends a share that the table handed over. It is nil unless owned.
	relinquish func(T)
}

func ints(*testing.T) side[int] {
	same := func(n int) int { return n }
	return side[int]{traits{byValue: true}, pf.Strong[int](), same, same, nil}
}

func texts(*testing.T) side[string] {
	id := func(s string) int { n, _ := strconv.Atoi(s); return n }
	return side[string]{traits{byValue: true}, pf.Strong[string](), strconv.Itoa, id, nil}
}

func copiedTexts(t *testing.T) side[string] {
	s := texts(t)
	s.functions = s.functions.WithCopyIn(strings.Clone)
	return s
}

func structs(*testing.T) side[record] {
	build := func(n int) record { return record{n%2 == 0, n, strconv.Itoa(n)} }
	return side[record]{traits{byValue: true}, pf.Strong[record](), build, func(r record) int { return r.id }, nil}
}

func arrays(*testing.T) side[[3]int32] {
	build := func(n int) [3]int32 { return [3]int32{2: int32(n)} }
	return side[[3]int32]{traits{byValue: true}, pf.Strong[[3]int32](), build, func(a [3]int32) int { return int(a[2]) }, nil}
}

func nothings(*testing.T) side[struct{}] {
	build, id := func(int) struct{} { return struct{}{} }, func(struct{}) int { return 0 }
	return side[struct{}]{traits{byValue: true, empty: true}, pf.Value[struct{}](), build, id, nil}
}

func weakInterfaces(*testing.T) side[identified] {
	build := func(n int) identified { return newObject(n) }
	return side[identified]{traits{weak: true}, pf.WeakInterface[identified](), build, identified.ID, nil}
}

func objects(traits traits, functions pf.Functions[*object]) side[*object] {
	if traits.byValue {
		functions = functions.WithEquality(
			func(seed maphash.Seed, o *object) uint64 { return maphash.Comparable(seed, o.id) },
			func(a, b *object) bool { return a.id == b.id })
	}
	return side[*object]{traits, functions, newObject, (*object).ID, nil}
}

func pointers(*testing.T) side[*object] { return objects(traits{}, pf.Strong[*object]()) }
func equals(*testing.T) side[*object]   { return objects(traits{byValue: true}, pf.Value[*object]()) }
func weaks(*testing.T) side[*object]    { return objects(traits{weak: true}, pf.Weak[object]()) }

func weakEquals(*testing.T) side[*object] {
	return objects(traits{weak: true, byValue: true}, pf.Weak[object]())
}

func copies(*testing.T) side[*object] {
	clone := func(o *object) *object { return newObject(o.id) }
	return objects(traits{byValue: true}, pf.Value[*object]().WithCopyIn(clone))
}

// owned fails t unless every acquire has had its relinquish by the end.
func owned(t *testing.T) side[*object] {
	var outstanding, excess atomic.Int32
	t.Cleanup(func() {
		collector.CollectExhaustively()
		assert.Zero(t, outstanding.Load(), "acquired and never relinquished")
		assert.Zero(t, excess.Load(), "relinquished without an acquire")
	})
	acquire := func(o *object) { o.shares.Add(1); outstanding.Add(1) }
	relinquish := func(o *object) {
		if outstanding.Add(-1); o.shares.Add(-1) < 0 {
			excess.Add(1)
		}
	}
	s := objects(traits{byValue: true}, pf.Value[*object]().WithOwnership(acquire, relinquish))
	s.relinquish = relinquish
	return s
}
