package main

import (
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/hashtable"
)

type xsyncSet = xsync.Map[int, absent]

// combining times an operation, per member, on two sets that share half of their
// members. It must leave so many halves in the first.
func combining(own func(a, b *hashtable.Table[int]), peer func(a, b *xsyncSet), halves int) []contender {
	return []contender{
		{"nibs", ours, combine(fullSet, own, (*hashtable.Table[int]).Len, halves)},
		{"xsync", expert, combine(fullXsyncSet, peer, (*xsyncSet).Size, halves)},
	}
}

func combine[S any](fill func([]int) S, operation func(a, b S), count func(S) int, halves int) workload {
	return func(m *meter, size int) {
		half := max(size/2, 1)
		members := generate(3*half, newInt)
		for b := fill(members[half:]); m.more(); {
			a := fill(members[:2*half])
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

// disjoint times, per member, the search for one that two sets share, in vain.
func disjoint[S any](fill func([]int) S, intersects func(a, b S) bool) workload {
	return func(m *meter, size int) {
		members := generate(2*size, newInt)
		a, b := fill(members[:size]), fill(members[size:])
		m.repeat(func() int { must(!intersects(a, b)); return size })
	}
}

func xsyncIntersects(a, b *xsyncSet) bool {
	for member := range a.AllRelaxed() {
		if _, shared := b.Load(member); shared {
			return true
		}
	}
	return false
}
