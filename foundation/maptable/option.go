package maptable

import (
	"fmt"

	"github.com/nibs/nibs/foundation/internal/table"
)

// An Option adjusts a new [Table].
type Option struct {
	capacity int
	onRemove any // a func(K, V, Cause)
}

// WithCapacity makes room for about n entries at once. The table still shrinks
// as entries go.
func WithCapacity(n int) Option {
	if n < 0 {
		panic(fmt.Sprintf("maptable.WithCapacity: %d is negative; give 0 or more", n))
	}
	return Option{capacity: n}
}

// WithRemovalHook has hook called once for each entry that is deleted,
// overwritten, cleared or collected, before its elements are relinquished. K
// and V must be those of the table. Several hooks run in the order given.
//
// For [Collected], whatever died is nil (in an [Ephemeron] table the value is
// zero too), and the hook runs in the background, as a finalizer does. Otherwise
// it runs within the call that removed the entry. A table that dies calls no
// hooks, so hook may refer to it.
func WithRemovalHook[K, V any](hook func(key K, value V, cause Cause)) Option {
	if hook == nil {
		panic("maptable.WithRemovalHook: hook is nil; give a function, or leave the option out")
	}
	return Option{onRemove: hook}
}

// A Cause says why an entry left its table.
type Cause uint8

const (
	Deleted   Cause = Cause(table.Deleted)   // by Delete or one of its kin
	Replaced  Cause = Cause(table.Replaced)  // by a store to its key
	Cleared   Cause = Cause(table.Cleared)   // by Clear
	Collected Cause = Cause(table.Collected) // its weak key or value died
)

// String returns the cause in lower case, such as "collected".
func (c Cause) String() string {
	switch c {
	case Deleted:
		return "deleted"
	case Replaced:
		return "replaced"
	case Cleared:
		return "cleared"
	case Collected:
		return "collected"
	}
	return fmt.Sprintf("Cause(%d)", uint8(c))
}

// MarshalText returns what [Cause.String] does, for logs.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
