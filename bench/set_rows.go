package main

import (
	"slices"

	"github.com/nibs/nibs/foundation/hashtable"
)

// The peers of a set are those of a table, with empty values.
var (
	intSets    = asSets(strong(newInt, newAbsent), hashtable.Strong[int])
	stringSets = asSets(strong(newString, newAbsent), hashtable.Strong[string])
	weakSets   = asSets(weakKeysTo(newAbsent), hashtable.Weak[object])
)

func init() {
	bulk := []int{1e4}
	defaultRows = append(defaultRows,
		newRow("intern-bytes-hit", smallAndLarge, doing(internHit(newBytes), byteInterners...), noWorse, noAllocation),
		newRow("intern-weak-hit", smallAndLarge, doing(internHit(newPoint), weakInterners...), noWorse),
		newRow("intern-weak-store", smallAndLarge, doing(internStore(newPoint), weakInterners...), timesBest(2)),
	)
	widerRows = append(widerRows,
		newRow("intern-bytes-store", smallAndLarge, doing(internStore(newBytes), byteInterners...), noWorse),
		newRow("set-int-contains", smallAndLarge, intSets.doing(hit), noWorse),
		newRow("set-int-insert", smallAndLarge, intSets.doing(insert), noWorse),
		newRow("set-int-delete-insert", thousands, intSets.doing(deleteInsert), noWorse),
		newRow("set-int-iterate", thousands, intSets.doing(iterate), noWorse),
		newRow("set-string-contains", smallAndLarge, stringSets.doing(hit), noWorse),
		newRow("set-string-insert", smallAndLarge, stringSets.doing(insert), noWorse),
		newRow("set-weak-contains", smallAndLarge, weakSets.doing(hit), timesExpert(2), noAllocation).atScaleOnly("expert"),
		newRow("set-weak-insert", smallAndLarge, weakSets.doing(insert), timesBest(2)).atScaleOnly("mutex", "expert"),
		newRow("set-weak-bytes", large, weakSets.doing(entryBytes), noWorse).in(heapBytes).steadily(),
		newRow("set-union", bulk, combining((*hashtable.Table[int]).Union, xsyncUnion, 3), noWorse),
		newRow("set-intersect", bulk, combining((*hashtable.Table[int]).Intersect, xsyncIntersect, 1), noWorse),
		newRow("set-subtract", bulk, combining((*hashtable.Table[int]).Subtract, xsyncSubtract, 1), noWorse),
		versus("set-intersects", thousands, "xsync", disjoint(fullSet, intSet.Intersects), disjoint(fullXsyncSet, xsyncIntersects)),
		newRow("json-set-marshal", bulk, setMarshalers, noWorse),
		newRow("json-set-unmarshal", bulk, setUnmarshalers, noWorse),
		newRow("json-table-marshal", bulk, tableMarshalers, noWorse),
		newRow("json-table-unmarshal", bulk, tableUnmarshalers, noWorse),
	)
}

// asSets puts a hashtable in the place of a family's maptable.
func asSets[T any](f family[T, absent], construct func(...hashtable.Option) *hashtable.Table[T]) family[T, absent] {
	i := slices.IndexFunc(f.impls, func(member impl[T, absent]) bool { return member.role == ours })
	f.impls[i].newTable = func() table[T, absent] { return nibsSet[T]{construct()} }
	return f
}

type nibsSet[T any] struct{ *hashtable.Table[T] }

func (s nibsSet[T]) loadEach(members []T) (hits int, _ absent) {
	for _, member := range members {
		if s.Contains(member) {
			hits++
		}
	}
	return hits, absent{}
}

func (s nibsSet[T]) storeEach(members []T, _ []absent) {
	for _, member := range members {
		s.Insert(member)
	}
}

func (s nibsSet[T]) deleteEach(members []T) {
	for _, member := range members {
		s.Delete(member)
	}
}

func (s nibsSet[T]) walk() (members int, last T, _ absent) {
	for member := range s.All() {
		members, last = members+1, member
	}
	return members, last, absent{}
}
