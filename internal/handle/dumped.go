package handle

// A Memory returns the word at an address in a heap dump, or zero if it has none.
type Memory func(address uintptr) uintptr

// Target returns the address that the Handle with the bits h referred to, or
// zero. It presumes the runtime's layout in both builds, so try it on a known
// target first.
func (m Memory) Target(h uintptr) uintptr {
	for range indirections {
		h = m(h)
	}
	return h
}
