// Package typemap remembers a fact about each type, for hot paths to look up.
package typemap

import (
	"iter"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Map has a V for each type that it was asked about. It is safe for concurrent
// use. The zero Map is ready; it is large, and meant to be a global.
//
// Entries never change, and are chained from a bucket that the type's address
// picks, so a lookup needs no lock and no hash function.
type Map[V any] struct {
	buckets [1024]atomic.Pointer[entry[V]]
	adding  sync.Mutex
}

type entry[V any] struct {
	key   unsafe.Pointer
	value V
	next  *entry[V]
}

// keyOf returns the address of the runtime's one descriptor of t.
func keyOf(t reflect.Type) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] }

func (m *Map[V]) bucket(key unsafe.Pointer) *atomic.Pointer[entry[V]] {
	return &m.buckets[uintptr(key)>>5%uintptr(len(m.buckets))]
}

// Load returns the value for t, if it has one.
func (m *Map[V]) Load(t reflect.Type) (value V, ok bool) {
	key := keyOf(t)
	for e := m.bucket(key).Load(); e != nil; e = e.next {
		if e.key == key {
			return e.value, true
		}
	}
	return value, false
}

// Add gives t the value unless it has one, and returns the one that it then has.
func (m *Map[V]) Add(t reflect.Type, value V) V {
	m.adding.Lock()
	defer m.adding.Unlock()
	if known, ok := m.Load(t); ok {
		return known
	}
	bucket := m.bucket(keyOf(t))
	bucket.Store(&entry[V]{keyOf(t), value, bucket.Load()})
	return value
}

// Values yields every value, in no set order.
func (m *Map[V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		for i := range m.buckets {
			for e := m.buckets[i].Load(); e != nil; e = e.next {
				if !yield(e.value) {
					return
				}
			}
		}
	}
}
