// Package handle is the untyped weak reference under every weak thing in nibs.
//
// It has two builds with one behaviour. The usual one reads the runtime's weak
// handle directly, which makes identity and death tests a single load. The
// other, for the purego tag and for Go releases that we have not checked, uses
// only the public API of package weak.
package handle

import "unsafe"

// A Handle refers weakly to an address. It is one pointer, so that it can be
// stored atomically. Only Value accepts the nil Handle.
type Handle unsafe.Pointer

// Make returns a handle for p, which must not be nil. It panics, in the name
// of caller, if p is not Go's memory.
func Make(caller string, p unsafe.Pointer) Handle {
	MustBeGoMemory(caller, p)
	return newHandle(p)
}
