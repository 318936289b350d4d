package main

// The peers for weak keys. Each adds one cleanup when a key is new to it, and
// all of a table's cleanups share one forget function, so that an entry costs
// no closure. None keeps a runtime.Cleanup to stop on delete: that would make
// every entry bigger, and the cleanup of a deleted entry does no harm.

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"
)

// mutexWeakKeys is a built-in map from weak pointers, under a mutex.
type mutexWeakKeys[V any] struct {
	mu     sync.Mutex
	values map[weak.Pointer[object]]V
	forget func(weak.Pointer[object])
}

func newMutexWeakKeys[V any]() table[*object, V] {
	t := &mutexWeakKeys[V]{values: map[weak.Pointer[object]]V{}}
	t.forget = t.delete
	return t
}

func (t *mutexWeakKeys[V]) delete(ref weak.Pointer[object]) {
	t.mu.Lock()
	delete(t.values, ref)
	t.mu.Unlock()
}

func (t *mutexWeakKeys[V]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.values)
}

func (t *mutexWeakKeys[V]) loadEach(keys []*object) (hits int, last V) {
	for _, key := range keys {
		ref := weak.Make(key)
		t.mu.Lock()
		value, ok := t.values[ref]
		t.mu.Unlock()
		if ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t *mutexWeakKeys[V]) storeEach(keys []*object, values []V) {
	for i, key := range keys {
		ref := weak.Make(key)
		t.mu.Lock()
		before := len(t.values)
		t.values[ref] = values[i]
		isNew := len(t.values) > before
		t.mu.Unlock()
		if isNew {
			runtime.AddCleanup(key, t.forget, ref)
		}
	}
}

func (t *mutexWeakKeys[V]) deleteEach(keys []*object) {
	for _, key := range keys {
		t.delete(weak.Make(key))
	}
}

func (t *mutexWeakKeys[V]) walk() (entries int, lastKey *object, last V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ref, value := range t.values {
		if key := ref.Value(); key != nil {
			entries, lastKey, last = entries+1, key, value
		}
	}
	return entries, lastKey, last
}

// countedSyncMap gives a sync.Map the Len of a [table]. Counting on demand
// spares its writers a counter.
type countedSyncMap struct{ sync.Map }

func (m *countedSyncMap) Len() (n int) {
	for range m.Range {
		n++
	}
	return n
}

// syncMapWeakKeys is a sync.Map from weak pointers.
type syncMapWeakKeys[V any] struct {
	countedSyncMap
	forget func(weak.Pointer[object])
}

func newSyncMapWeakKeys[V any]() table[*object, V] {
	t := &syncMapWeakKeys[V]{}
	t.forget = func(ref weak.Pointer[object]) { t.Delete(ref) }
	return t
}

func (t *syncMapWeakKeys[V]) loadEach(keys []*object) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t.Load(weak.Make(key)); ok {
			hits, last = hits+1, value.(V)
		}
	}
	return hits, last
}

func (t *syncMapWeakKeys[V]) storeEach(keys []*object, values []V) {
	for i, key := range keys {
		ref := weak.Make(key)
		if _, loaded := t.Swap(ref, values[i]); !loaded {
			runtime.AddCleanup(key, t.forget, ref)
		}
	}
}

func (t *syncMapWeakKeys[V]) deleteEach(keys []*object) {
	for _, key := range keys {
		t.Delete(weak.Make(key))
	}
}

func (t *syncMapWeakKeys[V]) walk() (entries int, lastKey *object, last V) {
	for ref, value := range t.Range {
		if key := ref.(weak.Pointer[object]).Value(); key != nil {
			entries, lastKey, last = entries+1, key, value.(V)
		}
	}
	return entries, lastKey, last
}

// xsyncWeakKeys is an xsync map from weak pointers.
type xsyncWeakKeys[V any] struct {
	countedXsync[weak.Pointer[object], V]
	forget func(weak.Pointer[object])
}

func newXsyncWeakKeys[V any]() table[*object, V] {
	m := newCountedXsync[weak.Pointer[object], V]()
	return &xsyncWeakKeys[V]{m, m.Delete}
}

func (t *xsyncWeakKeys[V]) loadEach(keys []*object) (hits int, last V) {
	for _, key := range keys {
		if value, ok := t.Load(weak.Make(key)); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (t *xsyncWeakKeys[V]) storeEach(keys []*object, values []V) {
	for i, key := range keys {
		ref := weak.Make(key)
		if _, loaded := t.LoadAndStore(ref, values[i]); !loaded {
			runtime.AddCleanup(key, t.forget, ref)
		}
	}
}

func (t *xsyncWeakKeys[V]) deleteEach(keys []*object) {
	for _, key := range keys {
		t.Delete(weak.Make(key))
	}
}

func (t *xsyncWeakKeys[V]) walk() (entries int, lastKey *object, last V) {
	for ref, value := range t.AllRelaxed() {
		if key := ref.Value(); key != nil {
			entries, lastKey, last = entries+1, key, value
		}
	}
	return entries, lastKey, last
}

// expertWeakKeys is an xsync map from addresses, which calls weak.Make only for
// a new key. Addresses are reused, so the entry's weak pointer confirms a hit,
// and a cleanup deletes the entry at its address only if that entry is dead.
type expertWeakKeys[V any] struct {
	countedXsync[uintptr, expertEntry[V]]
	forget func(address uintptr)
}

type expertEntry[V any] struct {
	key   weak.Pointer[object]
	value V
}

func addressOf(key *object) uintptr { return uintptr(unsafe.Pointer(key)) }

func newExpertWeakKeys[V any]() table[*object, V] {
	m := newCountedXsync[uintptr, expertEntry[V]]()
	deleteIfDead := func(e expertEntry[V], loaded bool) (expertEntry[V], xsync.ComputeOp) {
		if loaded && e.key.Value() == nil {
			return e, xsync.DeleteOp
		}
		return e, xsync.CancelOp
	}
	return &expertWeakKeys[V]{m, func(address uintptr) { m.Compute(address, deleteIfDead) }}
}

func (t *expertWeakKeys[V]) loadEach(keys []*object) (hits int, last V) {
	for _, key := range keys {
		if e, ok := t.Load(addressOf(key)); ok && e.key.Value() == key {
			hits, last = hits+1, e.value
		}
	}
	return hits, last
}

func (t *expertWeakKeys[V]) storeEach(keys []*object, values []V) {
	for i, key := range keys {
		address := addressOf(key)
		if e, ok := t.Load(address); ok && e.key.Value() == key {
			t.Store(address, expertEntry[V]{e.key, values[i]})
			runtime.KeepAlive(key) // or its cleanup could run before the store
			continue
		}
		t.Store(address, expertEntry[V]{weak.Make(key), values[i]})
		runtime.AddCleanup(key, t.forget, address)
	}
}

func (t *expertWeakKeys[V]) deleteEach(keys []*object) {
	for _, key := range keys {
		t.Delete(addressOf(key))
		runtime.KeepAlive(key) // or its address could be another key's by now
	}
}

func (t *expertWeakKeys[V]) walk() (entries int, lastKey *object, last V) {
	for _, e := range t.AllRelaxed() {
		if key := e.key.Value(); key != nil {
			entries, lastKey, last = entries+1, key, e.value
		}
	}
	return entries, lastKey, last
}
