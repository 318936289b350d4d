package heap

import "slices"

// A RootKind says what sort of thing a [Root] is.
type RootKind int

const (
	Unknown   RootKind = iota // not in the dump: a cleanup, most often
	Global                    // a word of a package-level variable
	Frame                     // a variable or argument of a running function
	Goroutine                 // the closure of a goroutine that has yet to start
	Defer                     // a deferred call
	Panic                     // the value of a panic under way
	Finalizer                 // an object that has a runtime finalizer, or that finalizer
)

// A Root is a pointer from outside the heap.
type Root struct {
	Kind    RootKind
	Address uint64 // of the slot, for a Global or Frame
	Object  Object // what it points into
	To      uint64 // the offset in Object that it points at

	Goroutine uint64 // its ID, for all kinds that belong to one

	// Call is the function of a Frame. A Finalizer has only the Entry.
	Call
	// Offset is that of the slot from the bottom of the frame. Offset-Size is
	// relative to the canonical frame address, and not negative for arguments.
	Offset uint64
	// Guessed marks a slot that the dump doesn't list as live, but which points
	// at an object that nothing else explains.
	Guessed bool
}

// A Call is a function's activation on a stack.
type Call struct {
	Function  string
	Entry, PC uint64 // PC is a return address, unless the frame was preempted
	Size      uint64 // of the frame, from the stack pointer to the canonical frame address
}

// addRoot reports whether pointer leads to an object. The dump has all objects
// before any root.
func (g *Graph) addRoot(list *[]Root, root Root, pointer uint64) bool {
	o, ok := g.Find(pointer)
	if ok {
		root.Object, root.To = o, pointer-min(pointer, g.Address(o))
		*list = append(*list, root)
	}
	return ok
}

// Roots returns roots from which every object can be reached, the most telling
// first: globals and stacks, finalizers, guessed slots, and then one Unknown root
// for each topmost holder that remains.
func (g *Graph) Roots() []Root { return slices.Concat(g.allTiers()...) }

func (g *Graph) allTiers() [][]Root {
	if g.tiers == nil {
		guessed, unknown := g.inferRoots()
		g.tiers = [][]Root{g.roots, g.finalizers, guessed, unknown}
	}
	return g.tiers
}

// inferRoots explains the objects that survived the collection although no listed
// root leads to them. Only their topmost holders need a root, which is what keeps
// a dead slot that points into the middle of a chain from being blamed.
//
// Each candidate that no earlier one reaches becomes a seed. A seed can then be
// reached only from later ones, and is topmost if none of those does.
func (g *Graph) inferRoots() (guessed, unknown []Root) {
	explained := g.newWalk()
	explained.from(g.roots)
	explained.from(g.finalizers)
	reached := explained.clone()

	var seeds []Root
	try := func(candidate Root) {
		if !reached.has(candidate.Object) {
			seeds = append(seeds, candidate)
			reached.from(seeds[len(seeds)-1:])
		}
	}
	for _, guess := range g.guesses {
		try(guess)
	}
	for o := range g.Objects() {
		if !reached.has(o) {
			try(Root{Kind: Unknown, Object: o})
		}
	}
	for i, seed := range slices.Backward(seeds) {
		if explained.has(seed.Object) {
			continue
		}
		explained.from(seeds[i : i+1])
		if seed.Guessed {
			guessed = append(guessed, seed)
		} else {
			unknown = append(unknown, seed)
		}
	}
	return guessed, unknown
}
