package main

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerarray"
)

var (
	loaderHook     = newHook("loader", 20)
	computeHook    = newHook("Compute", 30)
	deleteFuncHook = newHook("DeleteFunc", 200)
	useHook        = newHook("Use", 30)
	loopHook       = newHook("loop body", 200)
	removalHook    = newHook("removal", 100)

	errNotFound = errors.New("not found")
)

func collections() []scenario {
	return []scenario{
		table("weak to owned", weaks, owned),
		table("equal weak to allocated", weakEquals, allocated),
		table("owned to weak", owned, weaks),
		table("copies to owned copies", copies, ownedCopies),
		table("owned to owned", owned, owned),
		table("weak interfaces", weakInterfaces, weakInterfaces),
		table("int to counted", ints, counted),
		table("int to weak counted", ints, weakCounted),
		table("weak counted to owned", weakCounted, owned),
		ephemerons(),
		set("equal weak", weakEquals),
		set("owned copies", ownedCopies),
		set("counted", counted),
		set("allocated", allocated),
		array("weak", weaks),
		array("owned", owned),
		array("counted", counted),
		array("allocated", allocated),
		selfCompacting(),
	}
}

// someOf makes a few random calls: mostly the common ones, and now and then one
// that visits a whole collection.
func someOf(r *rand.Rand, common, rare []func()) {
	for range 16 {
		common[r.IntN(len(common))]()
	}
	if len(rare) > 0 && r.IntN(4) == 0 {
		rare[r.IntN(len(rare))]()
	}
}

func loader[V any](r *rand.Rand, pick func(*rand.Rand) V) func() (V, error) {
	return func() (value V, err error) {
		if loaderHook.strike(); r.IntN(8) == 0 {
			return value, errNotFound
		}
		return pick(r), nil
	}
}

func onRemoval[K, V any]() maptable.Option {
	return maptable.WithRemovalHook(func(K, V, maptable.Cause) { removalHook.strike() })
}

func table[K, V any](name string, keys side[K], values side[V]) scenario {
	t := maptable.New(keys.Functions, values.Functions, onRemoval[K, V]())
	s := scenario{name: "table of " + name, left: t.Len, step: func(r *rand.Rand) { useTable(r, t, keys, values) }}
	if !keys.weak && !values.weak {
		s.drain = func() { t.DeleteFunc(func(K, V) bool { return true }) }
	}
	return s
}

func useTable[K, V any](r *rand.Rand, t *maptable.Table[K, V], keys side[K], values side[V]) {
	someOf(r, []func(){
		func() { t.Store(keys.pick(r), values.pick(r)) },
		func() { t.Load(keys.pick(r)) },
		func() { t.Delete(keys.pick(r)) },
		func() { t.LoadOrStore(keys.pick(r), values.pick(r)) },
		func() { values.handedOver(t.Swap(keys.pick(r), values.pick(r))) },
		func() { values.handedOver(t.LoadAndDelete(keys.pick(r))) },
		func() { t.CompareAndSwap(keys.pick(r), values.pick(r), values.pick(r)) },
		func() { _, _ = t.LoadOrCompute(keys.pick(r), loader(r, values.pick)) },
		func() {
			key := keys.pick(r)
			t.Use(key, func(v V) {
				if r.IntN(2) == 0 {
					t.Store(key, values.pick(r))
				}
				values.pinned(useHook, v)
			})
		},
		func() {
			t.Compute(keys.pick(r), func(V, bool) (V, maptable.Op) {
				computeHook.strike()
				return values.pick(r), []maptable.Op{maptable.Keep, maptable.Store, maptable.Delete}[r.IntN(3)]
			})
		},
	}, []func(){
		func() {
			for _, v := range t.All() {
				values.pinned(loopHook, v)
			}
		},
		func() { t.DeleteFunc(func(k K, _ V) bool { keys.pinned(deleteFuncHook, k); return r.IntN(8) == 0 }) },
		func() { dropOrClear(r, t.Clone()) },
	})
}

// dropOrClear ends a clone. The lasting collections are never cleared, which
// would replace their storage and hide a leak there.
func dropOrClear(r *rand.Rand, clone interface{ Clear() }) {
	if r.IntN(2) == 0 {
		clone.Clear()
	}
}

func ephemerons() scenario {
	t := maptable.Ephemeron[node, *node](onRemoval[*node, *node]())
	return scenario{name: "ephemeron table", left: t.Len, step: func(r *rand.Rand) {
		key := sharedNode(r)
		t.Store(key, &node{owner: key})
		useTable(r, t, weaks, side[*node]{pick: freshNode})
	}}
}

func set[T any](name string, members side[T]) scenario {
	t := hashtable.New(members.Functions)
	s := scenario{name: "set of " + name, left: t.Len, step: func(r *rand.Rand) {
		someOf(r, []func(){
			func() { t.Insert(members.pick(r)) },
			func() { t.Intern(members.pick(r)) },
			func() { t.Contains(members.pick(r)) },
			func() { t.Delete(members.pick(r)) },
			func() { t.Use(members.pick(r), func(v T) { members.pinned(useHook, v) }) },
		}, []func(){
			func() { t.DeleteFunc(func(v T) bool { members.pinned(deleteFuncHook, v); return r.IntN(2) == 0 }) },
			func() { t.Clone().Subtract(t) },
			func() { dropOrClear(r, t.Clone()) },
		})
	}}
	if !members.weak {
		s.drain = func() { t.DeleteFunc(func(T) bool { return true }) }
	}
	return s
}

func array[T any](name string, elements side[T]) scenario {
	a := pointerarray.New(elements.Functions)
	lent := func(h *hook, v T) {
		if !reflect.ValueOf(v).IsZero() {
			elements.pinned(h, v)
		}
	}
	s := scenario{name: "array of " + name, left: a.Len, drain: a.Clear, step: func(r *rand.Rand) {
		defer forgiveStaleIndex()
		index := func() int { return r.IntN(max(a.Len(), 1)) }
		if a.Len() > 100 {
			a.SetLen(r.IntN(10))
		}
		a.Append(elements.pick(r))
		someOf(r, []func(){
			func() { a.Append(elements.pick(r)) },
			func() { a.Insert(index(), elements.pick(r)) },
			func() { a.Set(index(), elements.pick(r)) },
			func() { a.Delete(index()) },
			func() { a.Remove(elements.pick(r)) },
			func() { a.Use(index(), func(v T) { lent(useHook, v) }) },
		}, []func(){
			func() {
				for _, v := range a.All() {
					lent(loopHook, v)
				}
			},
			a.Compact,
			func() { dropOrClear(r, a.Clone()) },
		})
	}}
	if elements.weak {
		s.drain, s.left = nil, func() int { a.Compact(); return a.Len() }
	}
	return s
}

// forgiveStaleIndex recovers if another worker has shortened the array.
func forgiveStaleIndex() {
	value := recover()
	if text, _ := value.(string); !strings.Contains(text, "is out of range for length") {
		absorb(value)
	}
}

func selfCompacting() scenario {
	a := pointerarray.SelfCompacting(weakInterfaces.Functions)
	return scenario{name: "self-compacting array", left: a.Len, step: func(r *rand.Rand) {
		someOf(r, []func(){
			func() { a.Append(sharedNode(r)) },
			func() { a.Remove(sharedNode(r)) },
		}, []func(){func() {
			for range a.Values() {
				loopHook.strike()
			}
		}})
	}}
}
