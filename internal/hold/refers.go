package hold

import (
	"reflect"
	"unsafe"
)

// Refers reports whether v plainly keeps the object at p alive: it is a pointer
// into or around that object, or has one in its own fields, elements or
// interfaces. It follows no pointer, so it can't race with other goroutines.
func Refers[V, T any](v V, p *T) bool {
	switch kind := reflect.TypeFor[V]().Kind(); {
	case kind < reflect.Array, kind == reflect.String:
		return false
	}
	start := uintptr(unsafe.Pointer(p))
	return overlaps(reflect.ValueOf(v), start, start+unsafe.Sizeof(*p))
}

func overlaps(v reflect.Value, start, end uintptr) bool {
	var size uintptr
	switch v.Kind() {
	case reflect.Interface:
		return overlaps(v.Elem(), start, end)
	case reflect.Struct:
		for i := range v.NumField() {
			if overlaps(v.Field(i), start, end) {
				return true
			}
		}
		return false
	case reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() >= reflect.Array; i++ {
			if overlaps(v.Index(i), start, end) {
				return true
			}
		}
		return false
	case reflect.Pointer:
		size = v.Type().Elem().Size()
	case reflect.Slice:
		size = v.Type().Elem().Size() * uintptr(v.Cap())
	case reflect.UnsafePointer:
	default:
		return false
	}
	at := uintptr(v.UnsafePointer())
	return at != 0 && at < end && start < at+max(size, 1)
}
