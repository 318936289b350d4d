package main

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"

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
	weakKeysAndValues = family[*object, *object]{newObject, newObject, []impl[*object, *object]{
		nibs(maptable.WeakToWeak[object, object]),
		{"expert", expert, newExpertWeakToWeak},
	}}
	weakInterfaces = family[fmt.Stringer, int]{newDelegate, newInt, []impl[fmt.Stringer, int]{
		nibs(func(options ...maptable.Option) *maptable.Table[fmt.Stringer, int] {
			return maptable.New(pointerfunctions.WeakInterface[fmt.Stringer](), pointerfunctions.Strong[int](), options...)
		}),
		{"expert", expert, newExpertWeakInterfaces},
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
	defaultRows = append(defaultRows,
		newRow("weak-key-hit", smallAndLarge, weakKeys.doing(hit), timesUsual(15), timesExpert(2), noAllocation),
		newRow("weak-key-insert", smallAndLarge, weakKeys.doing(insert), timesBest(2)),
		newRow("weak-key-churn", small, weakKeys.doing(churn), timesBest(2)).in(cpuTime),
		newRow("weak-key-bytes", large, weakKeys.doing(entryBytes), timesBest(1/0.6)).in(heapBytes).steadily(),
		newRow("weak-key-gc-cycle", large, weakKeys.doing(gcCycle), noWorse).in(cpuTime).steadily(),
		newRow("ephemeron-hit", smallAndLarge, ephemerons.doing(hit), timesBest(2)),
		newRow("weak-value-store", smallAndLarge, weakValues.doing(insert), timesBest(2)),
		newRow("weak-value-hit", smallAndLarge, weakValues.doing(hit), noWorse),
		newRow("strong-int-hit", smallAndLarge, intKeys.doing(hit), noWorse),
		newRow("strong-string-hit", smallAndLarge, stringKeys.doing(hit), noWorse),
	)

	widerRows = append(widerRows,
		newRow("weak-key-miss", smallAndLarge, weakKeys.doing(miss), noWorse).atScaleOnly("expert"),
		newRow("weak-key-overwrite", smallAndLarge, weakKeys.doing(overwrite), noWorse).atScaleOnly("expert"),
		newRow("weak-key-delete-insert", smallAndLarge, weakKeys.doing(deleteInsert), noWorse).atScaleOnly("expert"),
		newRow("weak-key-iterate", smallAndLarge, weakKeys.doing(iterate), noWorse).atScaleOnly("mutex", "xsync", "expert"),
		newRow("weak-key-mixed", smallAndLarge, weakKeys.doing(mixed), noWorse).atScaleOnly("expert"),
		newRow("weak-key-pointer-value-hit", smallAndLarge, weakKeysToPointers.doing(hit), noWorse).atScaleOnly("expert"),
		newRow("weak-key-big-value-hit", smallAndLarge, weakKeysToBig.doing(hit), noWorse).atScaleOnly("expert"),
		newRow("weak-key-scattered-insert", large, weakKeys.doing(insertScattered), timesBest(2)).steadily().atScaleOnly("mutex", "expert"),
		newRow("weak-key-total-bytes", large, weakKeys.doing(entryBytes), noWorse).in(totalBytes).steadily().atScaleOnly("mutex", "expert"),
		newRow("weak-key-small-tables", medium, weakKeys.doing(smallTables), noWorse).steadily(),
		newRow("weak-key-small-table-bytes", medium, weakKeys.doing(smallTableBytes), noWorse).in(heapBytes).steadily(),
		newRow("weak-key-empty-table-bytes", medium, weakKeys.doing(emptyTableBytes), under(256, heapBytes)).in(heapBytes).steadily(),
		newRow("weak-key-worst-insert", huge, weakKeys.doing(worstInsert), noWorse).in(worstTime).steadily().atScaleOnly("mutex", "expert"),
		newRow("weak-key-worst-while-swept", huge, weakKeys.doing(worstWhileSwept), noWorse).in(worstTime).steadily().atScaleOnly("mutex", "expert"),

		newRow("weak-to-weak-hit", smallAndLarge, weakKeysAndValues.doing(hit), noWorse),
		newRow("weak-interface-hit", smallAndLarge, weakInterfaces.doing(hit), noWorse),
		newRow("ephemeron-insert", smallAndLarge, oursAgainst(ephemerons.doing(insert), weakKeys.doing(insert)), noWorse).atScaleOnly("mutex", "expert"),
		newRow("ephemeron-overwrite", smallAndLarge, oursAgainst(ephemerons.doing(overwrite), weakKeys.doing(overwrite)), noWorse).atScaleOnly("expert"),
		newRow("weak-value-scattered-store", large, weakValues.doing(insertScattered), timesBest(2)).steadily(),
		newRow("weak-value-miss", smallAndLarge, weakValues.doing(miss), noWorse),
		newRow("weak-value-iterate", smallAndLarge, weakValues.doing(iterate), noWorse),

		newRow("strong-int-miss", smallAndLarge, intKeys.doing(miss), noWorse),
		newRow("strong-int-insert", smallAndLarge, intKeys.doing(insert), noWorse),
		newRow("strong-int-overwrite", smallAndLarge, intKeys.doing(overwrite), noWorse),
		newRow("strong-int-delete-insert", smallAndLarge, intKeys.doing(deleteInsert), noWorse),
		newRow("strong-int-iterate", smallAndLarge, intKeys.doing(iterate), noWorse),
		newRow("strong-int-compute-hit", smallAndLarge, intKeys.doing(computeHit), noWorse),
		newRow("strong-int-compute-miss", smallAndLarge, intKeys.doing(computeMiss), noWorse),
		newRow("strong-int-mixed", smallAndLarge, intKeys.doing(mixed), noWorse),
		newRow("strong-int-small-tables", medium, intKeys.doing(smallTables), noWorse).steadily(),
		newRow("strong-int-empty-table-bytes", medium, intKeys.doing(emptyTableBytes), under(256, heapBytes)).in(heapBytes).steadily(),
		newRow("strong-int-worst-insert", huge, intKeys.doing(worstInsert), noWorse).in(worstTime).steadily(),
		newRow("strong-int-worst-delete", huge, intKeys.doing(worstDelete), noWorse).in(worstTime).steadily(),
		newRow("strong-string-insert", smallAndLarge, stringKeys.doing(insert), noWorse),
		newRow("strong-string-overwrite", smallAndLarge, stringKeys.doing(overwrite), noWorse),
		newRow("strong-string-copy-hit", smallAndLarge, stringKeys.doing(hitByCopies), noWorse),
		newRow("strong-path-copy-hit", smallAndLarge, pathKeys.doing(hitByCopies), noWorse),
		newRow("strong-pointer-hit", smallAndLarge, pointerKeys.doing(hit), noWorse),
		newRow("strong-pointer-overwrite", smallAndLarge, pointerKeys.doing(overwrite), noWorse),
		newRow("strong-string-struct-hit", smallAndLarge, taggedKeys.doing(hit), noWorse),
		newRow("strong-struct-hit", smallAndLarge, structKeys.doing(hit), noWorse),
		newRow("strong-big-value-hit", smallAndLarge, intKeysToBig.doing(hit), noWorse),
		newRow("strong-big-value-overwrite", smallAndLarge, intKeysToBig.doing(overwrite), noWorse),
		newRow("custom-equality-hit", smallAndLarge, bytesKeys.doing(hit), noWorse),
		newRow("custom-equality-insert", smallAndLarge, bytesKeys.doing(insert), noWorse),
	)
}

// oursAgainst sets nibs from one family against the peers of another.
func oursAgainst(own, peers []contender) []contender {
	return slices.Concat(own[:1], peers[1:])
}
