//go:build !purego && !go1.28

package handle

import (
	"sync/atomic"
	"unsafe"
	"weak"
)

// In Go 1.26 and 1.27 a weak.Pointer is a pointer to a word that holds the
// target's address. The runtime zeroes the word when it sweeps the target, and
// so before the address is reused. Reading the word does not keep the target
// alive, and the word must never be turned into a pointer: only the runtime
// can do that safely.

// indirections is how many loads lead from a Handle to its target's address.
const indirections = 1

func newHandle(p unsafe.Pointer) Handle {
	w := weak.Make((*byte)(p))
	return *(*Handle)(unsafe.Pointer(&w))
}

// Value returns the target of h, or nil if it is gone.
func Value(h Handle) unsafe.Pointer {
	return unsafe.Pointer((*weak.Pointer[byte])(unsafe.Pointer(&h)).Value())
}

// Is reports whether h refers to p, which the caller keeps alive.
func Is(h Handle, p unsafe.Pointer) bool {
	return atomic.LoadUintptr((*uintptr)(h)) == uintptr(p)
}

// Dead reports whether the target of h is certainly gone. It may lag Value
// until the runtime has finished sweeping.
func Dead(h Handle) bool {
	return atomic.LoadUintptr((*uintptr)(h)) == 0
}
