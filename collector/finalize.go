package collector

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// A Finalizer is a pending call made by [OnFinalize]. Dropping it does not stop
// the call. The zero Finalizer has none.
type Finalizer struct {
	pending sweep.Finalizer
}

// OnFinalize arranges for fn(arg) to run as a background hook once the object at
// p is gone. By then weak references to it read nil and weak collections hide
// it. An object may have any number of finalizers. None is run at exit. Those
// of a counted object (see package arc) wait for the GC, not for its last release.
//
// Because fn never gets the object, cycles are finalized and nothing is
// resurrected. But if fn or arg refers to the object, it never dies: OnFinalize
// panics where it can see that, and for what [MakeWeak] refuses.
func OnFinalize[T, S any](p *T, fn func(S), arg S) Finalizer {
	const caller = "collector.OnFinalize"
	handle.MustBeMortal(caller, reflect.TypeFor[T]())
	switch {
	case p == nil:
		panic(caller + ": the object is nil; check for nil first")
	case fn == nil:
		panic(caller + ": the function is nil; give one")
	case hold.Refers(arg, p):
		panic(fmt.Sprintf("%s: the argument refers to the %T, which could then never die; pass a copy of what the function needs", caller, p))
	}
	target := handle.Make(caller, unsafe.Pointer(p))
	if hold.Captures(fn, p) {
		panic(fmt.Sprintf("%s: the function captures the %T, which could then never die; pass what it needs as the argument", caller, p))
	}
	pending := sweep.FinalizeWith(target, fn, arg)
	runtime.KeepAlive(p)
	return Finalizer{pending}
}

// Stop cancels the call and lets go of its function and argument. It reports
// whether it did, which it can't once the call has begun or been stopped.
func (f Finalizer) Stop() bool { return f.pending != nil && f.pending.Stop() }

// SetPanicHandler has handler called with the value of any panic in a background
// hook, on the hook's goroutine and with its stack intact. With a nil handler,
// the default, such a panic crashes the program.
func SetPanicHandler(handler func(value any)) { sweep.SetPanicHandler(handler) }
