package notification

import "math/rand/v2"

// A Name is a kind of notification, whose payloads are of type P. Make one with
// [NewName]. It works with any number of centers.
type Name[P any] struct{ id nameID }

type nameID struct {
	label string
	salt  uint64 // never zero; see routeKey
}

// NewName returns a name that differs from all others, whatever their labels.
func NewName[P any](label string) *Name[P] {
	return &Name[P]{nameID{label, rand.Uint64() | 1}}
}

// String returns the label.
func (n *Name[P]) String() string { return n.id.label }

// MarshalText returns the label, for logs.
func (n *Name[P]) MarshalText() ([]byte, error) { return []byte(n.id.label), nil }

func (n *Name[P]) identity() *nameID {
	if n == nil {
		return nil
	}
	return &n.id
}

// AnyName is a [*Name] of any payload type. Compare it with a name by ==.
type AnyName interface {
	String() string
	identity() *nameID
}

// A Note is one post, as one handler receives it.
type Note[P any] struct {
	Name    AnyName
	Sender  any
	Payload P
	// Token is that of the handler's own registration. It works even before the
	// registering call has returned.
	Token Token
}
