package main

import (
	"bytes"
	"hash/maphash"

	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

var (
	weakKeys           = weakKeysTo(newInt)
	weakKeysToPointers = weakKeysTo(newObject)
	weakKeysToBig      = weakKeysTo(newBigValue)

	intKeys      = strong(newInt, newInt)
	stringKeys   = strong(newString, newInt)
	pathKeys     = strong(newPath, newObject)
	taggedKeys   = strong(newTagged, newInt)
	pointerKeys  = strong(newObject, newObject)
	structKeys   = strong(newPoint, newInt)
	intKeysToBig = strong(newInt, newBigValue)

	weakValues = family[int, *object]{newInt, newObject, []impl[int, *object]{
		nibs(maptable.StrongToWeak[int, object]),
		{"syncmap", usual, newSyncMapWeakValues},
		{"xsync", expert, newXsyncWeakValues},
	}}
	ephemerons = family[*node, int]{newNode, newInt, []impl[*node, int]{
		nibs(maptable.Ephemeron[node, int]),
		{"builtin", usual, newBuiltinMap[*node, int]},
	}}
	bytesKeys = family[[]byte, int]{newBytes, newInt, []impl[[]byte, int]{
		nibs(func(options ...maptable.Option) *maptable.Table[[]byte, int] {
			byContent := pointerfunctions.Value[[]byte]().WithEquality(maphash.Bytes, bytes.Equal)
			return maptable.New(byContent, pointerfunctions.Strong[int](), options...)
		}),
		{"xsync", expert, newXsyncBytes},
	}}
)

func weakKeysTo[V any](value func(int) V) family[*object, V] {
	return family[*object, V]{newObject, value, []impl[*object, V]{
		nibs(maptable.WeakToStrong[object, V]),
		{"mutex", usual, newMutexWeakKeys[V]},
		{"syncmap", usual, newSyncMapWeakKeys[V]},
		{"xsync", usual, newXsyncWeakKeys[V]},
		{"expert", expert, newExpertWeakKeys[V]},
	}}
}

func strong[K comparable, V any](key func(int) K, value func(int) V) family[K, V] {
	return family[K, V]{key, value, []impl[K, V]{
		nibs(maptable.StrongToStrong[K, V]),
		{"xsync", expert, newXsyncTable[K, V]},
	}}
}

func init() {
	var (
		small, large, both = []int{1e3}, []int{1e6}, []int{1e3, 1e6}
		many, huge         = []int{1e5}, []int{1e7}
		noWorse            = timesBest(1)
	)
	timed := func(name string, contenders []contender, targets ...target) row {
		return row{name: name, sizes: both, unit: wallTime, contenders: contenders, targets: targets}
	}
	steady := func(name string, sizes []int, u unit, contenders []contender, targets ...target) row {
		return row{name: name, sizes: sizes, unit: u, contenders: contenders, targets: targets, steady: true}
	}

	defaultRows = append(defaultRows,
		timed("weak-key-hit", weakKeys.doing(hit), timesUsual(15), timesExpert(2), noAllocation),
		timed("weak-key-insert", weakKeys.doing(insert), timesBest(2)),
		row{name: "weak-key-churn", sizes: small, unit: cpuTime, contenders: weakKeys.doing(churn), targets: []target{timesBest(2)}},
		steady("weak-key-bytes", large, heapBytes, weakKeys.doing(entryBytes), timesBest(1/0.6)),
		steady("weak-key-gc-cycle", large, cpuTime, weakKeys.doing(gcCycle), noWorse),
		timed("ephemeron-hit", ephemerons.doing(hit), timesBest(2)),
		timed("weak-value-store", weakValues.doing(insert), timesBest(2)),
		timed("weak-value-hit", weakValues.doing(hit), noWorse),
		timed("strong-int-hit", intKeys.doing(hit), noWorse),
		timed("strong-string-hit", stringKeys.doing(hit), noWorse),
	)

	widerRows = append(widerRows,
		timed("weak-key-miss", weakKeys.doing(miss), noWorse),
		timed("weak-key-overwrite", weakKeys.doing(overwrite), noWorse),
		timed("weak-key-delete-insert", weakKeys.doing(deleteInsert), noWorse),
		timed("weak-key-iterate", weakKeys.doing(iterate), noWorse),
		timed("weak-key-mixed", weakKeys.doing(mixed), noWorse),
		timed("weak-key-pointer-value-hit", weakKeysToPointers.doing(hit), noWorse),
		timed("weak-key-big-value-hit", weakKeysToBig.doing(hit), noWorse),
		steady("weak-key-scattered-insert", large, wallTime, weakKeys.doing(insertScattered), timesBest(2)),
		steady("weak-key-total-bytes", large, totalBytes, weakKeys.doing(entryBytes), noWorse),
		steady("weak-key-small-tables", many, wallTime, weakKeys.doing(smallTables), noWorse),
		steady("weak-key-small-table-bytes", many, heapBytes, weakKeys.doing(smallTableBytes), noWorse),
		steady("weak-key-empty-table-bytes", many, heapBytes, weakKeys.doing(emptyTableBytes), under(256, heapBytes)),
		steady("weak-key-worst-insert", huge, worstTime, weakKeys.only("nibs", "mutex", "expert").doing(worstInsert), noWorse),

		steady("weak-key-worst-while-swept", huge, worstTime, weakKeys.only("nibs", "mutex", "expert").doing(worstWhileSwept), noWorse),
		steady("weak-value-scattered-store", large, wallTime, weakValues.doing(insertScattered), timesBest(2)),
		timed("weak-value-miss", weakValues.doing(miss), noWorse),
		timed("weak-value-iterate", weakValues.doing(iterate), noWorse),

		timed("strong-int-miss", intKeys.doing(miss), noWorse),
		timed("strong-int-insert", intKeys.doing(insert), noWorse),
		timed("strong-int-overwrite", intKeys.doing(overwrite), noWorse),
		timed("strong-int-delete-insert", intKeys.doing(deleteInsert), noWorse),
		timed("strong-int-iterate", intKeys.doing(iterate), noWorse),
		timed("strong-int-compute-hit", intKeys.doing(computeHit), noWorse),
		timed("strong-int-compute-miss", intKeys.doing(computeMiss), noWorse),
		timed("strong-int-mixed", intKeys.doing(mixed), noWorse),
		steady("strong-int-small-tables", many, wallTime, intKeys.doing(smallTables), noWorse),
		steady("strong-int-empty-table-bytes", many, heapBytes, intKeys.doing(emptyTableBytes), under(256, heapBytes)),
		steady("strong-int-worst-insert", huge, worstTime, intKeys.doing(worstInsert), noWorse),
		steady("strong-int-worst-delete", huge, worstTime, intKeys.doing(worstDelete), noWorse),
		timed("strong-string-insert", stringKeys.doing(insert), noWorse),
		timed("strong-string-overwrite", stringKeys.doing(overwrite), noWorse),
		timed("strong-string-copy-hit", stringKeys.doing(hitByCopies), noWorse),
		timed("strong-path-copy-hit", pathKeys.doing(hitByCopies), noWorse),
		timed("strong-pointer-hit", pointerKeys.doing(hit), noWorse),
		timed("strong-pointer-overwrite", pointerKeys.doing(overwrite), noWorse),
		timed("strong-string-struct-hit", taggedKeys.doing(hit), noWorse),
		timed("strong-struct-hit", structKeys.doing(hit), noWorse),
		timed("strong-big-value-hit", intKeysToBig.doing(hit), noWorse),
		timed("strong-big-value-overwrite", intKeysToBig.doing(overwrite), noWorse),
		timed("custom-equality-hit", bytesKeys.doing(hit), noWorse),
		timed("custom-equality-insert", bytesKeys.doing(insert), noWorse),
	)
}
