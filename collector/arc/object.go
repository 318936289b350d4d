package arc

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/header"
)

// Every operation is one atomic add, and one comparison that sends all unusual
// results to a slow path. A count that falls to zero is not yet dead: whoever
// took it there must still swap zero for header.DeadWord, and that is the moment
// of the last release. A retain that gets in first wins, so neither side loops.
// A dead word stays dead whatever is added to it.
//
// An object that is being debugged counts from tracedZero rather than zero, which
// keeps it on the slow paths at no cost to others.
const tracedZero = 1 << 61

// Object makes a struct counted. Embed it by value, make the struct with [New],
// and don't copy it. It includes [collector.Object].
type Object struct {
	collector.Object
	count header.Count
}

func (o *Object) referenceCount() *header.Count { return &o.count }

// embedsArcObject is the method that the compiler names if a type is not counted.
func (*Object) embedsArcObject() {}

// Counted is implemented by pointers to the types that embed [Object]. An
// interface that embeds it can be retained and released too.
type Counted interface {
	embedsArcObject()
	referenceCount() *header.Count
}

// Pointer is the constraint for a reference to a counted object. Throughout this
// package, a nil one is ignored.
type Pointer interface {
	comparable
	Counted
}

// interfaceWords is the layout of every interface value.
type interfaceWords struct{ dynamicType, data unsafe.Pointer }

// isNil also takes a nil pointer in an interface for nil.
func isNil[P Pointer](p P) bool {
	if unsafe.Sizeof(p) == unsafe.Sizeof(interfaceWords{}) {
		return (*interfaceWords)(unsafe.Pointer(&p)).data == nil && isInterface[P]()
	}
	var null P
	return p == null
}

// surelyNotNil settles the usual case, and unlike isNil is small enough to inline.
func surelyNotNil[P Pointer](p P) bool {
	var null P
	return unsafe.Sizeof(p) == unsafe.Sizeof(uintptr(0)) && p != null
}

// New returns a zero T with a count of 1. It compiles only if T embeds [Object];
// leave P to be inferred. It panics if T has a Dealloc method with arguments or
// results, which would never be called.
func New[T any, P pointerTo[T]]() *T {
	class, known := header.Classes.Load(reflect.TypeFor[T]())
	if !known {
		class = describe[T]()
	}
	object := new(T)
	c := (*header.Count)(unsafe.Add(unsafe.Pointer(object), class.Offset))
	c.Class = class
	*(*int64)(unsafe.Pointer(&c.Word)) = 1 // not yet shared
	if debug := debugging(); debug != nil {
		startTrace(c, debug)
	}
	return object
}

// Retain adds one to the count of p. It panics if p has had its last release; to
// retain what you hold no count of, use [TryRetain].
func Retain[P Pointer](p P) {
	if surelyNotNil(p) || !isNil(p) {
		retain(p.referenceCount())
	}
}

func retain(c *header.Count) {
	if n := c.Word.Add(1); uint64(n-2) >= tracedZero/2 {
		retainSlow(c, n)
	}
}

func retainSlow(c *header.Count, n int64) {
	if !retained(c, n, "Retain") && !adjustInDealloc(c, +1) {
		panic(misuse("Retain", c))
	}
}

// TryRetain retains p unless it is nil or has had its last release, and reports
// whether it did.
func TryRetain[P Pointer](p P) bool {
	if !surelyNotNil(p) && isNil(p) {
		return false
	}
	c := p.referenceCount()
	n := c.Word.Add(1)
	return uint64(n-2) < tracedZero/2 || retained(c, n, "TryRetain")
}

// retained reports whether the increment that gave n found the object alive.
func retained(c *header.Count, n int64, call string) bool {
	if c.Class == nil {
		c.Word.Add(-1)
		panic(misuse(call, c))
	}
	if n > tracedZero/2 {
		traceOf(c).record(call, n-tracedZero)
	}
	return n > header.DeadWord/2
}

// Release takes one from the count of p, and deallocates it if that was the last.
// It panics if p has had its last release already.
func Release[P Pointer](p P) {
	if surelyNotNil(p) || !isNil(p) {
		release(p.referenceCount())
	}
}

func release(c *header.Count) {
	if n := c.Word.Add(-1); uint64(n-1) >= tracedZero/2 {
		releaseSlow(c, n)
	}
}

func releaseSlow(c *header.Count, n int64) {
	var zero int64
	if n > tracedZero/2 {
		zero = tracedZero
		traceOf(c).record("Release", n-zero)
	}
	switch {
	case n < header.DeadWord/2:
		if !adjustInDealloc(c, -1) {
			panic(misuse("Release", c))
		}
	case n < zero: // one too many, and perhaps in the way of the last
		if c.Word.Add(1); c.Class != nil {
			defer die(c, zero)
		}
		panic(misuse("Release", c))
	case n == zero:
		die(c, zero)
	}
}

func die(c *header.Count, zero int64) {
	if c.Word.CompareAndSwap(zero, header.DeadWord) {
		deallocate(c)
	}
}

// Count returns the count of p, which is 0 once it is dead. It is for tests: the
// answer may be stale at once.
func Count[P Pointer](p P) int {
	if isNil(p) {
		return 0
	}
	return int(max(p.referenceCount().Word.Load(), 0) &^ tracedZero)
}

func misuse(call string, c *header.Count) string {
	if c.Class == nil {
		return fmt.Sprintf("arc: %s of an object that has no count; make it with arc.New, and then set its fields rather than assign it a whole struct", call)
	}
	message := fmt.Sprintf("arc: %s of a *%v after its last release; some Release has no Retain to match it, or a borrowed object needs TryRetain", call, c.Class.Type)
	if t := traceOf(c); t != nil {
		return message + "\n\n" + t.String()
	}
	return message + " (arc.SetDebug can show where)"
}
