package heap

import "slices"

// A Set is a set of a graph's objects.
type Set []uint64

// Has reports whether o is in s.
func (s Set) Has(o Object) bool { return s[o/64]&(1<<(o%64)) != 0 }

func (s Set) add(o Object) { s[o/64] |= 1 << (o % 64) }

// A walk marks objects breadth first.
type walk struct {
	Set
	g *Graph
	// cut, if not nil, is asked about each edge to an unmarked object. The walk
	// follows the edge unless it returns true.
	cut         func(Edge) bool
	stopped     bool
	level, next []Object
}

func (g *Graph) newWalk(cut func(Edge) bool) *walk {
	return &walk{Set: make(Set, (g.Len()+63)/64), g: g, cut: cut}
}

func (w *walk) clone() *walk { return &walk{Set: slices.Clone(w.Set), g: w.g, cut: w.cut} }

func (w *walk) reach(o Object) {
	if !w.Has(o) {
		w.add(o)
		w.next = append(w.next, o)
	}
}

func (w *walk) from(roots []Root) {
	for i := range roots {
		w.reach(roots[i].Object)
	}
	w.spread()
}

func (w *walk) spread() {
	follow := func(e Edge) bool {
		if !w.Has(e.To) && (w.cut == nil || !w.cut(e)) {
			w.reach(e.To)
		}
		return !w.stopped
	}
	for len(w.next) > 0 && !w.stopped {
		w.level, w.next = w.next, w.level[:0]
		for i := 0; i < len(w.level) && !w.stopped; i++ {
			w.g.edges(w.level[i], follow)
		}
	}
}

// Mark returns the objects that [Graph.Roots] reach without the edges for which
// cut returns true. A nil cut cuts none.
func (g *Graph) Mark(cut func(Edge) bool) Set {
	w := g.newWalk(cut)
	for _, tier := range g.allTiers() {
		w.from(tier)
	}
	return w.Set
}

// without returns o and the objects that can be reached other than through it.
func (g *Graph) without(o Object) Set {
	w := g.newWalk(nil)
	w.add(o) // so that the walk never enters it
	for _, tier := range g.allTiers() {
		w.from(tier)
	}
	return w.Set
}

// Retained counts o and the objects that can be reached only through it.
func (g *Graph) Retained(o Object) (objects int, bytes uint64) {
	others := g.without(o)
	objects, bytes = 1, g.Footprint(o)
	for each := range g.Objects() {
		if !others.Has(each) {
			objects, bytes = objects+1, bytes+g.Footprint(each)
		}
	}
	return objects, bytes
}
