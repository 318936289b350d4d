// Cgobridge hands counted objects to a C library as the void * context of a
// callback: once retained, once unretained, and once after the object has died.
// It needs cgo and a C compiler, which the library itself does not.
//
//	go run ./examples/cgobridge
package main
