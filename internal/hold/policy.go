// Package hold says how a collection holds and compares an element.
//
// Whatever its type and policy, a held element is one non-nil pointer, a Cell,
// so that collections can read and replace it with a single atomic operation.
// What a cell means never changes, except that a weak one can die.
package hold

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
)

// A Kind says what a Cell points to.
type Kind uint8

const (
	Unset         Kind = iota // the zero Policy
	Boxed                     // a copy of the element
	Direct                    // nothing: the element is a pointer, and is the cell
	Owned                     // an owned[T]
	Weak                      // the element's handle.Handle
	WeakCounted               // an interfaceCell without a type, for a pointer to a counted object
	WeakInterface             // an interfaceCell
)

// IsWeak reports whether cells of kind k can die.
func (k Kind) IsWeak() bool { return k >= Weak }

// MayBeCounted reports whether cells of kind k can die while they are in use.
func (k Kind) MayBeCounted() bool { return k > Weak }

// A Match says how elements are compared.
type Match uint8

const (
	NoMatch    Match = iota // they can't be
	ByBits                  // by their own bytes, as integers and addresses are
	ByString                // as strings
	ByIdentity              // by the type and address in an interface
	ByFunc                  // with the hash and equal functions
)

// A Policy is the inside of a pointerfunctions.Functions.
type Policy[T any] struct {
	kind  Kind
	match Match
	funcs *funcs[T] // immutable; nil if there are none
}

type funcs[T any] struct {
	hash       func(maphash.Seed, T) uint64
	equal      func(a, b T) bool
	clone      func(T) T
	acquire    func(T)
	relinquish func(T)
}

// Value returns the policy that holds any type strongly, and can't compare it.
func Value[T any]() Policy[T] {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Map, reflect.Func:
		return Policy[T]{kind: Direct}
	}
	return Policy[T]{kind: Boxed}
}

// Strong returns the policy that holds strongly and compares as == does.
func Strong[T comparable]() Policy[T] {
	p := Value[T]()
	switch kind := reflect.TypeFor[T]().Kind(); {
	case equalByBits(reflect.TypeFor[T]()):
		p.match = ByBits
	case kind == reflect.String:
		p.match = ByString
	default:
		return p.WithEquality(HashComparable[T], func(a, b T) bool { return a == b })
	}
	return p
}

// Weakly returns the policy that holds a pointer or interface type weakly, by
// identity. It panics, in the name of caller, for any other type.
func Weakly[T any](caller string) Policy[T] {
	switch t := reflect.TypeFor[T](); t.Kind() {
	case reflect.Pointer:
		handle.MustBeMortal(caller, t.Elem())
		if header.CountOffsetOf(t.Elem()) != 0 {
			return Policy[T]{kind: WeakCounted, match: ByBits}
		}
		return Policy[T]{kind: Weak, match: ByBits}
	case reflect.Interface:
		return Policy[T]{kind: WeakInterface, match: ByIdentity}
	default:
		panic(fmt.Sprintf("%s: %v is neither a pointer nor an interface, so it has no object to refer to; use *%[2]v", caller, t))
	}
}

// OfKind returns a policy that can only Get cells of kind k.
func OfKind[T any](k Kind) Policy[T] { return Policy[T]{kind: k} }

func (p Policy[T]) edit(change func(*funcs[T])) Policy[T] {
	var f funcs[T]
	if p.funcs != nil {
		f = *p.funcs
	}
	change(&f)
	p.funcs = &f
	return p
}

// WithEquality returns p, comparing with hash and equal.
func (p Policy[T]) WithEquality(hash func(maphash.Seed, T) uint64, equal func(a, b T) bool) Policy[T] {
	p.match = ByFunc
	return p.edit(func(f *funcs[T]) { f.hash, f.equal = hash, equal })
}

// WithCopyIn returns p, holding clones.
func (p Policy[T]) WithCopyIn(clone func(T) T) Policy[T] {
	return p.edit(func(f *funcs[T]) { f.clone = clone })
}

// WithOwnership returns p, owning what it holds. acquire may be nil.
func (p Policy[T]) WithOwnership(acquire, relinquish func(T)) Policy[T] {
	if p.kind == Boxed || p.kind == Direct {
		p.kind = Owned
	}
	return p.edit(func(f *funcs[T]) { f.acquire, f.relinquish = acquire, relinquish })
}

// MustBeUsable panics, in the name of caller, if a collection can't hold its
// side (such as "keys") by p.
func (p Policy[T]) MustBeUsable(caller, side string) {
	switch {
	case p.kind == Unset:
		panic(fmt.Sprintf("%s: the %s have zero Functions; start from pointerfunctions.Strong, Value, Weak or WeakInterface", caller, side))
	case p.kind.IsWeak() && p.Copies():
		panic(fmt.Sprintf("%s: weak %s can't be copied in, because nothing would keep the copy alive; drop WithCopyIn or hold them strongly", caller, side))
	case p.kind.IsWeak() && p.funcs != nil && p.funcs.relinquish != nil:
		panic(fmt.Sprintf("%s: weak %s can't be owned, because they may be gone before they are relinquished; drop WithOwnership or hold them strongly", caller, side))
	}
}

// Kind returns the kind of p's cells.
func (p Policy[T]) Kind() Kind { return p.kind }

// Match returns how p compares.
func (p Policy[T]) Match() Match { return p.match }

// Copies reports whether p holds clones.
func (p Policy[T]) Copies() bool { return p.funcs != nil && p.funcs.clone != nil }

// Adopts reports whether p takes over its caller's share of an element,
// having no way to get one of its own.
func (p Policy[T]) Adopts() bool {
	return p.kind == Owned && p.funcs.acquire == nil && p.funcs.clone == nil
}

// IgnoringCounts returns p, changed so that a weak pointer to a counted object
// lasts until the GC frees it.
func (p Policy[T]) IgnoringCounts() Policy[T] {
	if p.kind == WeakCounted {
		p.kind = Weak
	}
	return p
}

// Strongly returns p, or if that is weak a policy that differs only in keeping
// its elements alive.
func (p Policy[T]) Strongly() Policy[T] {
	if p.kind.IsWeak() {
		p.kind = Value[T]().kind
	}
	return p
}

// as reinterprets v, which the caller knows to have the layout of a To.
func as[To, From any](v From) To { return *(*To)(unsafe.Pointer(&v)) }
