package arc

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
)

// A Slot is a variable that owns one count of its value. The zero Slot holds nil.
// It is safe for concurrent use. Don't copy it.
//
// The Slots in a counted struct, its nested structs and its arrays are released
// after its Dealloc. Any other, such as one in a slice, needs a Store of nil.
type Slot[P Pointer] struct {
	_      [0]*P // forbids conversion to another Slot
	slot   header.Slot
	offset atomic.Uintptr // from a pointer P to its count; set before the first value
}

// Store retains p and then releases the previous value, so that storing the value
// that s has is safe.
func (s *Slot[P]) Store(p P) {
	var c *header.Count
	if surelyNotNil(p) || !isNil(p) {
		c = p.referenceCount()
		if unsafe.Sizeof(p) != unsafe.Sizeof(c) {
			if t := reflect.TypeOf(p); c.Class == nil || t.Kind() != reflect.Pointer || t.Elem() != c.Class.Type {
				countOffset(t)
			}
		} else if s.offset.Load() == 0 {
			s.offset.Store(countOffset(reflect.TypeFor[P]()))
		}
		retain(c)
	}
	assign(&s.slot, c)
}

// countOffset returns the distance from a pointer of type t to its count. It
// panics if there is no fixed one, since a Slot keeps only the count.
func countOffset(t reflect.Type) uintptr {
	if t.Kind() == reflect.Pointer {
		if offset := header.CountOffsetOf(t.Elem()); offset != 0 {
			return uintptr(offset) - 1
		}
	}
	panic(fmt.Sprintf("arc: a Slot can't hold a %v, which reaches its arc.Object through another pointer; store that one, or embed by value", t))
}

func assign(slot *header.Slot, c *header.Count) {
	if previous := slot.Target.Swap(c); previous != nil {
		release(previous)
	}
}

func isInterface[P any]() bool { return reflect.TypeFor[P]().Kind() == reflect.Interface }

// Load lends the value, which a concurrent Store may deallocate; see
// [LoadRetained].
func (s *Slot[P]) Load() (p P) {
	if c := s.slot.Target.Load(); c != nil {
		if unsafe.Sizeof(p) != unsafe.Sizeof(c) { // an interface
			object := c.Class.Pointer
			pointAt(unsafe.Pointer(&object), c)
			return object.(P)
		}
		*(*unsafe.Pointer)(unsafe.Pointer(&p)) = unsafe.Add(unsafe.Pointer(c), -int(s.offset.Load()))
	}
	return p
}

// LoadRetained loads from a [Slot], a collector.Weak or a collector.WeakVar and
// retains in one step. It returns nil, or a live object to release.
func LoadRetained[P Pointer, Source interface{ Load() P }](source Source) P {
	for p := source.Load(); ; {
		if TryRetain(p) || isNil(p) {
			return p
		}
		dead := p
		if p = source.Load(); p == dead {
			panic(misuse("LoadRetained", p.referenceCount()))
		}
	}
}

// An Unretained refers to an object without owning a count, where the object is
// meant to outlive the reference, as a parent does its child. The zero value
// holds nil.
type Unretained[P Pointer] struct {
	target P
	count  *header.Count // nil if target is
}

// MakeUnretained returns an unretained reference to p.
func MakeUnretained[P Pointer](p P) Unretained[P] {
	if isNil(p) {
		return Unretained[P]{target: p}
	}
	return Unretained[P]{p, p.referenceCount()}
}

// Load returns the object. It panics after the object's last release, except
// within that deallocation.
func (u Unretained[P]) Load() P {
	if u.count != nil && u.count.Word.Load() < 1 {
		mustBeAlive("Unretained.Load", u.count)
	}
	return u.target
}

// An Adopted counts a value whose type can't embed [Object]. Make one with [Adopt].
type Adopted[T any] struct {
	Object
	value T
	free  func(T)
}

// Adopt returns value in a counted wrapper, with a count of 1. The last release
// calls free(value).
func Adopt[T any](value T, free func(T)) *Adopted[T] {
	if free == nil {
		panic("arc.Adopt: free is nil; give the function that disposes of the value")
	}
	a := New[Adopted[T]]()
	a.value, a.free = value, free
	return a
}

// Value returns the value. It panics after the last release.
func (a *Adopted[T]) Value() T {
	mustBeAlive("Adopted.Value", &a.count)
	return a.value
}

// Dealloc is for the last release to call.
func (a *Adopted[T]) Dealloc() {
	mustBeDying("Dealloc", &a.count)
	var zero T
	defer func() { a.value, a.free = zero, nil }()
	a.free(a.value)
}
