package coding

import (
	"slices"

	"github.com/nibs/nibs/internal/local"
)

// A nesting lists the collections that one goroutine is in the middle of
// writing. Neither fmt nor encoding/json carries state through a method of ours,
// so neither can see a cycle that passes through one.
type nesting struct {
	open  []visit
	shown int // elements that the outermost String has written, nested ones too
}

// A visit has a form because an element's MarshalJSON may call String on the
// collection that holds it, and that is no cycle.
type visit struct {
	collection any
	asJSON     bool
}

// maxDepth is what encoding/json accepts. It stops a long cycle before the
// stack does.
const maxDepth = 10000

var nestings local.Storage[nesting]

// enter returns nil if v is already under way. Otherwise the caller must leave.
func enter(v visit) *nesting {
	n := nestings.Claim(local.Self())
	if len(n.open) == maxDepth || slices.Contains(n.open, v) {
		return nil
	}
	n.open = append(n.open, v)
	return n
}

func (n *nesting) leave() {
	if n.open = n.open[:len(n.open)-1]; len(n.open) == 0 {
		*n = nesting{}
		nestings.Release(local.Self())
	}
}
