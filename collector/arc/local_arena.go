package arc

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

const (
	// Chunks double from the first size up to the limit, which is also the
	// most that a stale reference holds, unless one object is larger.
	firstLocalChunkBytes = 512
	localChunkDoublings  = 6

	// After this many drains, an arena drops what none of them needed.
	drainsPerLocalTrim = 64
)

var idleLocalArenas = sync.Pool{New: func() any { return &localArena{lease: new(localLease)} }}

// A localArena is the memory of one scope at a time: a slab for each type.
type localArena struct {
	lease *localLease
	slabs []anyLocalSlab
	inUse int // the open scope has objects in slabs[:inUse]
}

// anyLocalSlab is a *localSlab of some type.
type anyLocalSlab interface {
	reset()
	trim() (empty bool)
}

func (a *localArena) open() Scope {
	a.lease.arena = a
	return Scope{a.lease, a.lease.generation.Load()}
}

func (a *localArena) drain() {
	drains := a.lease.generation.Add(1)
	a.lease.arena = nil
	for _, slab := range a.slabs[:a.inUse] {
		slab.reset()
	}
	a.inUse = 0
	if drains%drainsPerLocalTrim == 0 {
		a.slabs = slices.DeleteFunc(a.slabs, anyLocalSlab.trim)
	}
	idleLocalArenas.Put(a)
}

// beginLocalSlab finds or makes the slab for the open scope's first T.
func beginLocalSlab[T any](a *localArena) *localSlab[T] {
	for i := a.inUse; ; i++ {
		if i == len(a.slabs) {
			refuseUncopyableLocal(reflect.TypeFor[T]())
			a.slabs = append(a.slabs, new(localSlab[T]))
		}
		if slab, ok := a.slabs[i].(*localSlab[T]); ok {
			a.slabs[i], a.slabs[a.inUse] = a.slabs[a.inUse], a.slabs[i]
			a.inUse++
			return slab
		}
	}
}

// A localSlot holds an object, or where it went when it became global.
type localSlot[T any] struct {
	value  T
	global *T
}

// A localSlab hands out slots in order, from chunks that never move. Every
// slot that it hasn't handed out is zero.
type localSlab[T any] struct {
	current []localSlot[T] // chunks[begun-1], or nil
	next    int            // the first free slot in current
	chunks  [][]localSlot[T]
	begun   int
	peak    int // the most chunks begun since the last trim
}

// advance begins the next chunk.
func (s *localSlab[T]) advance() {
	if s.begun == len(s.chunks) {
		bytes := firstLocalChunkBytes << min(s.begun, localChunkDoublings)
		slots := max(1, bytes/int(unsafe.Sizeof(localSlot[T]{})))
		s.chunks = append(s.chunks, make([]localSlot[T], slots))
	}
	s.current, s.next = s.chunks[s.begun], 0
	s.begun++
}

func (s *localSlab[T]) reset() {
	for _, full := range s.chunks[:s.begun-1] {
		clear(full)
	}
	clear(s.current[:s.next])
	s.peak = max(s.peak, s.begun)
	s.current, s.next, s.begun = nil, 0, 0
}

func (s *localSlab[T]) trim() (empty bool) {
	if s.peak < len(s.chunks) {
		s.chunks = slices.Clone(s.chunks[:s.peak])
	}
	s.peak = 0
	return len(s.chunks) == 0
}

func refuseUncopyableLocal(t reflect.Type) {
	if part := uncopyablePart(t); part != nil {
		panic(fmt.Sprintf("arc: a Local copies its value, and a %v must not be copied because of its %v; allocate it with New or new, and keep the pointer in the Local", t, part))
	}
}

// uncopyablePart returns t, or its field's or element's type, if that is or
// contains a lock in go vet's sense or an atomic. Object headers are atomics.
func uncopyablePart(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Array:
		if uncopyablePart(t.Elem()) != nil {
			return t.Elem()
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if uncopyablePart(field.Type) != nil {
				return field.Type
			}
		}
		locker := reflect.TypeFor[sync.Locker]()
		if t.PkgPath() == "sync/atomic" || reflect.PointerTo(t).Implements(locker) && !t.Implements(locker) {
			return t
		}
	}
	return nil
}
