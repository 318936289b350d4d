package census

import "github.com/nibs/nibs/internal/handle"

// A Tie is the strong half of an entry that lasts as long as its weak key.
type Tie struct {
	Key     uintptr // the address of the key
	Counted bool    // the key dies at its last release, whatever points at it
	Value   uintptr // the address of the words that lead to the value
	Size    uintptr // of those words
}

// A Tier is a Collection that may have ties.
type Tier interface {
	// Ties yields the ties that the collection at an address had in a heap dump,
	// where nothing changes. Its receiver is nil.
	Ties(m handle.Memory, at uintptr, shape Shape, yield func(Tie))
}

// Ties yields the ties that the collection of r had in m. r must be older than m.
func (r *Record) Ties(m handle.Memory, yield func(Tie)) {
	if tier, ok := r.Site.at(nil).(Tier); ok {
		if at := r.AddressIn(m); at != 0 {
			tier.Ties(m, at, r.Site.Shape, yield)
		}
	}
}

// AddressIn returns the address that the collection of r had in m, or zero.
func (r *Record) AddressIn(m handle.Memory) uintptr { return m.Target(uintptr(r.Handle)) }
