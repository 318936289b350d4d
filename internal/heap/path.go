package heap

import (
	"iter"
	"slices"
)

// A Path leads from a root to an object. It stays valid after its graph is gone.
type Path struct {
	Root Root
	Hops []Hop // from the object that Root points into, to the one asked about
}

// A Hop is an object on a path, and the pointer by which the path leaves it. In
// the last hop, Offset and To are zero.
type Hop struct {
	Object        Object
	Address, Size uint64
	Offset        uint64 // of the pointer in this object
	To            uint64 // the offset in the next object that it points at
}

// Path returns a shortest path to o from the most telling sort of root that has
// one, in the order of [Graph.Roots].
func (g *Graph) Path(o Object) Path {
	path, _ := g.PathAvoiding(o, nil)
	return path
}

// PathAvoiding is [Graph.Path] without the edges for which cut returns true.
func (g *Graph) PathAvoiding(o Object, cut func(Edge) bool) (path Path, ok bool) {
	s := g.newSearch(o, cut)
	// Inferring roots takes a walk of its own, which few questions need.
	if path, ok = s.from(g.roots); ok {
		return path, true
	}
	for _, tier := range g.allTiers()[1:] {
		if path, ok = s.from(tier); ok {
			break
		}
	}
	return path, ok
}

// Referrers counts the pointers to o from roots and other objects, and yields a
// path that ends with each. Those from objects that only o keeps alive come last.
func (g *Graph) Referrers(o Object) (count int, paths iter.Seq[Path]) {
	roots, others := g.Roots(), g.without(o)
	direct := slices.DeleteFunc(slices.Clone(roots), func(r Root) bool { return r.Object != o })
	var outer, inner []Edge
	for from := range g.Objects() {
		g.edges(from, func(e Edge) bool {
			switch {
			case e.To != o || from == o:
			case others.Has(from):
				outer = append(outer, e)
			default:
				inner = append(inner, e)
			}
			return true
		})
	}
	return len(direct) + len(outer) + len(inner), func(yield func(Path) bool) {
		for _, root := range direct {
			if !yield(Path{root, []Hop{g.lastHop(o)}}) {
				return
			}
		}
		const none = -1
		s := g.newSearch(none, nil)
		for _, tier := range g.allTiers() {
			s.walk.from(tier)
		}
		for _, e := range slices.Concat(outer, inner) {
			path := s.pathTo(e.From, roots)
			path.Hops = append(path.Hops[:len(path.Hops)-1], g.HopOver(e), g.lastHop(o))
			if !yield(path) {
				return
			}
		}
	}
}

type search struct {
	walk    *walk
	target  Object
	cut     func(Edge) bool
	parents []Object // plus one, and zero for an object that a root points into
}

func (g *Graph) newSearch(target Object, cut func(Edge) bool) *search {
	s := &search{target: target, cut: cut, parents: make([]Object, g.Len())}
	s.walk = g.newWalk(func(e Edge) bool {
		if cut != nil && cut(e) {
			return true
		}
		s.parents[e.To], s.walk.stopped = e.From+1, e.To == target
		return false
	})
	return s
}

func (s *search) from(roots []Root) (path Path, ok bool) {
	s.walk.stopped = slices.ContainsFunc(roots, pointsInto(s.target))
	if s.walk.from(roots); !s.walk.stopped {
		return Path{}, false
	}
	return s.pathTo(s.target, roots), true
}

func pointsInto(o Object) func(Root) bool { return func(r Root) bool { return r.Object == o } }

func (s *search) pathTo(o Object, roots []Root) Path {
	hops := s.hopsTo(o)
	return Path{roots[slices.IndexFunc(roots, pointsInto(hops[0].Object))], hops}
}

func (s *search) hopsTo(last Object) []Hop {
	length := 0
	for o := last; o >= 0; o = s.parents[o] - 1 {
		length++
	}
	g, hops := s.walk.g, make([]Hop, length)
	hops[length-1] = g.lastHop(last)
	for i := length - 1; i > 0; i-- {
		to := hops[i].Object
		g.edges(s.parents[to]-1, func(e Edge) bool {
			taken := e.To == to && (s.cut == nil || !s.cut(e))
			if taken {
				hops[i-1] = g.HopOver(e)
			}
			return !taken
		})
	}
	return hops
}

// HopOver returns the hop that leaves an object by e.
func (g *Graph) HopOver(e Edge) Hop {
	return Hop{e.From, g.Address(e.From), g.Size(e.From), e.Offset, g.offsetIn(e.To, e.Pointer)}
}

func (g *Graph) lastHop(o Object) Hop { return Hop{Object: o, Address: g.Address(o), Size: g.Size(o)} }
