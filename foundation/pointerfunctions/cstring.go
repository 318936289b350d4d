package pointerfunctions

import (
	"hash/maphash"
	"unsafe"
)

// A Char is an element of a C string, such as byte or cgo's C.char.
type Char interface{ ~uint8 | ~int8 }

// CString holds pointers to NUL-terminated strings, in Go's memory or foreign
// memory, and compares them by content. Nil equals only nil. It neither copies
// nor frees: for that, use [CStringIn].
func CString[C Char]() Functions[*C] {
	return Value[*C]().WithEquality(
		func(seed maphash.Seed, s *C) uint64 { return maphash.String(seed, viewCString(s)) },
		sameCString[C],
	)
}

// CStringIn is [CString] that stores copies in memory from allocator, and frees
// each when the collection lets go of it. Don't change a copy's length.
func CStringIn[C Char](allocator Allocator) Functions[*C] {
	return copiedInto("pointerfunctions.CStringIn", CString[C](), allocator, func(s *C) int { return len(viewCString(s)) + 1 })
}

// viewCString returns the bytes before the NUL, without copying them.
func viewCString[C Char](s *C) string {
	n := 0
	for s != nil && charAt(s, n) != 0 {
		n++
	}
	return unsafe.String((*byte)(unsafe.Pointer(s)), n)
}

func sameCString[C Char](a, b *C) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	for i := 0; charAt(a, i) == charAt(b, i); i++ {
		if charAt(a, i) == 0 {
			return true
		}
	}
	return false
}

func charAt[C Char](s *C, i int) C { return *(*C)(unsafe.Add(unsafe.Pointer(s), i)) }
