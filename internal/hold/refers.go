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
//
// It is for hot paths, and asks about each function only until one closure of it
// has passed.
func Captures[F, T any](fn F, p *T) bool {
	code := reflect.ValueOf(fn).Pointer()
	if _, ok := innocent.Load(code); ok {
		return false
	}
	if spanOf(p, true).capturedBy(Pointer(fn)) {
		return true
	}
	innocent.Store(code, nil)
	return false
}

// innocent has the code addresses of the functions that Captures has cleared.
var innocent sync.Map

func mayPoint[V any]() bool { return kindMayPoint(reflect.TypeFor[V]().Kind()) }

func kindMayPoint(kind reflect.Kind) bool { return kind >= reflect.Array && kind != reflect.String }

// A span is the memory of an object that something might hold.
type span struct {
	start  unsafe.Pointer
	size   uintptr
	typ    reflect.Type
	follow bool
}

func spanOf[T any](p *T, follow bool) span {
	return span{unsafe.Pointer(p), unsafe.Sizeof(*p), reflect.TypeFor[T](), follow}
}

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
		return s.follow && v.CanInterface() && s.capturedBy(as[interfaceWords](v.Interface()).data)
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
	words := pointerWords(element)
	for i := 0; i < length && len(words) > 0 && i*len(words) < wordLimit; i++ {
		for _, word := range words {
			target := peek(unsafe.Add(first, uintptr(i)*element.Size()+word.offset))
			if s.overlaps(uintptr(target), 0) || word.isFunc && s.capturedBy(target) {
				return true
			}
		}
	}
	return false
}

// peek reads a pointer that another goroutine may be writing. That is harmless:
// either value was really there.
//
//go:norace
func peek(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) }

// A pointerWord is a place in a type that could lead to a user's object.
type pointerWord struct {
	offset uintptr
	isFunc bool
}

var wordsByType sync.Map // of reflect.Type to []pointerWord

func pointerWords(t reflect.Type) []pointerWord {
	words, ok := wordsByType.Load(t)
	if !ok {
		words, _ = wordsByType.LoadOrStore(t, appendPointerWords(nil, t, 0))
	}
	return words.([]pointerWord)
}

func appendPointerWords(words []pointerWord, t reflect.Type, at uintptr) []pointerWord {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice, reflect.Func:
		return append(words, pointerWord{at, t.Kind() == reflect.Func})
	case reflect.Interface:
		return append(words, pointerWord{offset: at + unsafe.Offsetof(interfaceWords{}.data)})
	case reflect.Struct:
		for field := range t.Fields() {
			words = appendPointerWords(words, field.Type, at+field.Offset)
		}
	case reflect.Array:
		for i := 0; i < min(t.Len(), wordLimit) && len(words) < wordLimit; i++ {
			words = appendPointerWords(words, t.Elem(), at+uintptr(i)*t.Elem().Size())
		}
	}
	return words
}

// capturedBy asks runtime.AddCleanup, which alone can see into a closure, at the
// cost of a weak pointer or two.
func (s span) capturedBy(closure unsafe.Pointer) (refused bool) {
	const tinyBlock = 16
	if closure == nil || s.size < tinyBlock && PointerFree(s.typ) {
		return false // the runtime would also refuse a closure over a chance neighbour
	}
	defer func() { refused = recover() != nil }()
	// The cleanup never runs, so its type need not fit.
	runtime.AddCleanup((*byte)(s.start), as[func(struct{})](closure), struct{}{}).Stop()
	runtime.KeepAlive(s.start)
	return false
}

// PointerFree reports whether values of type t have no pointers for the GC to see.
func PointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || PointerFree(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !PointerFree(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() < reflect.Array
}
