package table

import (
	"fmt"
	"reflect"

	"github.com/nibs/nibs/internal/hold"
)

// MatchesAs reports whether t and other are known to compare keys alike.
// Functions can't be compared, so it is false for those.
func (t *Table[K, V]) MatchesAs(other *Table[K, V]) bool {
	return t.keys.Match() == other.keys.Match() && t.keys.Match() != hold.ByFunc
}

// valuesCompare reports whether every value of type V has an equality.
func valuesCompare[V any](values hold.Policy[V]) bool {
	t := reflect.TypeFor[V]()
	return values.Match() != hold.NoMatch || t.Kind() != reflect.Interface && t.Comparable()
}

// mustCompare panics, offering the method called instead, if value has no equality.
func (t *Table[K, V]) mustCompare(value V, instead string) {
	if !t.comparable {
		if typ := reflect.TypeOf(value); typ != nil && !typ.Comparable() {
			panic(fmt.Sprintf("%s: values of type %v can't be compared; give them WithEquality, or use %s", t.name, typ, instead))
		}
	}
}

// Equal is EqualFunc with the equality of t's values.
func (t *Table[K, V]) Equal(other *Table[K, V]) bool {
	return t == other || t.EqualFunc(other, func(a, b V) bool {
		t.mustCompare(a, "EqualFunc")
		return t.values.Equal(a, b)
	})
}

// EqualFunc reports whether the live entries of t and other pair off. It looks
// both ways rather than count, because an entry may die between two counts.
func (t *Table[K, V]) EqualFunc(other *Table[K, V], equal func(a, b V) bool) bool {
	t.mustBeMade()
	other.mustBeMade()
	if !t.mortal() && !other.mortal() {
		return t.Len() == other.Len() && t.within(other, equal)
	}
	return t.within(other, equal) && other.within(t, func(V, V) bool { return true })
}

// within reports whether each entry of t has its own twin in other.
func (t *Table[K, V]) within(other *Table[K, V], equal func(a, b V) bool) bool {
	plain := t.MatchesAs(other) && other.ledger == nil
	for key, value := range t.All() {
		var same bool
		if plain {
			twin, ok := other.Load(key)
			same = ok && equal(value, twin)
		} else {
			other.Use(key, func(twinKey K, twin V) { same = t.keys.Equal(key, twinKey) && equal(value, twin) })
		}
		if !same {
			return false
		}
	}
	return true
}
