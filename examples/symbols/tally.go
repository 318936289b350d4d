package main

import (
	"cmp"
	"maps"
	"slices"
)

type total struct {
	name        string
	uses, files int
}

// A tally holds totals by name. They cannot live in the symbols, because a
// symbol dies with its last note and is interned anew if its name comes back.
type tally map[string]total

func (t tally) addFile(uses map[*symbol]int) {
	for sym, n := range uses {
		old := t[sym.name]
		t[sym.name] = total{sym.name, old.uses + n, old.files + 1}
	}
}

func (t tally) mostUsed(n int) []total {
	totals := slices.SortedFunc(maps.Values(t), func(a, b total) int {
		return cmp.Or(cmp.Compare(b.uses, a.uses), cmp.Compare(a.name, b.name))
	})
	return totals[:min(n, len(totals))]
}
