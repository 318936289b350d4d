// Package pointerfunctions says how a collection holds and compares its
// elements.
//
// Start from [Strong], [Value], [Weak] or [WeakInterface], and add equality,
// copy-in or ownership as needed:
//
//	names := pointerfunctions.Strong[string]().WithCopyIn(strings.Clone)
//	table := maptable.New(names, pointerfunctions.Weak[User]())
//
// The functions that you supply may be called from several goroutines at once.
// They run outside the collection's locks, so they may use it, panic or call
// [runtime.Goexit].
//
// # Personalities
//
// These calls serve each kind of element, and Cocoa's personality for it:
//
//	objects with Hash and Equal (Object)   ByMethods(Strong[*T]()), ByMethods(Weak[T]())
//	objects by identity (ObjectPointer)    Strong[*T](), Weak[T]()
//	strings, byte slices                   Strong[string](), Bytes()
//	NUL-terminated strings (CString)       CString[C.char]()
//	integers (Integer)                     Strong[int]()
//	structs by content (Struct)            Strong[T](), ByContent(Strong[*T]()), ByContent(Weak[T]())
//	pointers never followed (Opaque)       Strong[uintptr](), with Address
//
// For malloc or mmap memory, [CStringIn] and [StructIn] copy into it and free
// the copies. To have a collection free what you allocated yourself, add
// WithOwnership(nil, free) to any strong personality.
package pointerfunctions

import (
	"fmt"
	"hash/maphash"
	"reflect"

	"github.com/nibs/nibs/internal/hold"
)

// Functions describes one side of a collection. It is an immutable value: the
// With methods return a new one. The zero Functions is not usable; start from
// one of the constructors.
type Functions[T any] hold.Policy[T]

// Strong keeps elements alive and compares them with ==, as a Go map does.
func Strong[T comparable]() Functions[T] { return Functions[T](hold.Strong[T]()) }

// Value keeps elements of any type alive. To use them as keys or members, add
// [Functions.WithEquality].
func Value[T any]() Functions[T] { return Functions[T](hold.Value[T]()) }

// Weak holds pointers without keeping their targets alive, and compares them
// by address. It panics if T has size zero or is an interface type.
//
// A pointer into an object lives as long as the whole object, and a global
// lives for ever. A pointer-free object under 16 bytes may share its memory
// with others, and then dies with the last of them.
func Weak[T any]() Functions[*T] { return Functions[*T](hold.Weakly[*T]("pointerfunctions.Weak")) }

// WeakInterface is [Weak] for values of the interface type I that hold
// pointers, such as observers and delegates. It compares their type and
// address. A value or target of size zero is accepted and never dies. Storing
// any other non-pointer panics.
func WeakInterface[I any]() Functions[I] {
	if t := reflect.TypeFor[I](); t.Kind() != reflect.Interface {
		panic(fmt.Sprintf("pointerfunctions.WeakInterface: %v is not an interface type; use Weak", t))
	}
	return Functions[I](hold.Weakly[I]("pointerfunctions.WeakInterface"))
}

// WithEquality compares elements with hash and equal. Equal elements must hash
// alike for the same seed, and must not change while they are held. Neither
// function is called with a nil or dead weak element.
func (f Functions[T]) WithEquality(hash func(maphash.Seed, T) uint64, equal func(a, b T) bool) Functions[T] {
	if hash == nil || equal == nil {
		panic("pointerfunctions.WithEquality: hash or equal is nil; give both")
	}
	return Functions[T](hold.Policy[T](f).WithEquality(hash, equal))
}

// WithCopyIn stores clone(x) in place of x. Lookups don't copy, nor does
// storing the very element that is already held. A collection refuses copy-in
// on a weak side, where nothing would keep the copy alive.
func (f Functions[T]) WithCopyIn(clone func(T) T) Functions[T] {
	if clone == nil {
		panic("pointerfunctions.WithCopyIn: clone is nil; give a function, or leave the call out")
	}
	return Functions[T](hold.Policy[T](f).WithCopyIn(clone))
}

// WithOwnership makes the collection an owner of its elements. It calls acquire
// before it holds one, after any copy-in, and relinquish exactly once for each
// acquire: when the element is deleted, overwritten or cleared, when the other
// half of its entry dies, or when the collection does. Relinquish waits until
// nothing pins the element. Storing the very element that is already held calls
// neither. A collection refuses ownership on a weak side.
//
// With a nil acquire the collection takes over the copy that it made or, with no
// copy-in, the caller's own share of each element that it stores.
//
// An owned element or a relinquish function that refers to its collection keeps
// it alive, so such a collection must be cleared before it is dropped.
func (f Functions[T]) WithOwnership(acquire, relinquish func(T)) Functions[T] {
	if relinquish == nil {
		panic("pointerfunctions.WithOwnership: relinquish is nil; give a function, or leave the call out")
	}
	return Functions[T](hold.Policy[T](f).WithOwnership(acquire, relinquish))
}
