package table

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// Table is a concurrent hash table from K to V. Package maptable documents
// what its methods promise. Call Init before use, and don't copy it.
type Table[K, V any] struct {
	hasher
	keyForm    keyForm
	valueForm  valueForm
	hooked     bool // writes must pin, discard or report
	bare       bool // see bare.go
	comparable bool // every value has an equality
	storage

	keys     hold.Policy[K]
	values   hold.Policy[V]
	name     string
	onRemove func(K, V, Cause)
	ledger   *hold.Ledger // nil unless a side is owned
	flights  atomic.Pointer[Table[K, unsafe.Pointer]]
}

// A Cause says why an entry left its table.
type Cause uint8

const (
	Deleted Cause = iota + 1
	Replaced
	Cleared
	Collected
)

// Config describes a Table.
type Config[K, V any] struct {
	Name      string // of the public package, for panics
	Keys      hold.Policy[K]
	Values    hold.Policy[V]
	Ephemeron bool // K points to a struct that embeds a header; Values is hold.Value
	Unlisted  bool // it is part of something else, so package inspect leaves it out
	Capacity  int
	OnRemove  func(K, V, Cause)
}

// Init makes t an empty table.
func (t *Table[K, V]) Init(c Config[K, V]) {
	c.Keys.MustBeUsable(c.Name, "keys")
	c.Values.MustBeUsable(c.Name, "values")
	if c.Keys.Match() == hold.NoMatch {
		panic(fmt.Sprintf("%s: pointerfunctions.Value can't compare a %v; add WithEquality, or use Strong", c.Name, reflect.TypeFor[K]()))
	}
	t.name, t.keys, t.values, t.onRemove = c.Name, c.Keys, c.Values, c.OnRemove
	t.keyKind, t.valueKind = c.Keys.Kind(), c.Values.Kind()
	t.hasher = newHasher()
	t.owner = t
	t.dir.Store(noEntries)

	if t.keyKind == hold.Owned || t.valueKind == hold.Owned {
		t.ledger = new(hold.Ledger)
	}
	t.hooked = t.ledger != nil || t.onRemove != nil
	t.chooseForms(c.Ephemeron)
	t.bare, t.comparable = t.isBare(), valuesCompare(c.Values)
	if !c.Unlisted && census.Wanted() {
		t.record = census.Add(&t.storage, census.Shape{Package: c.Name, Keys: census.SideOf(c.Keys), Values: census.SideOf(c.Values), Ephemeron: c.Ephemeron})
	}
	if c.Capacity > 0 {
		t.start(c.Capacity)
	}
}

// Made reports whether Init has been called.
func (t *Table[K, V]) Made() bool { return t.owner != nil }

// Policies returns how t holds its keys and values.
func (t *Table[K, V]) Policies() (hold.Policy[K], hold.Policy[V]) { return t.keys, t.values }

func (t *Table[K, V]) mustBeMade() {
	if !t.Made() {
		panic("nibs: a zero Table doesn't know how to hold its elements; make it with New or another constructor of its package, and keep the pointer")
	}
}

// isCopy reports whether t is a copy of the Table that was made, which the sweeper
// would never hear of.
func (t *Table[K, V]) isCopy() bool {
	made, ok := t.owner.(*Table[K, V])
	return ok && made != t
}

func (t *Table[K, V]) mustNotBeCopy() {
	if t.isCopy() {
		panic(t.name + ": this is a copy, which would never clean itself; keep the pointer that the constructor returned")
	}
}

func (t *Table[K, V]) enroll() {
	if t.mortal() {
		sweep.Register(&t.storage)
	}
	if ledger := t.ledger; ledger != nil {
		t.afterDeath(func() { sweep.RunHooks(ledger.Close()) })
	}
	if t.ephemeron != nil {
		t.ephemeron.dir.Store(noEntries)
		t.afterDeath(t.ephemeron.abandon)
	}
}

func (t *Table[K, V]) afterDeath(hook func()) {
	sweep.Finalize(handle.Make(t.name, unsafe.Pointer(t)), hook)
}

// Passes the inlinable functions of our imports on to our importers.
var _ *Table[*int, int]
