package pointerfunctions

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

// An Allocator supplies memory that Go's collector does not manage, such as
// that of malloc or mmap.
//
// A collection only lends the copies that it keeps there. Read one within Use
// or a loop body, where it can't be freed. Free what Swap or LoadAndDelete
// hands you.
type Allocator struct {
	// Allocate returns size bytes, aligned as by malloc. size is positive. If it
	// returns nil, the store panics and changes nothing.
	Allocate func(size int) unsafe.Pointer
	// Free is called once for each allocation, with the size that was asked for.
	Free func(p unsafe.Pointer, size int)
}

// StructIn compares pointers as [ByContent] does, stores copies of their targets
// in memory from allocator, and frees each when the collection lets go of it.
// It panics if T contains pointers, which the collector would not see there.
func StructIn[T comparable](allocator Allocator) Functions[*T] {
	t := reflect.TypeFor[T]()
	if t.Size() == 0 {
		panic(fmt.Sprintf("pointerfunctions.StructIn: %v has size zero, so there is nothing to copy; use Strong", t))
	}
	if !hold.PointerFree(t) {
		panic(fmt.Sprintf("pointerfunctions.StructIn: %v contains pointers, which the collector can't see in foreign memory; use ByContent and WithCopyIn, or uintptr fields", t))
	}
	return copiedInto("pointerfunctions.StructIn", ByContent(Value[*T]()), allocator, func(p *T) int { return int(unsafe.Sizeof(*p)) })
}

// copiedInto returns f, owning copies of size(p) bytes. Nil is stored as it is.
func copiedInto[T any](caller string, f Functions[*T], allocator Allocator, size func(*T) int) Functions[*T] {
	if allocator.Allocate == nil || allocator.Free == nil {
		panic(caller + ": the allocator's Allocate or Free is nil; give both")
	}
	clone := func(p *T) *T {
		if p == nil {
			return nil
		}
		n := size(p)
		memory := allocator.Allocate(n)
		if memory == nil {
			panic(fmt.Sprintf("%s: Allocate returned nil for %d bytes; free some memory, or store less", caller, n))
		}
		copy(unsafe.Slice((*byte)(memory), n), unsafe.Slice((*byte)(unsafe.Pointer(p)), n))
		return (*T)(memory)
	}
	return f.WithCopyIn(clone).WithOwnership(nil, func(p *T) {
		if p != nil {
			allocator.Free(unsafe.Pointer(p), size(p))
		}
	})
}
