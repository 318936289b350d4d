package main

import "iter"

// A plainTable has the methods that a map usually has. It is the short way to add a contender.
type plainTable[K, V any] interface {
	Load(key K) (V, bool)
	Store(key K, value V)
	Delete(key K)
	All() iter.Seq2[K, V]
	Len() int
}

// plain makes a contender of a [plainTable]. Each of its calls goes through an
// interface; where those nanoseconds matter, implement [table] instead.
func plain[K, V any, T plainTable[K, V]](name string, construct func() T) impl[K, V] {
	return impl[K, V]{name, usual, func() table[K, V] { return plainLoops[K, V]{construct()} }}
}

type plainLoops[K, V any] struct{ plainTable[K, V] }

func (t plainLoops[K, V]) loadEach(keys []K) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t.Load(key); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t plainLoops[K, V]) storeEach(keys []K, values []V) {
	for i, key := range keys {
		t.Store(key, values[i])
	}
}

func (t plainLoops[K, V]) deleteEach(keys []K) {
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t plainLoops[K, V]) walk() (entries int, lastKey K, last V) {
	for key, value := range t.All() {
		entries, lastKey, last = entries+1, key, value
	}
	return entries, lastKey, last
}
