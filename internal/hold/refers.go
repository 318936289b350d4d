package hold

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Refers reports whether v plainly keeps the object at p alive: it is a pointer
// into or around that object, or has one in its own fields, elements or
// interfaces. It follows no pointer, so it can't race with other goroutines.
func Refers[V, T any](v V, p *T) bool {
	return mayPoint[V]() && spanOf(p, false).heldBy(reflect.ValueOf(v))
}

// Reaches is Refers that also looks one step further: into what v's pointers and
// slices point to, and into what its closures capture. The object must be memory
// that Go manages.
func Reaches[V, T any](v V, p *T) bool {
	return mayPoint[V]() && spanOf(p, true).heldBy(reflect.ValueOf(v))
}

// Captures reports whether the closure fn holds the object at p, which must be
// memory that Go manages.
func Captures[S, T any](fn func(S), p *T) bool {
	return spanOf(p, true).capturedBy(reflect.ValueOf(fn))
}

func mayPoint[V any]() bool { return kindMayPoint(reflect.TypeFor[V]().Kind()) }

func kindMayPoint(kind reflect.Kind) bool { return kind >= reflect.Array && kind != reflect.String }

// A span is the memory of an object that something might hold.
type span struct {
	start  unsafe.Pointer
	size   uintptr
	follow bool
}

func spanOf[T any](p *T, follow bool) span { return span{unsafe.Pointer(p), unsafe.Sizeof(*p), follow} }

func (s span) overlaps(at, size uintptr) bool {
	return at != 0 && at < uintptr(s.start)+s.size && uintptr(s.start) < at+max(size, 1)
}

func (s span) heldBy(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Interface:
		return s.heldBy(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if s.heldBy(v.Field(i)) {
				return true
			}
		}
	case reflect.Array:
		for i := 0; i < v.Len() && kindMayPoint(v.Type().Elem().Kind()); i++ {
			if s.heldBy(v.Index(i)) {
				return true
			}
		}
	case reflect.Pointer:
		return s.inElements(v, 1, 1)
	case reflect.Slice:
		return s.inElements(v, v.Len(), v.Cap())
	case reflect.UnsafePointer:
		return s.overlaps(v.Pointer(), 0)
	case reflect.Func:
		return s.follow && v.CanInterface() && !v.IsNil() && s.capturedBy(v)
	}
	return false
}

// wordLimit bounds a look behind a pointer, which must stay cheap.
const wordLimit = 256

// inElements looks at the array that the pointer or slice v refers to.
func (s span) inElements(v reflect.Value, length, capacity int) bool {
	first, element := v.UnsafePointer(), v.Type().Elem()
	if s.overlaps(uintptr(first), element.Size()*uintptr(capacity)) {
		return true
	}
	if !s.follow || first == nil {
		return false
	}
	offsets := pointerOffsets(element)
	for i := 0; i < length && len(offsets) > 0 && i*len(offsets) < wordLimit; i++ {
		for _, offset := range offsets {
			if s.overlaps(peek(unsafe.Add(first, uintptr(i)*element.Size()+offset)), 0) {
				return true
			}
		}
	}
	return false
}

// peek reads a word that another goroutine may be writing. That is harmless: it
// is only compared, and either value was really there.
//
//go:norace
func peek(p unsafe.Pointer) uintptr { return *(*uintptr)(p) }

var offsetsByType sync.Map // of reflect.Type to []uintptr

// pointerOffsets returns where a value of type t has pointers that could lead to
// a user's object.
func pointerOffsets(t reflect.Type) []uintptr {
	offsets, ok := offsetsByType.Load(t)
	if !ok {
		offsets, _ = offsetsByType.LoadOrStore(t, appendPointerOffsets(nil, t, 0))
	}
	return offsets.([]uintptr)
}

func appendPointerOffsets(offsets []uintptr, t reflect.Type, at uintptr) []uintptr {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice:
		return append(offsets, at)
	case reflect.Interface:
		return append(offsets, at+unsafe.Offsetof(interfaceWords{}.data))
	case reflect.Struct:
		for field := range t.Fields() {
			offsets = appendPointerOffsets(offsets, field.Type, at+field.Offset)
		}
	case reflect.Array:
		for i := 0; i < min(t.Len(), wordLimit) && len(offsets) < wordLimit; i++ {
			offsets = appendPointerOffsets(offsets, t.Elem(), at+uintptr(i)*t.Elem().Size())
		}
	}
	return offsets
}

// innocent has the code addresses of the functions that capturedBy has cleared.
var innocent sync.Map

// capturedBy asks runtime.AddCleanup, which alone can see into a closure. That
// costs as much as two weak pointers, so each function is asked about once.
func (s span) capturedBy(fn reflect.Value) (refused bool) {
	const tinyBlock = 16
	if s.size < tinyBlock {
		return false // the runtime would also refuse a closure over a chance neighbour
	}
	if _, ok := innocent.Load(fn.Pointer()); ok {
		return false
	}
	defer func() { refused = recover() != nil }()
	// The cleanup never runs, so its type need not fit.
	closure := as[interfaceWords](fn.Interface()).data
	runtime.AddCleanup((*byte)(s.start), as[func(struct{})](closure), struct{}{}).Stop()
	runtime.KeepAlive(s.start)
	innocent.Store(fn.Pointer(), nil)
	return false
}
