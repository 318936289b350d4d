package naming

import (
	"reflect"
	"runtime"
	"strings"

	"github.com/nibs/nibs/internal/heap"
)

// A Root names where a path starts. Whatever is unknown is empty.
type Root struct {
	Variable string // a global or a frame's variable, and the field in it, such as "main.server.peers"
	Type     string // of that field
	// The function of a frame or finalizer, and the line that a frame has reached.
	// Calls that were inlined there are passed over.
	Function string
	File     string
	Line     int
}

// root returns the name of r, and the view from its pointer.
func (w *walk) root(g *heap.Graph, r heap.Root) (root Root, v view) {
	pointer := g.Address(r.Object) + r.To
	l := leaf{typ: unknown}
	switch r.Kind {
	case heap.Global:
		if s, ok := w.staticAt(r.Address); ok {
			root.Variable, l = s.part(w.program, r.Address)
		}
		// The words beside a global's pointer are read as they are now, and so
		// only if that pointer is the same.
		if now, _ := peek(r.Address); now == pointer {
			w.memory = peek
		}
	case heap.Frame:
		pc := max(r.PC-1, r.Entry) // in the call, not after it
		root = functionAt(pc)
		if local, ok := w.local(r.Entry, pc, int64(r.Offset-r.Size)); ok {
			l = w.descend(local.typ, local.offset)
			root.Variable = local.name + l.path
		}
	case heap.Finalizer:
		if r.Entry != 0 {
			root = functionAt(r.Entry)
		}
	}
	if w.memory == nil {
		w.memory = func(address uint64) (uint64, bool) {
			if address == r.Address {
				return pointer, true
			}
			return 0, false
		}
	}
	v = w.through(blind, l, r.Address)
	if _, known := w.memory(r.Address + wordSize); l.typ.kind == reflect.Slice && !known {
		// Without its bounds, a slice is taken to be all of its object, or nothing.
		if v.count, v.length = ^uint64(0), ^uint64(0); r.To != 0 {
			v = blind
		}
	}
	if l.typ.kind != reflect.UnsafePointer {
		root.Type = l.typ.shortName()
	}
	if root.Variable = short(root.Variable); strings.HasPrefix(root.Variable, ".") || strings.HasPrefix(root.Variable, "~") {
		root.Variable = "" // the compiler's own
	}
	return root, v
}

// functionAt returns the function that owns the frame at pc.
func functionAt(pc uint64) (root Root) {
	// Frames takes return addresses, and goes on from an inlined function to its
	// callers only if another address follows.
	for frames, more := runtime.CallersFrames([]uintptr{uintptr(pc) + 1, 0}), true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Function != "" {
			root = Root{Function: short(f.Function), File: f.File, Line: f.Line}
		}
	}
	return root
}
