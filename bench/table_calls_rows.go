package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/puzpuzpuz/xsync/v4"
	"golang.org/x/sync/singleflight"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
)

// The calls of a table or set that no family covers, on int keys.

type (
	intTable = *maptable.Table[int, int]
	intXsync = *xsync.Map[int, int]
	intSet   = *hashtable.Table[int]
)

func init() {
	sizes := []int{700, 3e5}
	perKey := func(name string, own func(intTable, int), peer func(intXsync, int)) row {
		return versus(name, sizes, "xsync", onEachKey(fullTable(), own), onEachKey(fullXsync, peer))
	}
	whole := func(name string, own func(intTable, []int), peer func(intXsync, []int)) row {
		return versus(name, sizes, "xsync", onNewTables(fullTable(), own), onNewTables(fullXsync, peer))
	}
	wholeSet := func(name string, own func(intSet, []int), peer func(*xsyncSet, []int)) row {
		return versus(name, sizes, "xsync", onNewTables(fullSet, own), onNewTables(fullXsyncSet, peer))
	}
	ctx := cancellable()
	widerRows = append(widerRows,
		perKey("strong-int-use",
			func(t intTable, k int) { t.Use(k, func(v int) { expect("as value", v, k) }) },
			func(t intXsync, k int) { v, _ := t.Load(k); expect("as value", v, k) }),
		perKey("strong-int-swap",
			func(t intTable, k int) { t.Swap(k, -k); t.Swap(k, k) },
			func(t intXsync, k int) { t.LoadAndStore(k, -k); t.LoadAndStore(k, k) }),
		perKey("strong-int-load-or-store-hit",
			func(t intTable, k int) { t.LoadOrStore(k, k) },
			func(t intXsync, k int) { t.LoadOrStore(k, k) }),
		perKey("strong-int-compute",
			func(t intTable, k int) {
				t.Compute(k, func(v int, _ bool) (int, maptable.Op) { return v + 1, maptable.Store })
			},
			func(t intXsync, k int) {
				t.Compute(k, func(v int, _ bool) (int, xsync.ComputeOp) { return v + 1, xsync.UpdateOp })
			}),
		perKey("strong-int-compare-and-swap",
			func(t intTable, k int) { t.CompareAndSwap(k, k, ^k); t.CompareAndSwap(k, ^k, k) },
			func(t intXsync, k int) { ifEqual(t, k, k, ^k, xsync.UpdateOp); ifEqual(t, k, ^k, k, xsync.UpdateOp) }),
		perKey("strong-int-compare-and-delete",
			func(t intTable, k int) { t.CompareAndDelete(k, k); t.LoadOrStore(k, k) },
			func(t intXsync, k int) { ifEqual(t, k, k, 0, xsync.DeleteOp); t.LoadOrStore(k, k) }),
		whole("strong-int-drain",
			func(t intTable, keys []int) { each(keys, func(k int) { t.LoadAndDelete(k) }) },
			func(t intXsync, keys []int) { each(keys, func(k int) { t.LoadAndDelete(k) }) }),
		whole("strong-int-delete-func",
			func(t intTable, _ []int) { t.DeleteFunc(func(k, _ int) bool { return k%2 == 0 }) },
			func(t intXsync, _ []int) {
				t.DeleteMatching(func(k, _ int) (del, stop bool) { return k%2 == 0, false })
			}),
		whole("strong-int-clear", func(t intTable, _ []int) { t.Clear() }, func(t intXsync, _ []int) { t.Clear() }),
		whole("strong-int-clone", func(t intTable, _ []int) { t.Clone() }, func(t intXsync, _ []int) { cloneXsync(t) }),
		whole("strong-int-keys",
			func(t intTable, _ []int) { _ = slices.AppendSeq(make([]int, 0, t.Len()), t.Keys()) },
			func(t intXsync, _ []int) {
				keys := make([]int, 0, t.Size())
				for k := range t.AllRelaxed() {
					keys = append(keys, k)
				}
			}),
		whole("strong-int-presized",
			func(_ intTable, keys []int) {
				maptable.StrongToStrong[int, int](maptable.WithCapacity(len(keys))).StoreAll(slices.All(keys))
			},
			func(_ intXsync, keys []int) {
				t := xsync.NewMap[int, int](xsync.WithPresize(len(keys)))
				for i, k := range keys {
					t.Store(i, k)
				}
			}),
		versus("strong-int-equal", sizes, "xsync", comparing(fullTable(), intTable.Equal), comparing(fullXsync, equalXsync[int])),
		versus("strong-int-equal-func", thousands, "xsync",
			comparing(fullTable(), func(a, b intTable) bool { return a.EqualFunc(b, func(v, w int) bool { return v == w }) }),
			comparing(fullXsync, equalXsync[int])),
		versus("strong-int-range", thousands, "xsync", adding(fullTable(), sumByRange), adding(fullXsync, sumXsync)),
		versus("strong-int-values", thousands, "xsync", adding(fullTable(), sumValues), adding(fullXsync, sumXsync)),
		perKey("strong-int-context-hit",
			func(t intTable, k int) { v, _ := t.LoadOrComputeContext(ctx, k, loadZero); expect("as value", v, k) },
			func(t intXsync, k int) { v, _ := t.Load(k); expect("as value", v, k) }).at(7e3),
		versus("strong-int-context-miss", thousands, "singleflight",
			onNewTables(fullTable(), func(t intTable, keys []int) { each(keys, func(k int) { t.LoadOrComputeContext(ctx, ^k, loadZero) }) }),
			onNewTables(fullXsync, loadAbsentOnce)),
		versus("strong-int-shared-load", sizes, "singleflight", onNewTables(fullTable(), loadAbsent), onNewTables(fullXsync, loadAbsentOnce)),
		versus("strong-int-hooked-overwrite", sizes, "xsync",
			onEachKey(fullTable(maptable.WithRemovalHook(func(k, v int, _ maptable.Cause) { removed(k, v) })), func(t intTable, k int) { t.Store(k, k+removals) }),
			onEachKey(fullXsync, func(t intXsync, k int) { old, _ := t.LoadAndStore(k, k+removals); removed(k, old) })),
		versus("owned-overwrite", sizes, "mutex", onEachKey(fullOwningTable, replaceOwned), onEachKey(fullOwningMap, (*owningMap).replace)),
		versus("owned-use", sizes, "mutex", onEachKey(fullOwningTable, useOwned), onEachKey(fullOwningMap, (*owningMap).use)),

		wholeSet("set-member",
			func(s intSet, keys []int) { each(keys, func(k int) { s.Member(k) }) },
			func(s *xsyncSet, keys []int) { each(keys, func(k int) { s.Load(k) }) }),
		versus("set-use", thousands, "xsync",
			onEachKey(fullSet, func(s intSet, k int) { must(s.Use(k, func(member int) { expect("as member", member, k) })) }),
			onEachKey(fullXsyncSet, func(s *xsyncSet, k int) { _, ok := s.Load(k); must(ok) })),
		wholeSet("set-insert-all",
			func(_ intSet, keys []int) { hashtable.Strong[int]().InsertAll(slices.Values(keys)) },
			func(_ *xsyncSet, keys []int) { fullXsyncSet(keys) }).at(7e3),
		wholeSet("set-delete-func",
			func(s intSet, _ []int) { s.DeleteFunc(func(k int) bool { return k%2 == 0 }) },
			func(s *xsyncSet, _ []int) {
				s.DeleteMatching(func(k int, _ absent) (del, stop bool) { return k%2 == 0, false })
			}).at(7e3),
		wholeSet("set-clear", func(s intSet, _ []int) { s.Clear() }, func(s *xsyncSet, _ []int) { s.Clear() }).at(7e3),
		versus("set-any", sizes, "xsync", onEachKey(fullSet, func(s intSet, _ int) { s.Any() }), onEachKey(fullXsyncSet, anyOfXsync)),
		wholeSet("set-clone", func(s intSet, _ []int) { s.Clone() }, func(s *xsyncSet, _ []int) { cloneXsync(s) }),
		versus("set-equal", sizes, "xsync", comparing(fullSet, intSet.Equal), comparing(fullXsyncSet, equalXsync[absent])),
		versus("set-subset", sizes, "xsync", comparing(fullSet, intSet.SubsetOf), comparing(fullXsyncSet, equalXsync[absent])),
	)
}

