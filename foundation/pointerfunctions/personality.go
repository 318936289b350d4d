package pointerfunctions

import (
	"bytes"
	"hash/maphash"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

// A Hashable has its own equality. Equal values must hash alike for one seed.
type Hashable[T any] interface {
	Hash(maphash.Seed) uint64
	Equal(T) bool
}

// ByMethods returns f, comparing elements with their Hash and Equal methods.
// f may be strong or weak. A nil that is held strongly reaches the methods.
func ByMethods[T Hashable[T]](f Functions[T]) Functions[T] {
	return f.WithEquality(func(seed maphash.Seed, v T) uint64 { return v.Hash(seed) }, T.Equal)
}

// ByContent returns f, comparing pointers by what they point at, as *a == *b
// does: padding and blank fields don't count, and a NaN equals nothing. Nil
// equals only nil. f may be strong or weak.
func ByContent[T comparable](f Functions[*T]) Functions[*T] {
	return f.WithEquality(hashContent[T], sameContent[T])
}

func hashContent[T comparable](seed maphash.Seed, p *T) uint64 {
	if p == nil {
		return 0
	}
	return hold.HashComparable(seed, *p)
}

func sameContent[T comparable](a, b *T) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// Bytes keeps byte slices alive and compares them by content; nil equals empty.
// Add WithCopyIn(bytes.Clone) if the caller reuses its buffers.
func Bytes() Functions[[]byte] { return Value[[]byte]().WithEquality(maphash.Bytes, bytes.Equal) }

// Address returns p as an opaque number, for Strong[uintptr]: a collection never
// follows it, and it keeps nothing alive. Unlike a plain conversion, it keeps a
// Go object off the stack, where its address could change.
//
// Once the object dies another may get its address; [Weak] tells them apart.
// Never convert the address of a Go object back to a pointer.
func Address[T any](p *T) uintptr {
	if escape.never {
		escape.to.Store((*byte)(unsafe.Pointer(p)))
	}
	return uintptr(unsafe.Pointer(p))
}

// escape makes the compiler believe that a pointer outlives its function.
var escape struct {
	never bool
	to    atomic.Pointer[byte]
}
