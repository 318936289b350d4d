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
	s := g.newSearch()
	s.meet = func(e Edge) bool {
		s.note(e)
		return e.To != o
	}
	reaches := func(roots []Root) bool {
		s.ended = slices.ContainsFunc(roots, pointsInto(o))
		s.from(roots)
		return s.ended
	}
	// Inferring roots takes a walk of its own, which few questions need.
	roots := g.roots
	for tier := 1; !reaches(roots); tier++ {
		roots = g.allTiers()[tier]
	}
	return pathFrom(roots, s.hopsTo(o))
}

// Referrers counts the pointers to o from roots and other objects, and yields a
// path that ends with each. Those from objects that only o keeps alive come last,
// and only their paths pass through o.
func (g *Graph) Referrers(o Object) (count int, paths iter.Seq[Path]) {
	var (
		direct  []Root
		last    []step // of each other path
		reached bool
	)
	s := g.newSearch()
	s.mark(o)
	s.meet = func(e Edge) bool {
		if s.note(e); e.To == o && e.From != o {
			if last = append(last, g.stepOver(e)); !reached {
				s.arrivals[o], reached = last[0], true
			}
		}
		return true
	}
	for _, tier := range g.allTiers() {
		for _, root := range tier {
			if root.Object == o {
				direct, reached = append(direct, root), true
			}
		}
		s.from(tier)
	}
	s.next = append(s.next, o)
	s.spread()

	return len(direct) + len(last), func(yield func(Path) bool) {
		for _, root := range direct {
			if !yield(Path{root, []Hop{g.lastHop(o)}}) {
				return
			}
		}
		roots := g.Roots()
		for _, step := range last {
			hops := append(s.hopsTo(step.from()), g.lastHop(o))
			hops[len(hops)-2] = g.hopBefore(hops[len(hops)-1], step)
			if !yield(pathFrom(roots, hops)) {
				return
			}
		}
	}
}

// A search is a walk that notes how it came to each object.
type search struct {
	*walk
	arrivals []step // zero for an object that a root points into
}

// A step is an Edge in few bytes.
type step struct {
	fromPlusOne Object
	word        uint32 // the index of the pointer in that object
}

func (s step) from() Object { return s.fromPlusOne - 1 }

func (g *Graph) stepOver(e Edge) step { return step{e.From + 1, uint32(e.Offset / g.wordSize)} }

func (g *Graph) newSearch() search { return search{g.newWalk(), make([]step, g.Len())} }

func (s search) note(e Edge) {
	if !s.has(e.To) {
		s.arrivals[e.To] = s.g.stepOver(e)
	}
}

func (s search) hopsTo(last Object) []Hop {
	length := 0
	for o := last; o >= 0; o = s.arrivals[o].from() {
		length++
	}
	hops := make([]Hop, length, length+1) // Referrers adds one
	hops[length-1] = s.g.lastHop(last)
	for i := length - 1; i > 0; i-- {
		hops[i-1] = s.g.hopBefore(hops[i], s.arrivals[hops[i].Object])
	}
	return hops
}

func (g *Graph) hopBefore(next Hop, s step) Hop {
	h := g.lastHop(s.from())
	h.Offset = uint64(s.word) * g.wordSize
	pointer := g.Word(h.Object, h.Offset)
	h.To = pointer - min(pointer, next.Address)
	return h
}

func (g *Graph) lastHop(o Object) Hop {
	address, size := g.extent(o)
	return Hop{Object: o, Address: address, Size: size}
}

func pointsInto(o Object) func(Root) bool { return func(r Root) bool { return r.Object == o } }

// pathFrom gives hops the first of roots that leads to them.
func pathFrom(roots []Root, hops []Hop) Path {
	return Path{roots[slices.IndexFunc(roots, pointsInto(hops[0].Object))], hops}
}
