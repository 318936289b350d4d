package heap

// TypeWord returns the address of the runtime's type for o, or for its elements,
// if the allocator keeps that in a header. Otherwise it returns zero.
func (g *Graph) TypeWord(o Object) uint64 {
	if contents, _, header := g.open(o); header != 0 {
		return g.word(contents, 0)
	}
	return 0
}
