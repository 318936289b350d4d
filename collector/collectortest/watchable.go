package collectortest

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// tinySize is the block into which the runtime packs objects without pointers.
const tinySize = 16

func mustBeWatchable[T any](caller string, p *T) {
	t := reflect.TypeFor[T]()
	if p == nil {
		panic(fmt.Sprintf("%s: the *%v is nil; pass the object while you still have it", caller, t))
	}
	handle.MustBeMortal(caller, t)
	if t.Kind() == reflect.Pointer {
		panic(fmt.Sprintf("%s: a *%v points to a pointer variable, not to the object; drop the &", caller, t))
	}
	if t.Size() < tinySize && hold.PointerFree(t) {
		panic(fmt.Sprintf("%s: %v is under %d bytes and has no pointers, so it lives as long as the neighbours that the runtime packs it with; watch its owner, or make it larger", caller, t, tinySize))
	}
	handle.MustBeGoMemory(caller, unsafe.Pointer(p))
	cleanup := runtime.AddCleanup(p, func(struct{}) {}, struct{}{})
	cleanup.Stop()
	if cleanup == (runtime.Cleanup{}) {
		panic(fmt.Sprintf("%s: this %v is a global, or part of a global's initial value, and is never freed; make it in the test", caller, t))
	}
}
