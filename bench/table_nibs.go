package main

import "github.com/nibs/nibs/foundation/maptable"

type nibsTable[K, V any] struct{ *maptable.Table[K, V] }

func nibs[K, V any](construct func(...maptable.Option) *maptable.Table[K, V]) impl[K, V] {
	return impl[K, V]{"nibs", ours, func() table[K, V] { return nibsTable[K, V]{construct()} }}
}

func (t nibsTable[K, V]) loadEach(keys []K) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t.Load(key); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t nibsTable[K, V]) storeEach(keys []K, values []V) {
	for i, key := range keys {
		t.Store(key, values[i])
	}
}

func (t nibsTable[K, V]) deleteEach(keys []K) {
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t nibsTable[K, V]) computeEach(keys []K, value V) (last V) {
	load := func() (V, error) { return value, nil }
	for _, key := range keys {
		last, _ = t.LoadOrCompute(key, load)
	}
	return last
}

func (t nibsTable[K, V]) walk() (entries int, lastKey K, last V) {
	for key, value := range t.All() {
		entries, lastKey, last = entries+1, key, value
	}
	return entries, lastKey, last
}
