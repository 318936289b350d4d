// Package arc counts references, for objects that must die on time: files, C
// memory, big buffers.
//
//	type File struct {
//		arc.Object
//		fd int
//	}
//
//	func (f *File) Dealloc() { syscall.Close(f.fd) }
//
//	f := arc.New[File]() // count 1
//	arc.Retain(f)
//	arc.Release(f)
//	arc.Release(f) // Dealloc has run
//
// Go's collector still frees the memory, so a mistake panics or is reported (see
// [SetDebug]) and never corrupts anything.
//
// # What holds a count
//
// A [Slot], a [RetainedHandle], a pool, the captures of a blocks.Block, an
// association with the default policy, and a collection made with
// pointerfunctions.Counted. Nothing else does. A Go pointer, a cache or a "strong"
// collection keeps the memory, but may hand out an object after its Dealloc.
//
// # The last release
//
// In this order, and with no GC: weak references read nil and every weak
// collection hides the object; its Dealloc method runs, if it has one; its [Slot]
// fields are released; its associations are removed. Every earlier Release
// synchronizes before that.
//
// Dealloc is that of the type given to [New]. Go has no superclasses, so one that
// shadows the Dealloc of an embedded type must call it. It may retain and release
// its own object, so long as the two balance. Objects that it releases die at
// once or, deep in a long chain, before the outermost Release returns; the stack
// stays small.
//
// A weak collection only lends an object, to you and to its own hash and equal
// functions, while another goroutine may make the last release. Take a count with
// [TryRetain], and have those functions read only what Dealloc leaves alone.
//
// # Pools and scopes
//
// [Autorelease] puts off a release until the innermost [WithPool] ends. The local
// collector, for short-lived values that are not counted, is in [Scope].
package arc
