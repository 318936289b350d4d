package arc

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/nibs/nibs/collector"
)

// A Handle stands for an object in C code, which may not keep Go pointers. No
// number is issued twice, so an old handle never leads to another object.
//
// Pass it as a uintptr_t, and cast to and from void * on the C side: it is no
// address, and so must not be put in an unsafe.Pointer.
type Handle uintptr

// The ways in which [FromHandle] and [TakeHandle] fail, for [errors.Is]. A call
// that fails leaves a valid handle valid.
var (
	ErrZeroHandle       = errors.New("arc: the handle is zero")
	ErrStaleHandle      = errors.New("arc: the handle is stale")
	ErrHandleType       = errors.New("arc: the handle is of another type")
	ErrUnretainedHandle = errors.New("arc: the handle owns no count to take")
)

// A handle is valid while it is in bridges and its object can be retained. Of two
// rival takers, the one that deletes the entry wins.
var (
	bridges           sync.Map // from Handle to a *T if retained, otherwise a weakBridge[T]
	unretainedHandles sync.Map // from weakBridge[T] to Handle
	lastHandle        atomic.Uint64
)

type weakBridge[T any] struct{ weak.Pointer[T] }

func (weakBridge[T]) nilPointer() any { return (*T)(nil) }

// pointerTo constrains the P that is inferred from T.
type pointerTo[T any] interface {
	*T
	Counted
}

// RetainedHandle retains p and returns a new handle that owns that count until
// [TakeHandle]. Nil gives zero.
//
// A 32-bit program runs out of handles, and panics, after four billion.
func RetainedHandle[T any, P pointerTo[T]](p P) Handle {
	if p == nil {
		return 0
	}
	h := nextHandle()
	Retain(p)
	bridges.Store(h, (*T)(p))
	return h
}

// UnretainedHandle returns a handle that is valid until the last release of p, and
// does not keep it alive. It needs no disposal, and is the same at each call for p.
// Nil gives zero.
func UnretainedHandle[T any, P pointerTo[T]](p P) Handle {
	if p == nil {
		return 0
	}
	mustBeAlive("UnretainedHandle", p.referenceCount())
	defer runtime.KeepAlive(p)
	ref := weakBridge[T]{weak.Make((*T)(p))}
	if known, ok := unretainedHandles.Load(ref); ok {
		return known.(Handle)
	}
	h := nextHandle()
	bridges.Store(h, ref) // before a rival can learn of h
	if known, lost := unretainedHandles.LoadOrStore(ref, h); lost {
		bridges.Delete(h)
		return known.(Handle)
	}
	collector.OnFinalize((*T)(p), func(h Handle) {
		bridges.Delete(h)
		unretainedHandles.Delete(ref)
	}, h)
	return h
}

func nextHandle() Handle {
	n := lastHandle.Add(1)
	if n > math.MaxUint {
		panic("arc: every handle has been issued; keep handles for longer, or build for 64 bits")
	}
	return Handle(n)
}

// FromHandle returns the object of either kind of handle, retained: release it when
// done. The handle stays valid, as suits a callback that runs many times.
func FromHandle[T any, P pointerTo[T]](h Handle) (*T, error) {
	p, _, err := findBridged[T](h)
	if err != nil {
		return nil, err
	}
	if !TryRetain(P(p)) {
		return nil, staleHandle(h)
	}
	return p, nil
}

// TakeHandle ends a handle made by [RetainedHandle], and returns its object with
// the count that the handle owned: release it when done.
func TakeHandle[T any, P pointerTo[T]](h Handle) (*T, error) {
	p, owned, err := findBridged[T](h)
	if err != nil {
		return nil, err
	}
	if !owned && P(p).referenceCount().Dead() {
		return nil, staleHandle(h)
	}
	if !owned {
		return nil, fmt.Errorf("%w: %#x is unretained; use FromHandle", ErrUnretainedHandle, h)
	}
	if _, won := bridges.LoadAndDelete(h); !won || P(p).referenceCount().Dead() {
		return nil, staleHandle(h)
	}
	return p, nil
}

// UntakenHandles yields each handle made by [RetainedHandle] that has not been
// taken, in no set order, and lends its object. One that is left when C has
// finished is a leak, which [Debug.OnLeak] can't see because the handle keeps the
// object alive. Its [History] shows where the handle was made.
func UntakenHandles() iter.Seq2[Handle, Counted] {
	return func(yield func(Handle, Counted) bool) {
		for h, entry := range bridges.Range {
			if p, retained := entry.(Counted); retained && !yield(h.(Handle), p) {
				return
			}
		}
	}
}

func findBridged[T any](h Handle) (p *T, owned bool, err error) {
	if h == 0 {
		return nil, false, ErrZeroHandle
	}
	entry, ok := bridges.Load(h)
	if !ok {
		return nil, false, staleHandle(h)
	}
	switch reference := entry.(type) {
	case *T:
		return reference, true, nil
	case weakBridge[T]:
		if p = reference.Value(); p == nil {
			err = staleHandle(h)
		}
		return p, false, err
	case interface{ nilPointer() any }:
		entry = reference.nilPointer()
	}
	return nil, false, fmt.Errorf("%w: %#x is for a %T, not a %T", ErrHandleType, h, entry, p)
}

func staleHandle(h Handle) error {
	return fmt.Errorf("%w: %#x has been taken, has outlived its object or was never issued", ErrStaleHandle, h)
}
