package main

import (
	"hash/maphash"
	"runtime"
	"sync"
	"unique"
	"unsafe"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// An internAll puts in kept the address of each value's canonical copy.
type internAll[T any] func(values []T, kept []unsafe.Pointer)

func internHit[T any](value func(int) T) func(*meter, func() internAll[T], int) {
	return func(m *meter, open func() internAll[T], size int) {
		intern, values, kept := open(), generate(size, value), make([]unsafe.Pointer, size)
		intern(values, kept)
		f := fixture[T, unsafe.Pointer]{keys: randomOrder(values), values: randomOrder(kept)}
		found := make([]unsafe.Pointer, stepOps)
		settle()
		f.cycle(m, func(values []T, want []unsafe.Pointer) {
			intern(values, found)
			must(found[0] == want[0])
		})
		runtime.KeepAlive(kept)
	}
}

// internStore never repeats a value, because package unique has only one table.
func internStore[T any](value func(int) T) func(*meter, func() internAll[T], int) {
	return func(m *meter, open func() internAll[T], size int) {
		for first := 0; m.more(); first += size {
			values := generate(size, func(i int) T { return value(first + i) })
			intern, kept := open(), make([]unsafe.Pointer, size)
			settle()
			m.time(func() int {
				intern(values, kept)
				return size
			})
		}
	}
}

func addressIn[T comparable](h unique.Handle[T]) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&h))
}

func bytesOf(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

// Of these, only unique lets go of strings that are no longer used.
var byteInterners = []entrant[internAll[[]byte]]{
	{"nibs", ours, func() internAll[[]byte] {
		set := hashtable.Strong[string]()
		return func(values [][]byte, kept []unsafe.Pointer) {
			for i, b := range values {
				kept[i] = bytesOf(hashtable.InternBytes(set, b))
			}
		}
	}},
	{"unique", usual, func() internAll[[]byte] {
		return func(values [][]byte, kept []unsafe.Pointer) {
			for i, b := range values {
				kept[i] = addressIn(unique.Make(string(b)))
			}
		}
	}},
	{"xsync", expert, func() internAll[[]byte] {
		m := xsync.NewMap[string, string]()
		return func(values [][]byte, kept []unsafe.Pointer) {
			for i, b := range values {
				s, ok := m.Load(asString(b))
				if !ok {
					s = string(b)
					s, _ = m.LoadOrStore(s, s)
				}
				kept[i] = bytesOf(s)
			}
		}
	}},
}

var weakInterners = []entrant[internAll[point]]{
	{"nibs", ours, func() internAll[point] {
		set := hashtable.New(pointerfunctions.Weak[point]().WithEquality(
			func(seed maphash.Seed, p *point) uint64 { return maphash.Comparable(seed, *p) },
			func(a, b *point) bool { return *a == *b },
		))
		return func(values []point, kept []unsafe.Pointer) {
			candidate := new(point) // serves until the set takes it
			for i, value := range values {
				*candidate = value
				member := set.Intern(candidate)
				if kept[i] = unsafe.Pointer(member); member == candidate {
					candidate = new(point)
				}
			}
		}
	}},
	{"unique", usual, func() internAll[point] {
		return func(values []point, kept []unsafe.Pointer) {
			for i, value := range values {
				kept[i] = addressIn(unique.Make(value))
			}
		}
	}},
	{"syncmap", usual, newSyncMapInterner},
	{"xsync", expert, newXsyncInterner},
}

func newSyncMapInterner() internAll[point] {
	var m sync.Map
	forget := func(value point) {
		if ref, ok := m.Load(value); ok && ref.(weak.Pointer[point]).Value() == nil {
			m.CompareAndDelete(value, ref)
		}
	}
	intern := func(value point) *point {
		for {
			if ref, ok := m.Load(value); ok {
				if p := ref.(weak.Pointer[point]).Value(); p != nil {
					return p
				}
				m.CompareAndDelete(value, ref)
			}
			p := new(value)
			if _, lost := m.LoadOrStore(value, weak.Make(p)); !lost {
				runtime.AddCleanup(p, forget, value)
				return p
			}
		}
	}
	return func(values []point, kept []unsafe.Pointer) {
		for i, value := range values {
			kept[i] = unsafe.Pointer(intern(value))
		}
	}
}

func newXsyncInterner() internAll[point] {
	m := xsync.NewMap[point, weak.Pointer[point]]()
	forget := func(value point) { m.Compute(value, deleteIfDead[point]) }
	store := func(value point) (p *point) {
		m.Compute(value, func(ref weak.Pointer[point], _ bool) (weak.Pointer[point], xsync.ComputeOp) {
			if p = ref.Value(); p != nil {
				return ref, xsync.CancelOp
			}
			p = new(value)
			runtime.AddCleanup(p, forget, value)
			return weak.Make(p), xsync.UpdateOp
		})
		return p
	}
	return func(values []point, kept []unsafe.Pointer) {
		for i, value := range values {
			ref, _ := m.Load(value)
			p := ref.Value()
			if p == nil {
				p = store(value)
			}
			kept[i] = unsafe.Pointer(p)
		}
	}
}
