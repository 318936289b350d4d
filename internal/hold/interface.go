package hold

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
)

// interfaceWords is the layout that Go's ABI gives to every interface value.
type interfaceWords struct {
	dynamicType, data unsafe.Pointer
}

// An interfaceCell is an interface value taken apart, so that its data can be
// weak.
type interfaceCell struct {
	dynamicType unsafe.Pointer
	target      handle.Handle  // nil if the target has size zero,
	immortal    unsafe.Pointer // and is held here instead
	count       header.CountOffset
}

// mortalCell returns an untyped cell for p, whose type is the pointer type t.
func mortalCell(caller string, p unsafe.Pointer, t reflect.Type) *interfaceCell {
	return &interfaceCell{target: handle.Make(caller, p), count: header.CountOffsetOf(t.Elem())}
}

// value returns the mortal target, or nil once it is freed or fully released.
func (c *interfaceCell) value() unsafe.Pointer {
	if p := handle.Value(c.target); p != nil && !c.count.Hides(p) {
		return p
	}
	return nil
}

func (c *interfaceCell) dead() bool {
	return c.target != nil && (handle.Dead(c.target) || c.count != 0 && c.value() == nil)
}

// isNilInterface reports whether v is nil or holds a nil pointer.
func isNilInterface[I any](v I) bool {
	return as[interfaceWords](v).data == nil && (any(v) == nil || reflect.TypeOf(v).Kind() == reflect.Pointer)
}

// identity returns the words that tell v from other values. A zero-size value
// has no address of its own, so its type stands alone.
func identity[I any](v I) interfaceWords {
	words := as[interfaceWords](v)
	if words.data != nil && reflect.TypeOf(v).Kind() != reflect.Pointer {
		words.data = nil
	}
	return words
}

func holdInterface[I any](caller string, v I) Cell {
	words := as[interfaceWords](v)
	var cell *interfaceCell
	switch t := reflect.TypeOf(v); {
	case t.Size() == 0, t.Kind() == reflect.Pointer && t.Elem().Size() == 0:
		cell = &interfaceCell{immortal: words.data}
	case t.Kind() == reflect.Pointer:
		cell = mortalCell(caller, words.data, t)
	default:
		panic(fmt.Sprintf("%s: a %v is not a pointer, so it has no object to refer to weakly; store a pointer to it", caller, t))
	}
	cell.dynamicType = words.dynamicType
	return Cell(cell)
}

func getInterface[I any](cell Cell) (v I, alive bool) {
	c := (*interfaceCell)(cell)
	words := interfaceWords{c.dynamicType, c.immortal}
	if c.target != nil {
		if words.data = c.value(); words.data == nil {
			return v, false
		}
	}
	return as[I](words), true
}

// Target returns the handle in a WeakInterface cell, which is nil if the target
// has size zero, and where the target has its count.
func Target(cell Cell) (handle.Handle, header.CountOffset) {
	c := (*interfaceCell)(cell)
	return c.target, c.count
}

// HoldsIdentical reports whether a WeakInterface cell holds v, without keeping
// another element alive.
func HoldsIdentical[I any](cell Cell, v I) bool {
	c, words := (*interfaceCell)(cell), as[interfaceWords](v)
	switch {
	case c.dynamicType != words.dynamicType:
		return false
	case c.target != nil:
		return words.data != nil && handle.Is(c.target, words.data) && !c.count.Hides(words.data)
	}
	held, _ := getInterface[I](cell)
	return identity(held) == identity(v)
}
