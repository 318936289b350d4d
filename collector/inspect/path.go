package inspect

import (
	"context"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/heap"
	"github.com/nibs/nibs/internal/naming"
)

// A Path is a chain of pointers that keeps an object alive.
type Path struct {
	Target Target
	Root   Root
	// Hops runs from the object that Root points into, to the one that holds the
	// target.
	Hops []Hop
	// Advice says how to get more names. It is empty if the executable has symbols.
	Advice string
}

// A RootKind says what sort of thing a [Root] is.
type RootKind int

// The kinds of root.
const (
	UnknownRoot   = RootKind(heap.Unknown)   // not in the dump: a runtime cleanup, most often
	GlobalRoot    = RootKind(heap.Global)    // a package-level variable
	FrameRoot     = RootKind(heap.Frame)     // a variable or argument of a running function
	GoroutineRoot = RootKind(heap.Goroutine) // the function of a goroutine that has yet to start
	DeferRoot     = RootKind(heap.Defer)     // a deferred call
	PanicRoot     = RootKind(heap.Panic)     // the value of a panic under way
	FinalizerRoot = RootKind(heap.Finalizer) // an object with a runtime finalizer, or that finalizer
)

// A Root is the pointer from outside the heap at which a path starts. Whatever is
// unknown or doesn't apply is zero.
type Root struct {
	Kind      RootKind
	Name      string // of the variable, with the field or element
	Type      string // of that field or element
	Address   uint64 // of the pointer
	Goroutine uint64
	Function  string // that has the frame, or is the finalizer
	File      string // and Line: where Function now is
	Line      int
	// Guessed marks a slot of a frame that points at the first hop but may be
	// dead. No certain root leads to that hop.
	Guessed bool
}

// A Hop is an allocation on a path, and the pointer by which the path leaves it.
// Names that are unknown are empty.
type Hop struct {
	Address, Size uint64
	Offset        uint64 // of the pointer; in the last hop, of the target
	Type          string
	Field         string // such as ".peers[2]", "value" or "captures conn"
	Note          string // such as that the pointer is in a slice's spare capacity
	File          string // and Line: where a closure's function is
	Line          int

	plumbing bool // inside a map, channel or table that a later hop names
}

// PathTo returns a shortest path from a root to the object of w. It prefers
// globals and stacks to finalizers, and those to guessed and unknown roots.
func PathTo[T any](w collector.Weak[T]) (Path, error) {
	return PathToContext(context.Background(), w)
}

// PathToContext is [PathTo] that gives up once ctx is done.
func PathToContext[T any](ctx context.Context, w collector.Weak[T]) (Path, error) {
	return ask(ctx, w, func(s subject) Path {
		naming.Prepare()
		return s.describe(s.graph.Path(s.object))
	})
}

func (s subject) describe(found heap.Path) Path {
	p := describePath(s.graph, found)
	p.Target = s.Target

	entry := found.Root.To
	if n := len(found.Hops); n > 1 {
		entry = found.Hops[n-2].To
	}
	last := &p.Hops[len(p.Hops)-1]
	last.Offset, last.Field = s.Address-last.Address, ""
	switch pointsAtTarget := entry-last.Offset < s.size; {
	case pointsAtTarget || found.Root.Kind == heap.Unknown && len(p.Hops) == 1:
		last.Type = s.Type
	case s.Tiny:
		last.Type, last.Note = s.Type, "held through a neighbour in the same 16-byte block"
	default:
		last.Type, last.Note = s.Type, "held through a pointer to another part of the same allocation"
	}
	return p
}
