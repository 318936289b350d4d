package hold

import (
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
)

// TargetIn returns the address of the object that a weak cell of kind k referred
// to in a heap dump, or zero, and whether the cell heeded the object's count.
func (k Kind) TargetIn(m handle.Memory, cell uintptr) (target uintptr, counted bool) {
	if k == Weak {
		return m.Target(cell), false
	}
	var c interfaceCell
	return m.Target(m(cell + unsafe.Offsetof(c.target))), m(cell+unsafe.Offsetof(c.count)) != 0
}

// OwnedOffset returns where an element of type t lies in an Owned cell.
func OwnedOffset(t reflect.Type) uintptr {
	align := uintptr(t.Align())
	return (unsafe.Sizeof(share{}) + align - 1) &^ (align - 1)
}
