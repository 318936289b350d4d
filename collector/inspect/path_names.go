package inspect

import (
	"github.com/nibs/nibs/internal/heap"
	"github.com/nibs/nibs/internal/naming"
)

// describePath names all of a path but its target.
func describePath(g *heap.Graph, found heap.Path) Path {
	names := naming.Path(g, found)
	r, n := found.Root, names.Root
	p := Path{
		Root: Root{
			Kind: RootKind(r.Kind), Address: r.Address, Goroutine: r.Goroutine, Guessed: r.Guessed,
			Name: n.Variable, Type: n.Type, Function: n.Function, File: n.File, Line: n.Line,
		},
		Hops:   make([]Hop, len(found.Hops)),
		Advice: names.Advice,
	}
	for i, n := range names.Hops {
		h := found.Hops[i]
		p.Hops[i] = Hop{
			Address: h.Address, Size: h.Size, Offset: h.Offset,
			Type: n.Type, Field: n.Field, Note: n.Note, File: n.File, Line: n.Line, plumbing: n.Plumbing,
		}
	}
	return p
}
