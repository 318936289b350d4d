package arc

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
)

// describe makes the class of T, at its first New.
func describe[T any]() *header.Class {
	t := reflect.TypeFor[T]()
	offset := header.CountOffsetOf(t)
	if offset == 0 {
		panic(fmt.Sprintf("arc.New: %v reaches its arc.Object through a pointer; embed it by value", t))
	}
	class := &header.Class{
		Type:    t,
		Offset:  uintptr(offset) - 1,
		Slots:   appendSlots(nil, t, 0),
		Pointer: (*T)(nil),
	}
	class.Deallocator, _ = class.Pointer.(header.Deallocator)
	if _, named := reflect.PointerTo(t).MethodByName("Dealloc"); named && class.Deallocator == nil {
		panic(fmt.Sprintf("arc.New: the Dealloc method of %v would never be called; give it no arguments and no results", t))
	}
	return header.Classes.Add(t, class)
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

// pointAt changes the nil pointer in one of a class's interfaces to the object of
// c. That is cheaper than a conversion, which would look up the methods.
func pointAt(iface unsafe.Pointer, c *header.Count) { (*interfaceWords)(iface).data = objectOf(c) }
