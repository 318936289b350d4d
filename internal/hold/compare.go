package hold

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"unsafe"
)

// Memory returns a view of the bytes of *p.
func Memory[T any](p *T) string { return unsafe.String((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// equalByBits reports whether == on type t compares all of its bytes, and nothing else.
func equalByBits(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan:
		return true
	case reflect.Array:
		return equalByBits(t.Elem())
	case reflect.Struct:
		padding := t.Size()
		for field := range t.Fields() {
			if field.Name == "_" || !equalByBits(field.Type) {
				return false
			}
			padding -= field.Type.Size()
		}
		return padding == 0
	default:
		return reflect.Bool <= kind && kind <= reflect.Uintptr
	}
}

// IsStringSized reports whether T could be a string. Like IsWord, it is a
// constant in each instantiation.
func IsStringSized[T any]() bool {
	var v T
	return unsafe.Sizeof(v) == unsafe.Sizeof("")
}

// String returns an element that matches ByString as a string.
func String[T any](v T) string { return *(*string)(unsafe.Pointer(&v)) }

// Digest returns a number that equal elements share. It is not yet a hash:
// it may be a plain integer or address, or come from a weak user function.
func (p Policy[T]) Digest(seed maphash.Seed, v T) uint64 {
	switch p.match {
	case ByBits:
		if IsWord[T]() {
			return uint64(as[uintptr](v))
		}
		return HashString(seed, Memory(&v))
	case ByString:
		return HashString(seed, String(v))
	case ByIdentity:
		id := identity(v)
		return uint64(uintptr(id.data)) ^ uint64(uintptr(id.dynamicType))<<32
	}
	return p.funcs.hash(seed, v)
}

// Equal reports whether a and b match. A policy with NoMatch uses ==, and
// panics as that does.
func (p Policy[T]) Equal(a, b T) bool {
	switch p.match {
	case ByBits:
		if IsWord[T]() {
			return as[uintptr](a) == as[uintptr](b)
		}
		return Memory(&a) == Memory(&b)
	case ByString:
		return String(a) == String(b)
	case ByIdentity:
		return identity(a) == identity(b)
	case ByFunc:
		if p.IsNil(a) || p.IsNil(b) {
			return p.IsNil(a) && p.IsNil(b)
		}
		return p.funcs.equal(a, b)
	}
	return any(a) == any(b)
}

// Hash and Equals return the functions of a policy that matches ByFunc.
func (p Policy[T]) Hash() func(maphash.Seed, T) uint64 { return p.funcs.hash }
func (p Policy[T]) Equals() func(a, b T) bool          { return p.funcs.equal }

// Identical reports whether a and b are the same in every bit but padding, so
// that they refer to the very same things.
func Identical[T any](a, b T) bool {
	return Memory(&a) == Memory(&b) || identical(reflect.TypeFor[T](), unsafe.Pointer(&a), unsafe.Pointer(&b))
}

func identical(t reflect.Type, a, b unsafe.Pointer) bool {
	if size := int(t.Size()); bytes.Equal(unsafe.Slice((*byte)(a), size), unsafe.Slice((*byte)(b), size)) {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			field := t.Field(i)
			if !identical(field.Type, unsafe.Add(a, field.Offset), unsafe.Add(b, field.Offset)) {
				return false
			}
		}
		return true
	case reflect.Array:
		for offset := uintptr(0); offset < t.Size(); offset += t.Elem().Size() {
			if !identical(t.Elem(), unsafe.Add(a, offset), unsafe.Add(b, offset)) {
				return false
			}
		}
		return true
	}
	return false
}
