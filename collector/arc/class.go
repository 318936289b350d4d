package arc

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
)

// recentClasses is a cache in front of header.Classes, by the type's address.
var recentClasses [256]atomic.Pointer[header.Class]

func classOf[T any]() *header.Class {
	t := reflect.TypeFor[T]()
	recent := &recentClasses[reflect.ValueOf(t).Pointer()>>5%uintptr(len(recentClasses))]
	if class := recent.Load(); class != nil && class.Type == t {
		return class
	}
	known, ok := header.Classes.Load(t)
	if !ok {
		known, _ = header.Classes.LoadOrStore(t, describe[T]())
	}
	class := known.(*header.Class)
	recent.CompareAndSwap(nil, class) // never displaced, so that rivals write nothing
	return class
}

type deallocator interface{ Dealloc() }

func describe[T any]() *header.Class {
	t := reflect.TypeFor[T]()
	offset := header.CountOffsetOf(t)
	if offset == 0 {
		panic(fmt.Sprintf("arc.New: %v reaches its arc.Object through a pointer; embed it by value", t))
	}
	class := &header.Class{
		Type:   t,
		Offset: uintptr(offset) - 1,
		Slots:  appendSlots(nil, t, 0),
		Value:  func(object unsafe.Pointer) any { return (*T)(object) },
	}
	if _, ok := any((*T)(nil)).(deallocator); ok {
		class.Dealloc = func(object unsafe.Pointer) { any((*T)(object)).(deallocator).Dealloc() }
	}
	return class
}

func appendSlots(offsets []uintptr, t reflect.Type, at uintptr) []uintptr {
	switch {
	case t == reflect.TypeFor[header.Slot]():
		return append(offsets, at)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			offsets = appendSlots(offsets, field.Type, at+field.Offset)
		}
	case t.Kind() == reflect.Array:
		inElement := appendSlots(nil, t.Elem(), 0)
		for i := 0; i < t.Len() && len(inElement) > 0; i++ {
			for _, offset := range inElement {
				offsets = append(offsets, at+uintptr(i)*t.Elem().Size()+offset)
			}
		}
	}
	return offsets
}

// objectOf returns the start of the struct that New made.
func objectOf(c *header.Count) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(c), -int(c.Class.Offset))
}
