package main

import (
	"testing"

	"github.com/nibs/nibs/foundation/maptable"
)

func newMine[K, V any]() *maptable.Table[*K, V] { return maptable.WeakToStrong[K, V]() }

// withMine has the line that the README shows.
func withMine[V any](value func(int) V) family[*object, V] {
	return family[*object, V]{newObject, value, []impl[*object, V]{
		plain("mine", newMine[object, V]),
	}}
}

func TestAPlainTableIsAContender(t *testing.T) {
	withMine(func(i int) int { return i + 1 }).testAgainstMap(t)
}
