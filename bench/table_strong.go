package main

import (
	"unsafe"

	"github.com/puzpuzpuz/xsync/v4"
)

// countedXsync gives an xsync map the Len of a [table].
type countedXsync[K comparable, V any] struct{ *xsync.Map[K, V] }

func newCountedXsync[K comparable, V any]() countedXsync[K, V] {
	return countedXsync[K, V]{xsync.NewMap[K, V]()}
}

func (m countedXsync[K, V]) Len() int { return m.Size() }

// xsyncTable is xsync's map as it comes.
type xsyncTable[K comparable, V any] struct{ countedXsync[K, V] }

func newXsyncTable[K comparable, V any]() table[K, V] {
	return xsyncTable[K, V]{newCountedXsync[K, V]()}
}

func (t xsyncTable[K, V]) loadEach(keys []K) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t.Load(key); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t xsyncTable[K, V]) storeEach(keys []K, values []V) {
	for i, key := range keys {
		t.Store(key, values[i])
	}
}

func (t xsyncTable[K, V]) deleteEach(keys []K) {
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t xsyncTable[K, V]) walk() (entries int, lastKey K, last V) {
	for key, value := range t.AllRelaxed() {
		entries, lastKey, last = entries+1, key, value
	}
	return entries, lastKey, last
}

func (t xsyncTable[K, V]) computeEach(keys []K, value V) (last V) {
	load := func() (V, bool) { return value, false }
	for _, key := range keys {
		last, _ = t.LoadOrCompute(key, load)
	}
	return last
}

// xsyncBytes keys an xsync map by the content of byte slices. xsync takes no
// custom equality, so it views each slice as a string, without a copy.
type xsyncBytes struct{ countedXsync[string, int] }

func newXsyncBytes() table[[]byte, int] { return xsyncBytes{newCountedXsync[string, int]()} }

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (t xsyncBytes) loadEach(keys [][]byte) (hits int, last int) {
	for _, key := range keys {
		if value, ok := t.Load(asString(key)); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t xsyncBytes) storeEach(keys [][]byte, values []int) {
	for i, key := range keys {
		t.Store(asString(key), values[i])
	}
}

func (t xsyncBytes) deleteEach(keys [][]byte) {
	for _, key := range keys {
		t.Delete(asString(key))
	}
}

func (t xsyncBytes) walk() (entries int, lastKey []byte, last int) {
	for key, value := range t.AllRelaxed() {
		entries, lastKey, last = entries+1, unsafe.Slice(unsafe.StringData(key), len(key)), value
	}
	return entries, lastKey, last
}

// builtinMap is Go's map with no lock at all.
type builtinMap[K comparable, V any] map[K]V

func newBuiltinMap[K comparable, V any]() table[K, V] { return builtinMap[K, V]{} }

func (t builtinMap[K, V]) Len() int { return len(t) }

func (t builtinMap[K, V]) loadEach(keys []K) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t[key]; ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t builtinMap[K, V]) storeEach(keys []K, values []V) {
	for i, key := range keys {
		t[key] = values[i]
	}
}

func (t builtinMap[K, V]) deleteEach(keys []K) {
	for _, key := range keys {
		delete(t, key)
	}
}

func (t builtinMap[K, V]) walk() (entries int, lastKey K, last V) {
	for key, value := range t {
		entries, lastKey, last = entries+1, key, value
	}
	return entries, lastKey, last
}