func each(keys []int, call func(int)) {
	for _, k := range keys {
		call(k)
	}
}

// A filler returns a collection of the given keys, each its own value.
type filler[T any] func(keys []int) T

func fullTable(options ...maptable.Option) filler[intTable] {
	return func(keys []int) intTable {
		t := maptable.StrongToStrong[int, int](options...)
		each(keys, func(k int) { t.Store(k, k) })
		return t
	}
}

func fullXsync(keys []int) intXsync {
	t := xsync.NewMap[int, int]()
	each(keys, func(k int) { t.Store(k, k) })
	return t
}

func fullSet(keys []int) intSet {
	s := hashtable.Strong[int]()
	s.InsertAll(slices.Values(keys))
	return s
}

func fullXsyncSet(keys []int) *xsyncSet {
	s := xsync.NewMap[int, absent]()
	each(keys, func(k int) { s.Store(k, absent{}) })
	return s
}

// onEachKey times a call that leaves its key in the table.
func onEachKey[T any](fill func([]int) T, call func(T, int)) workload {
	return func(m *meter, size int) {
		keys := generate(size, newInt)
		t, order := fill(keys), randomOrder(keys)
		settle()
		inStretches(m, len(order), func(start, end int) {
			for _, k := range order[start:end] {
				call(t, k)
			}
		})
	}
}

