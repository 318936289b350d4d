package heap

import "slices"

// A walk marks objects breadth first.
type walk struct {
	g      *Graph
	marked []uint64
	// meet, if not nil, is shown each edge before it is followed, and returns
	// false to end the walk.
	meet        func(Edge) bool
	ended       bool
	level, next []Object
}

func (g *Graph) newWalk() *walk { return &walk{g: g, marked: make([]uint64, (g.Len()+63)/64)} }

func (w *walk) clone() *walk { return &walk{g: w.g, marked: slices.Clone(w.marked)} }

func (w *walk) has(o Object) bool { return w.marked[o/64]&(1<<(o%64)) != 0 }

// mark keeps the walk from entering o, unless that is in next.
func (w *walk) mark(o Object) { w.marked[o/64] |= 1 << (o % 64) }

func (w *walk) reach(o Object) {
	if !w.has(o) {
		w.mark(o)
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
		w.ended = w.meet != nil && !w.meet(e)
		w.reach(e.To)
		return !w.ended
	}
	for len(w.next) > 0 && !w.ended {
		w.level, w.next = w.next, w.level[:0]
		for i := 0; i < len(w.level) && !w.ended; i++ {
			w.g.edges(w.level[i], follow)
		}
	}
}

// Retained counts o and the objects that can be reached only through it.
func (g *Graph) Retained(o Object) (objects int, bytes uint64) {
	others := g.newWalk()
	others.mark(o)
	for _, tier := range g.allTiers() {
		others.from(tier)
	}
	objects, bytes = 1, g.footprint(o)
	for each := range g.Objects() {
		if !others.has(each) {
			objects, bytes = objects+1, bytes+g.footprint(each)
		}
	}
	return objects, bytes
}
