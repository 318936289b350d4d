package arc

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/sweep"
)

// Debug has the switches that help to find counting mistakes. Each applies to the
// objects made while it is on, and costs the others nothing.
type Debug struct {
	// History records the stack of each retain and release, for [History], panics
	// and leaks. Of a long history, the start and the latest 256 calls are kept.
	History bool
	// Zombies zeroes the fields of a dead object, so that using it through a plain
	// pointer fails soon, and has panics say where it was made and where it died.
	Zombies bool
	// GuardPages ends each foreign buffer against a page that faults.
	GuardPages bool
	// OnLeak is called, as a finalizer is, for an object that became garbage
	// before its last release, as those in a retain cycle do. Its Dealloc never
	// runs. For objects that a handle keeps, see [UntakenHandles].
	OnLeak func(Leak)
}

var currentDebug atomic.Pointer[Debug]

// debugging returns nil if all switches are off.
func debugging() *Debug { return currentDebug.Load() }

// SetDebug sets the switches for the process, and returns the previous ones.
func SetDebug(debug Debug) (previous Debug) {
	next := &debug
	if reflect.ValueOf(debug).IsZero() {
		next = nil
	}
	if old := currentDebug.Swap(next); old != nil {
		previous = *old
	}
	return previous
}

// A Leak is an object that became garbage while it still had a count.
type Leak struct {
	Type    reflect.Type // of the struct
	Count   int
	History string // where it was made and, with [Debug.History], retained and released
}

// String describes the leak for a log.
func (l Leak) String() string {
	return fmt.Sprintf("a *%v became garbage with a count of %d\n\n%s", l.Type, l.Count, l.History)
}

// History describes what has been recorded of p, which may be dead. It is empty
// if p was made with no switch on.
func History[P Pointer](p P) string {
	if !isNil(p) {
		if t := traceOf(p.referenceCount()); t != nil {
			return t.String()
		}
	}
	return ""
}

// A trace is the record of one object. It doesn't refer to it, so that it can
// report its leak.
type trace struct {
	everyCall bool

	mu      sync.Mutex
	count   int
	events  []event
	dropped int
}

type event struct {
	call  string
	count int64
	stack []uintptr
}

const keptEvents = 256

var traceID, traceFarewellID = header.NewID(), header.NewFarewellID()

func traceOf(c *header.Count) *trace {
	if node := header.Find(c.Header(), traceID); node != nil {
		return header.ValueOf[*trace](node)
	}
	return nil
}

func startTrace(c *header.Count, debug *Debug) {
	if !debug.History && !debug.Zombies && debug.OnLeak == nil {
		return
	}
	t, class := &trace{everyCall: debug.History}, c.Class
	t.record("New", 1)
	c.Word.Add(tracedZero)
	header.Set(c.Header(), traceID, header.NewNode(t))

	var watch sweep.Finalizer
	if onLeak := debug.OnLeak; onLeak != nil {
		watch = sweep.Finalize(handle.Make("arc", unsafe.Pointer(c)), func() {
			history := t.String()
			onLeak(Leak{class.Type, t.count, history})
		})
	}
	// Being the header's first farewell, this one runs last.
	header.AddFarewell(c.Header(), traceFarewellID, func() {
		if watch != nil {
			watch.Stop()
		}
		if debug.Zombies {
			wipe(reflect.NewAt(class.Type, objectOf(c)).Elem())
		}
	})
}

// wipe zeroes an addressable struct, all but its Object.
func wipe(v reflect.Value) {
	for field, value := range v.Fields() {
		value = reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Elem() // settable even if unexported
		switch {
		case header.CountOffsetOf(field.Type) == 0:
			value.SetZero()
		case field.Type != reflect.TypeFor[Object]():
			wipe(value)
		}
	}
}

func (t *trace) record(call string, count int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch call {
	case "Release":
		t.count--
	case "New", "Retain", "TryRetain":
		t.count++
	}
	if !t.everyCall && call != "New" && count > 0 {
		return
	}
	if len(t.events) > keptEvents {
		t.events = append(t.events[:1], t.events[2:]...)
		t.dropped++
	}
	stack := make([]uintptr, 32)
	t.events = append(t.events, event{call, count, stack[:runtime.Callers(3, stack)]})
}

func (t *trace) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for i, e := range t.events {
		if i == 1 && t.dropped > 0 {
			fmt.Fprintf(&text, "(%d calls left out)\n", t.dropped)
		}
		fmt.Fprintf(&text, "%s, count %d:\n", e.call, e.count)
		writeStack(&text, e.stack)
	}
	return text.String()
}

// writeStack leaves out the frames of this package.
func writeStack(text *strings.Builder, stack []uintptr) {
	ours := reflect.TypeFor[Object]().PkgPath() + "."
	for frames, more := runtime.CallersFrames(stack), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, ours) {
			fmt.Fprintf(text, "\t%s\n\t\t%s:%d\n", frame.Function, frame.File, frame.Line)
		}
	}
}
