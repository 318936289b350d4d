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
	noWorse := timesBest(1)
	timed := func(name string, contenders []contender, targets ...target) row {
		return row{name: name, sizes: []int{1e3, 1e6}, unit: wallTime, contenders: contenders, targets: targets}
	}
	bulk := func(name string, contenders []contender) row {
		return row{name: name, sizes: []int{1e4}, unit: wallTime, contenders: contenders, targets: []target{noWorse}}
	}
	defaultRows = append(defaultRows,
		timed("intern-bytes-hit", interning(internHit, byteInterners, newBytes), noWorse, noAllocation),
		timed("intern-weak-hit", interning(internHit, weakInterners, newPoint), noWorse),
		timed("intern-weak-store", interning(internStore, weakInterners, newPoint), timesBest(2)),
	)
	widerRows = append(widerRows,
		timed("intern-bytes-store", interning(internStore, byteInterners, newBytes), noWorse),
		timed("set-int-contains", intSets.doing(hit), noWorse),
		timed("set-int-insert", intSets.doing(insert), noWorse),
		timed("set-string-contains", stringSets.doing(hit), noWorse),
		timed("set-string-insert", stringSets.doing(insert), noWorse),
		timed("set-weak-contains", weakSets.doing(hit), timesExpert(2), noAllocation),
		timed("set-weak-insert", weakSets.doing(insert), timesBest(2)),
		row{name: "set-weak-bytes", sizes: []int{1e6}, unit: heapBytes, contenders: weakSets.doing(entryBytes), targets: []target{noWorse}, steady: true},
		bulk("set-union", combining((*hashtable.Table[int]).Union, xsyncUnion, 3)),
		bulk("set-intersect", combining((*hashtable.Table[int]).Intersect, xsyncIntersect, 1)),
		bulk("set-subtract", combining((*hashtable.Table[int]).Subtract, xsyncSubtract, 1)),
		bulk("json-set-marshal", setMarshalers),
		bulk("json-set-unmarshal", setUnmarshalers),
		bulk("json-table-marshal", tableMarshalers),
		bulk("json-table-unmarshal", tableUnmarshalers),
	)
}

type absent = struct{}

func newAbsent(int) absent { return absent{} }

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
