package blocks

import "slices"

// Sorted returns the values in a new slice, in the order that compare gives, as
// for [slices.SortFunc]. The sort is stable: equal values stay in e's order.
func (e Enumerator[K, V]) Sorted(compare func(a, b V) int) []V {
	mustBeGiven("Sorted", compare != nil)
	values := slices.Grow([]V(nil), e.length)
	for _, v := range e.inOrder {
		values = append(values, v)
	}

	const shortestRun = 16
	e.eachSpan(len(values), shortestRun, func(start, end int) { slices.SortStableFunc(values[start:end], compare) })
	if len(values) <= shortestRun {
		return values
	}
	merged := make([]V, len(values))
	for run := shortestRun; run < len(values); run *= 2 {
		e.eachSpan(len(values), 2*run, func(start, end int) {
			middle := min(start+run, end)
			merge(merged[start:end], values[start:middle], values[middle:end], compare)
		})
		values, merged = merged, values
	}
	return values
}

// eachSpan divides n positions into spans of a size, of which the last may be short.
func (e Enumerator[K, V]) eachSpan(n, size int, body func(start, end int)) {
	spans := (n + size - 1) / size
	span := func(i int) { body(i*size, min((i+1)*size, n)) }
	if e.concurrent {
		applyConcurrently(spans, span)
		return
	}
	for i := range spans {
		span(i)
	}
}

// merge takes from left on a tie, which makes the sort stable.
func merge[V any](to, left, right []V, compare func(a, b V) int) {
	l, r := 0, 0
	if len(right) > 0 && compare(right[0], left[len(left)-1]) < 0 { // Otherwise they are in order already.
		for l < len(left) && r < len(right) {
			if compare(right[r], left[l]) < 0 {
				to[l+r] = right[r]
				r++
			} else {
				to[l+r] = left[l]
				l++
			}
		}
	}
	copy(to[l+r:], left[l:])
	copy(to[len(left)+r:], right[r:])
}
