//go:build purego || go1.28

package handle

import (
	"unsafe"
	"weak"
)

// indirections is how many loads lead from a Handle to its target's address.
const indirections = 2

func newHandle(p unsafe.Pointer) Handle {
	return Handle(new(weak.Make((*byte)(p))))
}

// Value returns the target of h, or nil if it is gone.
func Value(h Handle) unsafe.Pointer {
	if h == nil {
		return nil
	}
	return unsafe.Pointer((*weak.Pointer[byte])(h).Value())
}

// Is reports whether h refers to p, which the caller keeps alive.
func Is(h Handle, p unsafe.Pointer) bool { return Value(h) == p }

// Dead reports whether the target of h is certainly gone.
func Dead(h Handle) bool { return Value(h) == nil }