// onNewTables times, per entry, work that may use up its table.
func onNewTables[T any](fill func([]int) T, work func(t T, keys []int)) workload {
	return func(m *meter, size int) {
		keys := generate(size, newInt)
		order := slices.Clone(keys)
		shuffle(order)
		for m.more() {
			t := fill(keys)
			m.time(func() int { work(t, order); return size })
		}
	}
}

// comparing times, per entry, a test that holds for two collections of the same keys.
func comparing[T any](fill func([]int) T, holds func(a, b T) bool) workload {
	return func(m *meter, size int) {
		keys := generate(size, newInt)
		a, b := fill(keys), fill(keys)
		m.repeat(func() int {
			if !holds(a, b) {
				panic("bench: equal collections differ")
			}
			return size
		})
	}
}

// adding times, per entry, the sum of a collection's values.
func adding[T any](fill func([]int) T, sum func(T) int) workload {
	return stepping(func(size int) func() {
		t := fill(generate(size, newInt))
		return func() { expect("as the sum", sum(t), size*(size-1)/2) }
	})
}

func sumByRange(t intTable) (sum int) {
	t.Range(func(_, v int) bool { sum += v; return true })
	return sum
}

func sumValues(t intTable) (sum int) {
	for v := range t.Values() {
		sum += v
	}
	return sum
}

func sumXsync(t intXsync) (sum int) {
	t.RangeRelaxed(func(_, v int) bool { sum += v; return true })
	return sum
}

func loadZero(context.Context) (int, error) { return 0, nil }

func ifEqual(t intXsync, key, old, value int, op xsync.ComputeOp) {
	t.Compute(key, func(v int, loaded bool) (int, xsync.ComputeOp) {
		if loaded && v == old {
			return value, op
		}
		return v, xsync.CancelOp
	})
}

func cloneXsync[V any](t *xsync.Map[int, V]) {
	clone := xsync.NewMap[int, V](xsync.WithPresize(t.Size()))
	for k, v := range t.AllRelaxed() {
		clone.Store(k, v)
	}
}

func equalXsync[V comparable](a, b *xsync.Map[int, V]) bool {
	for k, v := range a.AllRelaxed() {
		if twin, ok := b.Load(k); !ok || twin != v {
			return false
		}
	}
	return a.Size() == b.Size()
}

// removals makes each stored value new, so that no table can skip the store.
var removals = 1

//go:noinline
func removed(key, value int) { must(value >= key); removals++ }

func loadAbsent(t intTable, keys []int) {
	each(keys, func(k int) { t.LoadOrCompute(^k, func() (int, error) { return k, nil }) })
}

// loadAbsentOnce holds no lock while a loader runs, which xsync's LoadOrCompute does.
func loadAbsentOnce(t intXsync, keys []int) {
	var flights singleflight.Group
	each(keys, func(k int) {
		if _, ok := t.Load(^k); !ok {
			flights.Do(strconv.Itoa(k), func() (any, error) {
				v, _ := t.LoadOrStore(^k, k)
				return v, nil
			})
		}
	})
}

func anyOfXsync(s *xsyncSet, _ int) {
	for range s.AllRelaxed() {
		break
	}
}
