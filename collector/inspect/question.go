package inspect

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
	"weak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/heap"
)

// ErrFreed is the answer to a question about an object that is gone, or about
// the zero [collector.Weak].
var ErrFreed = heap.ErrFreed

// A Target is the object that a question was about.
type Target struct {
	Type    string
	Address uint64
	// Released marks a counted object (see package arc) that has had its last
	// release. Weak references to it read nil, but something holds its memory.
	Released bool
	// Tiny marks a value of under 16 bytes without pointers. The allocator packs
	// those into blocks, and a pointer to any one keeps the whole block.
	Tiny bool
}

// String returns the target's type and address.
func (t Target) String() string {
	if t == (Target{}) {
		return "no object"
	}
	if t.Released {
		return fmt.Sprintf("released %s at %#x", t.Type, t.Address)
	}
	return fmt.Sprintf("%s at %#x", t.Type, t.Address)
}

// A subject is a target in its graph.
type subject struct {
	Target
	graph  *heap.Graph
	object heap.Object
	size   uint64 // of the target, which may be only a part of the object
}

func ask[T, A any](ctx context.Context, w collector.Weak[T], answer func(subject) A) (A, error) {
	var result A
	// What only a dead entry or a pending finalizer holds is not alive.
	if err := collector.CollectExhaustivelyContext(ctx); err != nil {
		return result, err
	}
	// A Weak begins with the runtime's, which still sees a released object.
	memory := *(*weak.Pointer[T])(unsafe.Pointer(&w))
	var released bool
	locate := func() uintptr {
		p := memory.Value()
		released = w.Load() == nil
		defer runtime.KeepAlive(p)
		return uintptr(unsafe.Pointer(p))
	}
	err := heap.About(ctx, locate, func(g *heap.Graph, address uint64) error {
		t := reflect.TypeFor[T]()
		s := subject{Target: Target{Type: t.String(), Address: address, Released: released}, graph: g, size: uint64(t.Size())}
		var inHeap bool
		if s.object, inHeap = g.Find(address); !inHeap {
			return fmt.Errorf("inspect: %v is not in the heap: it is a global variable or part of one, and is never freed", s.Target)
		}
		s.Tiny = s.size < 16 && g.Tiny(s.object)
		result = answer(s)
		return nil
	})
	return result, err
}
