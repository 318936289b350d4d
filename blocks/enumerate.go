package blocks

import (
	"cmp"
	"slices"
	"sync"
)

// Each calls fn with each key and value until it returns false. Calls that have
// begun then finish, and no more start.
func (e Enumerator[K, V]) Each(fn func(K, V) (more bool)) {
	mustBeGiven("Each", fn != nil)
	if !e.concurrent {
		e.inOrder(fn)
		return
	}
	end := newCutoff()
	e.spread(end, func(_ int64, k K, v V) {
		if !fn(k, v) {
			end.lower(0)
		}
	})
}

// First returns the first key and value in e's order that match, and whether there
// are any. A concurrent search may also test some that come after them.
func (e Enumerator[K, V]) First(match func(K, V) bool) (K, V, bool) {
	mustBeGiven("First", match != nil)
	if !e.concurrent {
		return e.walk(match, true)
	}
	var first element[K, V]
	var ok bool
	var mu sync.Mutex
	end := newCutoff()
	e.spread(end, func(position int64, k K, v V) {
		if !match(k, v) {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if end.lower(position) {
			first, ok = element[K, V]{position, k, v}, true
		}
	})
	return first.key, first.value, ok
}

// Matches returns all keys and values that match, in e's order.
func (e Enumerator[K, V]) Matches(match func(K, V) bool) (keys []K, values []V) {
	mustBeGiven("Matches", match != nil)
	keep := func(k K, v V) { keys, values = append(keys, k), append(values, v) }
	switch {
	case !e.concurrent:
		for k, v := range e.inOrder {
			if match(k, v) {
				keep(k, v)
			}
		}
	case e.at != nil:
		matched := make([]bool, e.length)
		e.spread(newCutoff(), func(position int64, k K, v V) { matched[position] = match(k, v) })
		for position, ok := range matched {
			if ok {
				keep(e.at(position))
			}
		}
	default:
		for _, el := range e.spreadMatches(match) {
			keep(el.key, el.value)
		}
	}
	return keys, values
}

// spreadMatches holds only the matches, as an iterator's length is unknown.
func (e Enumerator[K, V]) spreadMatches(match func(K, V) bool) []element[K, V] {
	var mu sync.Mutex
	var found []element[K, V]
	e.spread(newCutoff(), func(position int64, k K, v V) {
		if match(k, v) {
			mu.Lock()
			defer mu.Unlock()
			found = append(found, element[K, V]{position, k, v})
		}
	})
	slices.SortFunc(found, func(a, b element[K, V]) int { return cmp.Compare(a.position, b.position) })
	return found
}
