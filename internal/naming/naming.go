// Package naming puts names to a path through the heap.
//
// The dump has no types. So a path is named from its root down: the executable's
// DWARF gives the root's type, and each pointer's type gives that of the next
// object. Where an untyped pointer breaks the thread, it is picked up again at a
// closure, or at an object whose type the allocator keeps. What is not certain is
// left unnamed.
//
// A stripped executable still has its functions and lines, and so names frames
// and closures.
package naming

import (
	"iter"

	"github.com/nibs/nibs/internal/heap"
)

// Names describes a [heap.Path].
type Names struct {
	Root Root
	Hops iter.Seq2[int, Hop] // one for each of the path's, to be ranged over once
	// Advice says how to get more names, and is empty if there are symbols.
	Advice string
}

const advice = `This binary is stripped. For the names of variables, types and fields, use "go test -o leak.test", or "go build" without -s and -w.`

// Prepare starts to read the executable, for a [Path] that must follow.
func Prepare() { go running() }

// Path names a path in g, which must be a dump of this process. The first call
// reads the executable. Like all work on a graph, calls must take turns.
func Path(g *heap.Graph, path heap.Path) Names {
	w := &walk{program: running(), table: blind}
	root, v := w.root(g, path.Root)
	names := Names{Root: root, Hops: w.hops(g, path.Hops, v)}
	if w.data == nil {
		names.Advice = advice
	}
	return names
}

// Closure names the word at offset in o, if that is a closure, and the type of
// the object that the word points to, if known. Calls take turns with [Path].
func Closure(g *heap.Graph, o heap.Object, offset uint64) (h Hop, pointee string, ok bool) {
	if !isFunction(g.Word(o, 0)) {
		return Hop{}, "", false // without reading the executable
	}
	w := &walk{program: running(), memory: g.WordAt, table: blind}
	h, next, ok := w.closureHop(g.Address(o), g.Address(o)+offset)
	if next.role == plain {
		pointee = next.typ.shortName()
	}
	return h, pointee, ok
}

func (w *walk) hops(g *heap.Graph, hops []heap.Hop, v view) iter.Seq2[int, Hop] {
	return func(yield func(int, Hop) bool) {
		w.memory = g.WordAt
		for i, h := range hops {
			var named Hop
			if i < len(hops)-1 {
				named, v = w.hop(v, w.wholeOf(g, h), h.Address, h.Address+h.Offset)
			} else if v.role == plain && v.start == h.Address {
				named.Type = v.typ.shortName()
			}
			if !yield(i, named) {
				return
			}
		}
	}
}

// wholeOf returns a view of all of an object, if the allocator keeps its type.
func (w *walk) wholeOf(g *heap.Graph, h heap.Hop) view {
	t := w.runtimeType(g.TypeWord(h.Object))
	if t.size == 0 {
		return blind
	}
	v := view{typ: t, start: h.Address, count: h.Size / t.size}
	if v.count > 1 {
		v.role, v.length, v.owner = elements, v.count, &goType{name: "[...]" + t.name}
	}
	return v
}
