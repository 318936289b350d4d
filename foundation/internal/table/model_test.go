package table_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

// A call is one operation on one key.
type call struct {
	op              operation
	key, old, value int
}

// An outcome is what a call returned, or what a key maps to.
type outcome struct {
	value int
	ok    bool
}

func result(value int, ok bool) outcome { return outcome{value, ok} }

type operation int

const (
	load operation = iota
	use
	store
	swap
	loadOrStore
	toggle // a Compute that deletes a present key and stores an absent one
	compareAndSwap
	compareAndDelete
	remove
	loadAndDelete
	operations
)

func (c call) on(s subject) outcome {
	switch c.op {
	case load:
		return result(s.Load(c.key))
	case use:
		return result(s.Use(c.key))
	case store:
		s.Store(c.key, c.value)
	case swap:
		return result(s.Swap(c.key, c.value))
	case loadOrStore:
		return result(s.LoadOrStore(c.key, c.value))
	case toggle:
		return result(s.Compute(c.key, func(_ int, loaded bool) (int, maptable.Op) {
			if loaded {
				return c.value, maptable.Delete
			}
			return c.value, maptable.Store
		}))
	case compareAndSwap:
		return outcome{ok: s.CompareAndSwap(c.key, c.old, c.value)}
	case compareAndDelete:
		return outcome{ok: s.CompareAndDelete(c.key, c.old)}
	case remove:
		s.Delete(c.key)
	case loadAndDelete:
		return result(s.LoadAndDelete(c.key))
	}
	return outcome{}
}

// model returns what c should return, and whether it stores or deletes, when
// its key maps to now.
func (c call) model(s subject, now outcome) (outcome, maptable.Op) {
	matches := now == outcome{s.read(c.old), true}
	switch {
	case c.op == store:
		return outcome{}, maptable.Store
	case c.op == swap:
		return now, maptable.Store
	case c.op == loadOrStore && !now.ok:
		return outcome{s.read(c.value), false}, maptable.Store
	case c.op == toggle && !now.ok:
		return outcome{s.read(c.value), true}, maptable.Store
	case c.op == toggle, c.op == remove:
		return outcome{}, maptable.Delete
	case c.op == loadAndDelete:
		return now, maptable.Delete
	case c.op == compareAndSwap && matches:
		return outcome{ok: true}, maptable.Store
	case c.op == compareAndDelete && matches:
		return outcome{ok: true}, maptable.Delete
	case c.op == compareAndSwap, c.op == compareAndDelete:
		return outcome{}, maptable.Keep
	}
	return now, maptable.Keep
}

func randomCall(r *rand.Rand, keys int) call {
	return call{operation(r.IntN(int(operations))), r.IntN(keys), r.IntN(4), r.IntN(4)}
}

func TestAgreesWithAGoMap(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		seed := uint64(len(t.Name()))
		r, want := rand.New(rand.NewPCG(seed, 1)), map[int]int{}
		for step := range s.many * 5 {
			c := randomCall(r, s.many/2)
			value, ok := want[c.key]
			expected, change := c.model(s, outcome{value, ok})
			if got := c.on(s); got != expected {
				t.Fatalf("seed %d, step %d: %+v returned %+v; want %+v", seed, step, c, got, expected)
			}
			switch change {
			case maptable.Store:
				want[c.key] = s.read(c.value)
			case maptable.Delete:
				delete(want, c.key)
			}
			if step%s.many != s.many-1 {
				continue
			}
			requireHolds(t, s, want)
			doomed := func(k, _ int) bool { return k%8 > step/s.many }
			switch {
			case s.keys.weak:
				for k := range s.many {
					if doomed(k, 0) {
						s.dropKey(k)
					}
				}
			case s.values.weak:
				doomed = func(_, v int) bool { return v == c.value }
				s.dropValue(c.value)
			default:
				s.DeleteFunc(doomed)
			}
			maps.DeleteFunc(want, doomed)
			collector.CollectExhaustively()
			requireHolds(t, s, want)
		}
	})
}
