package blocks

import (
	"iter"
	"slices"
)

// An Enumerator is a sequence of keys and values, and a way to go through it.
// Make one with [Slice], [Seq] or [Seq2]. It is an immutable value, and reads its
// source afresh for each enumeration.
type Enumerator[K, V any] struct {
	forwards, backwards walk[K, V]
	concurrent          bool

	// Only a slice has these. They let goroutines share it with no hand-over.
	length int
	at     func(position int) (K, V)
}

// A walk calls fn with each element until it answers stopOn, and returns that
// element. So Each and First both hand it the user's function as it is.
type walk[K, V any] func(fn func(K, V) bool, stopOn bool) (key K, value V, stopped bool)

func (e Enumerator[K, V]) walk(fn func(K, V) bool, stopOn bool) (K, V, bool) {
	if e.forwards == nil {
		panic("blocks: a zero Enumerator has no source; make it with Slice, Seq or Seq2")
	}
	return e.forwards(fn, stopOn)
}

func (e Enumerator[K, V]) inOrder(yield func(K, V) bool) { e.walk(yield, false) }

// Slice enumerates the indexes and elements of s.
func Slice[V any](s []V) Enumerator[int, V] {
	from := func(first, step int) walk[int, V] {
		return func(fn func(int, V) bool, stopOn bool) (_ int, none V, _ bool) {
			for i := first; uint(i) < uint(len(s)); i += step {
				if v := s[i]; fn(i, v) == stopOn {
					return i, v, true
				}
			}
			return 0, none, false
		}
	}
	return Enumerator[int, V]{
		forwards:  from(0, 1),
		backwards: from(len(s)-1, -1),
		length:    len(s),
		at:        func(i int) (int, V) { return i, s[i] },
	}
}

// Seq enumerates the values of seq, with their positions from 0 as keys.
func Seq[V any](seq iter.Seq[V]) Enumerator[int, V] {
	mustBeGiven("Seq", seq != nil)
	return Seq2(func(yield func(int, V) bool) {
		i := -1
		seq(func(v V) bool {
			i++
			return yield(i, v)
		})
	})
}

// Seq2 enumerates the keys and values of seq.
func Seq2[K, V any](seq iter.Seq2[K, V]) Enumerator[K, V] {
	mustBeGiven("Seq2", seq != nil)
	reversed := func(yield func(K, V) bool) {
		var all []element[K, V]
		for k, v := range seq {
			all = append(all, element[K, V]{key: k, value: v})
		}
		for _, el := range slices.Backward(all) {
			if !yield(el.key, el.value) {
				return
			}
		}
	}
	return Enumerator[K, V]{forwards: walkOf(seq), backwards: walkOf(reversed)}
}

func walkOf[K, V any](seq iter.Seq2[K, V]) walk[K, V] {
	return func(fn func(K, V) bool, stopOn bool) (key K, value V, stopped bool) {
		for k, v := range seq {
			if fn(k, v) == stopOn {
				return k, v, true
			}
		}
		return key, value, false
	}
}

// Reverse returns e in the opposite order. Each value keeps its key, so indexes
// count down. An iterator is then read to its end first, and so must have one.
func (e Enumerator[K, V]) Reverse() Enumerator[K, V] {
	e.forwards, e.backwards = e.backwards, e.forwards
	if at, last := e.at, e.length-1; at != nil {
		e.at = func(position int) (K, V) { return at(last - position) }
	}
	return e
}

// Concurrent returns e with permission to make calls side by side and out of
// order, on up to one goroutine for each processor. Results are the same as
// without it, and every call has ended when the enumeration returns. It pays when
// a call takes a microsecond or more.
//
// An iterator runs on the caller's goroutine, a bounded way ahead of the calls, so
// it may be endless. After a stop it ends at its next yield, and what was read
// ahead is dropped.
//
// A panic reaches the caller as a [*dispatch.PanicError].
func (e Enumerator[K, V]) Concurrent() Enumerator[K, V] {
	e.concurrent = true
	return e
}
