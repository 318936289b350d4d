package inspect

import "github.com/nibs/nibs/internal/heap"

// describePath names all of a path but its target.
func describePath(g *heap.Graph, found heap.Path) Path {
	r := found.Root
	p := Path{
		Root: Root{Kind: RootKind(r.Kind), Address: r.Address, Goroutine: r.Goroutine, Function: r.Function, Guessed: r.Guessed},
		Hops: make([]Hop, len(found.Hops)),
	}
	for i, h := range found.Hops {
		p.Hops[i] = Hop{Address: h.Address, Size: h.Size, Offset: h.Offset}
	}
	return p
}
