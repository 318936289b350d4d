package main

import (
	"slices"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/hashtable"
)

type xsyncSet = xsync.Map[int, absent]

func nibsRange(first, n int) *hashtable.Table[int] {
	set := hashtable.Strong[int]()
	set.InsertAll(slices.Values(generate(n, func(i int) int { return first + i })))
	return set
}

func xsyncRange(first, n int) *xsyncSet {
	set := xsync.NewMap[int, absent]()
	for i := range n {
		set.Store(first+i, absent{})
	}
	return set
}

// combining times an operation, per member, on two sets that share half of their
// members. It must leave so many halves in the first.
func combining(own func(a, b *hashtable.Table[int]), peer func(a, b *xsyncSet), halves int) []contender {
	return []contender{
		{"nibs", ours, combine(nibsRange, own, (*hashtable.Table[int]).Len, halves)},
		{"xsync", expert, combine(xsyncRange, peer, (*xsyncSet).Size, halves)},
	}
}

func combine[S any](build func(first, n int) S, operation func(a, b S), count func(S) int, halves int) func(*meter, int) {
	return func(m *meter, size int) {
		half := max(size/2, 1)
		for b := build(half, 2*half); m.more(); {
			a := build(0, 2*half)
			m.time(func() int {
				operation(a, b)
				return 2 * half
			})
			expect("members", count(a), halves*half)
		}
	}
}

func xsyncUnion(a, b *xsyncSet) {
	for member := range b.AllRelaxed() {
		a.LoadOrStore(member, absent{})
	}
}

func xsyncIntersect(a, b *xsyncSet) {
	a.DeleteMatching(func(member int, _ absent) (del, stop bool) {
		_, shared := b.Load(member)
		return !shared, false
	})
}

func xsyncSubtract(a, b *xsyncSet) {
	for member := range b.AllRelaxed() {
		a.Delete(member)
	}
}

func xsyncEqual(a, b *xsyncSet) bool {
	for member := range a.AllRelaxed() {
		if _, ok := b.Load(member); !ok {
			return false
		}
	}
	return a.Size() == b.Size()
}

var equalSets = []contender{
	{"nibs", ours, compareSets(nibsRange, (*hashtable.Table[int]).Equal)},
	{"xsync", expert, compareSets(xsyncRange, xsyncEqual)},
}

func compareSets[S any](build func(first, n int) S, equal func(a, b S) bool) func(*meter, int) {
	return func(m *meter, size int) {
		a, b := build(0, size), build(0, size)
		m.repeat(func() int {
			if !equal(a, b) {
				panic("bench: equal sets differ")
			}
			return size
		})
	}
}
