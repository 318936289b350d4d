package hold

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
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
}

func (c *interfaceCell) dead() bool { return c.target != nil && handle.Dead(c.target) }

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
	cell := &interfaceCell{dynamicType: words.dynamicType}
	switch t := reflect.TypeOf(v); {
	case t.Size() == 0, t.Kind() == reflect.Pointer && t.Elem().Size() == 0:
		cell.immortal = words.data
	case t.Kind() == reflect.Pointer:
		cell.target = handle.Make(caller, words.data)
	default:
		panic(fmt.Sprintf("%s: a %v is not a pointer, so it has no object to refer to weakly; store a pointer to it", caller, t))
	}
	return Cell(cell)
}

func getInterface[I any](cell Cell) (v I, alive bool) {
	c := (*interfaceCell)(cell)
	words := interfaceWords{c.dynamicType, c.immortal}
	if c.target != nil {
		if words.data = handle.Value(c.target); words.data == nil {
			return v, false
		}
	}
	return as[I](words), true
}

// HoldsIdentical reports whether a WeakInterface cell holds v, without keeping
// another element alive.
func HoldsIdentical[I any](cell Cell, v I) bool {
	c, words := (*interfaceCell)(cell), as[interfaceWords](v)
	switch {
	case c.dynamicType != words.dynamicType:
		return false
	case c.target != nil:
		return words.data != nil && handle.Is(c.target, words.data)
	}
	held, _ := getInterface[I](cell)
	return identity(held) == identity(v)
}
