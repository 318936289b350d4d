package handle

import (
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// regionShift sizes a region at 256 KiB. The runtime reserves its heap in
// larger aligned blocks on every platform and never gives the addresses back,
// so one heap object vouches for its whole region, for good.
const regionShift = 18

// heapRegions remembers regions of the Go heap, each by its last address. A
// collision only costs another probe.
var heapRegions [1 << 13]atomic.Uintptr

// MustBeGoMemory panics, in the name of caller, unless p points to the Go heap
// or to a global variable. For anything else weak.Make is a fatal error.
func MustBeGoMemory(caller string, p unsafe.Pointer) {
	region := uintptr(p) | (1<<regionShift - 1)
	known := &heapRegions[region>>regionShift%uintptr(len(heapRegions))]
	if known.Load() != region && probeHeap(caller, p) {
		known.Store(region)
	}
}

// probeHeap tells the heap from globals. It asks runtime.AddCleanup, which
// refuses the same memory as weak.Make but with a panic that we can reword.
func probeHeap(caller string, p unsafe.Pointer) bool {
	defer func() {
		if recover() != nil {
			panic(fmt.Sprintf("%s: %p is foreign or read-only memory, which Go's collector does not manage; hold it strongly, or wrap it in a Go object", caller, p))
		}
	}()
	cleanup := runtime.AddCleanup((*byte)(p), func(struct{}) {}, struct{}{})
	cleanup.Stop()
	runtime.KeepAlive(p)
	return cleanup != runtime.Cleanup{}
}

// MustBeMortal panics, in the name of caller, if a weak pointer to a value of
// type t could not mean what its user intends.
func MustBeMortal(caller string, t reflect.Type) {
	if t.Size() == 0 {
		panic(fmt.Sprintf("%s: %v has size zero, so its values share one address and never die; give it a field", caller, t))
	}
	if t.Kind() == reflect.Interface {
		panic(fmt.Sprintf("%s: *%v points to an interface variable, not to the object in it; use pointerfunctions.WeakInterface or collector.WeakVar", caller, t))
	}
}
