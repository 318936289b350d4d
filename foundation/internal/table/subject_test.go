package table_test

import (
	"maps"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A subject is a table of any personality, whose elements go by number. The
// element for a number is made on first use and kept alive until it is dropped.
type subject struct {
	numbered
	keys, values traits
	many         int // enough entries for several resizes
}

// loose numbers a fresh element that reads as n, and that nothing keeps alive.
func loose(n int) int { return ^n }

type numbered interface {
	Load(k int) (int, bool)
	Use(k int) (int, bool)
	Store(k, v int)
	Swap(k, v int) (int, bool)
	LoadOrStore(k, v int) (int, bool)
	LoadOrCompute(k int, load func() int) int
	Compute(k int, fn func(int, bool) (int, maptable.Op)) (int, bool)
	CompareAndSwap(k, old, v int) bool
	CompareAndDelete(k, old int) bool
	Delete(k int)
	LoadAndDelete(k int) (int, bool)
	DeleteFunc(func(k, v int) bool)
	All(yield func(k, v int) bool)
	Clone() numbered
	Clear()
	Len() int
	Slots() int
	Audit() error
	dropKey(k int)
	dropValue(v int)
}

// read returns the number that value v reads back as.
func (s subject) read(v int) int {
	if s.values.empty {
		return 0
	}
	return max(v, loose(v))
}

func (s subject) mortal() bool { return s.keys.weak || s.values.weak }

// fill maps each key in [from, to) to itself, and returns what it stored.
func (s subject) fill(from, to int) map[int]int {
	stored := map[int]int{}
	for k := from; k < to; k++ {
		s.Store(k, k)
		stored[k] = s.read(k)
	}
	return stored
}

// kill drops whichever of a key and its value are weak.
func (s subject) kill(k, v int) {
	if s.keys.weak && (!s.values.weak || k%2 == 0) {
		s.dropKey(k)
	} else {
		s.dropValue(v)
	}
}

// requireHolds checks Len, iteration, lookups and the invariants.
func requireHolds(t *testing.T, s numbered, want map[int]int) {
	t.Helper()
	require.Equal(t, len(want), s.Len(), "Len")
	require.Equal(t, want, maps.Collect(s.All))
	for k, v := range want {
		if got, ok := s.Load(k); !ok || got != v {
			t.Fatalf("Load(%d) = %d, %t; want %d", k, got, ok, v)
		}
	}
	require.NoError(t, s.Audit())
}

// forEachTable runs test on every personality, with a real hash and a constant
// one, and audits the table afterwards.
func forEachTable(t *testing.T, test func(*testing.T, subject)) {
	forEachPersonality(t, test)
	for _, p := range personalities {
		t.Run(p.name+" with a constant hash", func(t *testing.T) { test(t, p.build(t, true)) })
	}
}

// forEachPersonality is forEachTable for a test to which collisions add nothing.
func forEachPersonality(t *testing.T, test func(*testing.T, subject)) {
	for _, p := range personalities {
		t.Run(p.name, func(t *testing.T) { test(t, p.build(t, false)) })
	}
}

type personality struct {
	name  string
	build func(t *testing.T, constantHash bool) subject
}

func pairing[K, V any](name string, keys func(*testing.T) side[K], values func(*testing.T) side[V]) personality {
	return custom(name, keys, values, func(k pf.Functions[K], v pf.Functions[V]) *maptable.Table[K, V] { return maptable.New(k, v) })
}

func custom[K, V any](name string, keys func(*testing.T) side[K], values func(*testing.T) side[V], build func(pf.Functions[K], pf.Functions[V]) *maptable.Table[K, V]) personality {
	return personality{name, func(t *testing.T, constantHash bool) subject {
		a := &adapter[K, V]{t: t, keys: &pool[K]{side: keys(t)}, values: &pool[V]{side: values(t)}}
		a.attach(build(a.keys.functions, a.values.functions))
		s := subject{a, a.keys.traits, a.values.traits, 1200}
		if constantHash {
			a.engine().UseConstantHash()
			s.many = 150
		}
		return s
	}}
}

// A pool keeps the numbered elements of one side alive.
type pool[T any] struct {
	side[T]
	kept sync.Map
}

func (p *pool[T]) get(n int) T {
	if n < 0 {
		return p.make(loose(n))
	}
	element, ok := p.kept.Load(n)
	if !ok {
		element, _ = p.kept.LoadOrStore(n, p.make(n))
	}
	return element.(T)
}

// equal returns an element equal to get(n), and if possible a distinct one.
func (p *pool[T]) equal(n int) T {
	if p.byValue && n >= 0 {
		n = loose(n)
	}
	return p.get(n)
}

func (p *pool[T]) number(element T, ok bool) (int, bool) {
	if !ok {
		return 0, false
	}
	return p.id(element), true
}

func (p *pool[T]) handedOver(element T, ok bool) (int, bool) {
	if ok && p.relinquish != nil {
		p.relinquish(element)
	}
	return p.number(element, ok)
}

type adapter[K, V any] struct {
	*maptable.Table[K, V]
	t      *testing.T
	keys   *pool[K]
	values *pool[V]
}

func (a *adapter[K, V]) attach(m *maptable.Table[K, V]) {
	a.Table = m
	a.t.Cleanup(func() {
		assert.NoError(a.t, a.Audit())
		a.Clear()
	})
}

func (a *adapter[K, V]) engine() *table.Table[K, V] { return table.EngineOf[K, V](a.Table) }
func (a *adapter[K, V]) Slots() int                 { return a.engine().Slots() }
func (a *adapter[K, V]) Audit() error               { return a.engine().Audit() }
func (a *adapter[K, V]) dropKey(k int)              { a.keys.kept.Delete(k) }
func (a *adapter[K, V]) dropValue(v int)            { a.values.kept.Delete(v) }
func (a *adapter[K, V]) Store(k, v int)             { a.Table.Store(a.keys.get(k), a.values.get(v)) }
func (a *adapter[K, V]) Delete(k int)               { a.Table.Delete(a.keys.equal(k)) }

func (a *adapter[K, V]) Load(k int) (int, bool) {
	return a.values.number(a.Table.Load(a.keys.equal(k)))
}

func (a *adapter[K, V]) Use(k int) (v int, ok bool) {
	ok = a.Table.Use(a.keys.equal(k), func(value V) {
		if v = a.values.id(value); a.values.relinquish != nil {
			assert.Positive(a.t, any(value).(*object).shares.Load(), "relinquished while in use")
		}
	})
	return v, ok
}

func (a *adapter[K, V]) Swap(k, v int) (int, bool) {
	return a.values.handedOver(a.Table.Swap(a.keys.get(k), a.values.get(v)))
}

func (a *adapter[K, V]) LoadAndDelete(k int) (int, bool) {
	return a.values.handedOver(a.Table.LoadAndDelete(a.keys.equal(k)))
}

func (a *adapter[K, V]) LoadOrStore(k, v int) (int, bool) {
	actual, loaded := a.Table.LoadOrStore(a.keys.get(k), a.values.get(v))
	return a.values.id(actual), loaded
}

func (a *adapter[K, V]) LoadOrCompute(k int, load func() int) int {
	actual, err := a.Table.LoadOrCompute(a.keys.get(k), func() (V, error) { return a.values.get(load()), nil })
	assert.NoError(a.t, err)
	return a.values.id(actual)
}

func (a *adapter[K, V]) Compute(k int, fn func(int, bool) (int, maptable.Op)) (int, bool) {
	return a.values.number(a.Table.Compute(a.keys.get(k), func(old V, loaded bool) (V, maptable.Op) {
		v, op := fn(a.values.number(old, loaded))
		return a.values.get(v), op
	}))
}

func (a *adapter[K, V]) CompareAndSwap(k, old, v int) bool {
	return a.Table.CompareAndSwap(a.keys.get(k), a.values.equal(old), a.values.get(v))
}

func (a *adapter[K, V]) CompareAndDelete(k, old int) bool {
	return a.Table.CompareAndDelete(a.keys.equal(k), a.values.equal(old))
}

func (a *adapter[K, V]) DeleteFunc(del func(k, v int) bool) {
	a.Table.DeleteFunc(func(key K, value V) bool { return del(a.keys.id(key), a.values.id(value)) })
}

func (a *adapter[K, V]) All(yield func(k, v int) bool) {
	a.Range(func(key K, value V) bool { return yield(a.keys.id(key), a.values.id(value)) })
}

func (a *adapter[K, V]) Clone() numbered {
	clone := *a
	clone.attach(a.Table.Clone())
	return &clone
}
