package main

// The peers for weak values. A key may have a newer value by the time a
// cleanup runs, so a cleanup deletes its key's entry only if that is dead.

import (
	"runtime"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"
)

// xsyncWeakValues is an xsync map to weak pointers.
type xsyncWeakValues struct {
	countedXsync[int, weak.Pointer[object]]
	forget func(key int)
}

func newXsyncWeakValues() table[int, *object] {
	m := newCountedXsync[int, weak.Pointer[object]]()
	return &xsyncWeakValues{m, func(key int) { m.Compute(key, deleteIfDead[object]) }}
}

func deleteIfDead[T any](ref weak.Pointer[T], loaded bool) (weak.Pointer[T], xsync.ComputeOp) {
	if loaded && ref.Value() == nil {
		return ref, xsync.DeleteOp
	}
	return ref, xsync.CancelOp
}

func (t *xsyncWeakValues) loadEach(keys []int) (hits int, last *object) {
	for _, key := range keys {
		if ref, ok := t.Load(key); ok {
			if value := ref.Value(); value != nil {
				hits, last = hits+1, value
			}
		}
	}
	return hits, last
}

func (t *xsyncWeakValues) storeEach(keys []int, values []*object) {
	for i, key := range keys {
		ref := weak.Make(values[i])
		if old, loaded := t.LoadAndStore(key, ref); !loaded || old != ref {
			runtime.AddCleanup(values[i], t.forget, key)
		}
	}
}

func (t *xsyncWeakValues) deleteEach(keys []int) {
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t *xsyncWeakValues) walk() (entries int, lastKey int, last *object) {
	for key, ref := range t.AllRelaxed() {
		if value := ref.Value(); value != nil {
			entries, lastKey, last = entries+1, key, value
		}
	}
	return entries, lastKey, last
}

// syncMapWeakValues is a sync.Map to weak pointers.
type syncMapWeakValues struct {
	countedSyncMap
	forget func(key int)
}

func newSyncMapWeakValues() table[int, *object] {
	t := &syncMapWeakValues{}
	t.forget = func(key int) {
		if ref, ok := t.Load(key); ok && ref.(weak.Pointer[object]).Value() == nil {
			t.CompareAndDelete(key, ref)
		}
	}
	return t
}

func (t *syncMapWeakValues) loadEach(keys []int) (hits int, last *object) {
	for _, key := range keys {
		if ref, ok := t.Load(key); ok {
			if value := ref.(weak.Pointer[object]).Value(); value != nil {
				hits, last = hits+1, value
			}
		}
	}
	return hits, last
}

func (t *syncMapWeakValues) storeEach(keys []int, values []*object) {
	for i, key := range keys {
		ref := weak.Make(values[i])
		if old, _ := t.Swap(key, ref); old != ref {
			runtime.AddCleanup(values[i], t.forget, key)
		}
	}
}

func (t *syncMapWeakValues) deleteEach(keys []int) {
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t *syncMapWeakValues) walk() (entries int, lastKey int, last *object) {
	for key, ref := range t.Range {
		if value := ref.(weak.Pointer[object]).Value(); value != nil {
			entries, lastKey, last = entries+1, key.(int), value
		}
	}
	return entries, lastKey, last
}
