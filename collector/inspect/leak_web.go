package inspect

import "slices"

// A web is a directed graph in which to look for cycles. Its nodes are numbered
// from zero, and each has the strands that leave it.
type web [][]strand

// A strand is a reference from one node of a web to another.
type strand struct {
	from, to    int
	at, pointer uint64 // the address and the value of the word that refers
	tie         *tie   // if not nil, from is its key and the word is in its value
}

// components numbers the nodes so that two are equal if each reaches the other.
// It is Tarjan's algorithm, without recursion since cycles may be very long.
func (w web) components() []int {
	type visit struct{ node, nextStrand, rank int }
	var (
		component = make([]int, len(w)) // zero until it is known
		lowest    = make([]int, len(w)) // zero until the node is entered
		open      []int
		trail     []visit
		entered   int
	)
	enter := func(node int) {
		entered++
		lowest[node], open, trail = entered, append(open, node), append(trail, visit{node: node, rank: entered})
	}
	for start := range w {
		if lowest[start] == 0 {
			enter(start)
		}
		for len(trail) > 0 {
			v := &trail[len(trail)-1]
			if v.nextStrand < len(w[v.node]) {
				to := w[v.node][v.nextStrand].to
				if lowest[to] == 0 {
					enter(to) // and come back to this strand
					continue
				}
				if component[to] == 0 {
					lowest[v.node] = min(lowest[v.node], lowest[to])
				}
				v.nextStrand++
				continue
			}
			for lowest[v.node] == v.rank && component[v.node] == 0 {
				component[open[len(open)-1]], open = v.rank, open[:len(open)-1]
			}
			trail = trail[:len(trail)-1]
		}
	}
	return component
}

// cycleFrom returns a shortest cycle that begins with first, whose ends must be in
// one component.
func (w web) cycleFrom(first strand, component []int) []strand {
	arrival := map[int]*strand{first.to: &first}
	for queue := []int{first.to}; arrival[first.from] == nil; queue = queue[1:] {
		for i, s := range w[queue[0]] {
			if component[s.to] == component[s.from] && arrival[s.to] == nil {
				arrival[s.to], queue = &w[s.from][i], append(queue, s.to)
			}
		}
	}
	var cycle []strand
	for s := arrival[first.from]; s != &first; s = arrival[s.from] {
		cycle = append(cycle, *s)
	}
	cycle = append(cycle, first)
	slices.Reverse(cycle)
	return cycle
}
