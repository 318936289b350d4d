package header

import (
	"iter"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/typemap"
)

// A Count is the reference count behind arc.Object. Package arc has its protocol;
// all that others need is Dead, which once true stays true.
type Count struct {
	Word  atomic.Int64
	Class *Class // nil unless arc.New made the object
}

// DeadWord is what Word becomes at the last release. Stray increments and
// decrements can't move it far.
const DeadWord = -1 << 62

// Dead reports whether the object has had its last release.
func (c *Count) Dead() bool { return c.Word.Load() < DeadWord/2 }

// Header returns the header that arc.Object has in front of c. Its struct may
// embed another, but farewells are looked for in this one.
func (c *Count) Header() *Header {
	var object struct {
		Header
		count Count
	}
	return (*Header)(unsafe.Add(unsafe.Pointer(c), -int(unsafe.Offsetof(object.count))))
}

// A Class describes a counted type.
type Class struct {
	Type   reflect.Type
	Offset uintptr   // of the Count
	Slots  []uintptr // offsets of the Slots

	// These hold a nil *Type, for package arc to point at an object.
	Pointer     any
	Deallocator Deallocator // nil if the type has no such method
}

// A Deallocator is a counted object that has work to do at its last release.
type Deallocator interface{ Dealloc() }

// Classes has the Class of each type that arc.New has made.
var Classes typemap.Map[*Class]

// ClassesByAddress returns the classes, for a reader of a heap dump.
func ClassesByAddress() map[uint64]*Class {
	classes := make(map[uint64]*Class)
	for class := range Classes.Values() {
		classes[uint64(uintptr(unsafe.Pointer(class)))] = class
	}
	return classes
}

// A Slot is a field that owns one count of the object whose Count it points to.
type Slot struct{ Target atomic.Pointer[Count] }

// A CountOffset says where in an object its Count lies, if it has one.
type CountOffset uintptr // the offset plus one

var countOffsets typemap.Map[CountOffset]

// CountOffsetOf returns the offset for type t, which is zero unless t embeds
// arc.Object by value.
func CountOffsetOf(t reflect.Type) CountOffset {
	if known, ok := countOffsets.Load(t); ok {
		return known
	}
	offset, counted := promoted(t, func(f reflect.StructField) bool { return f.Type == reflect.TypeFor[Count]() })
	if !counted {
		return countOffsets.Add(t, 0)
	}
	return countOffsets.Add(t, CountOffset(offset+1))
}

// In returns the Count of object. The offset must not be zero.
func (o CountOffset) In(object unsafe.Pointer) *Count { return (*Count)(unsafe.Add(object, o-1)) }

// Hides reports whether object, which is not nil, is counted and dead.
func (o CountOffset) Hides(object unsafe.Pointer) bool { return o != 0 && o.In(object).Dead() }

// farewellBit marks the IDs whose values are a func() to call after Dealloc.
const farewellBit = 1 << 63

// NewFarewellID returns an ID for AddFarewell.
func NewFarewellID() ID { return NewID() | farewellBit }

// AddFarewell has farewell called after the Dealloc of the object with header h.
func AddFarewell(h *Header, id ID, farewell func()) { Set(h, id, NewNode(farewell)) }

// Empty reports whether h has no nodes.
func Empty(h *Header) bool { return h.first.Load() == nil }

// Farewells yields the functions that AddFarewell put in h.
func Farewells(h *Header) iter.Seq[func()] {
	return func(yield func(func()) bool) {
		for n := h.first.Load(); n != nil && n.owner == h; n = n.next.Load() {
			if n.id&farewellBit != 0 && !yield(ValueOf[func()](n)) {
				return
			}
		}
	}
}
