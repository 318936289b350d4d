package inspect

import (
	"context"
	"fmt"

	"github.com/nibs/nibs/collector"
)

// Retained is what would be freed if nothing referred to an object any more: its
// whole allocation, and all that can be reached only through that.
type Retained struct {
	Target  Target
	Objects int
	Bytes   uint64 // as rounded up by the allocator
}

// RetainedBy returns how much the object of w alone keeps alive.
func RetainedBy[T any](w collector.Weak[T]) (Retained, error) {
	return RetainedByContext(context.Background(), w)
}

// RetainedByContext is [RetainedBy] that gives up once ctx is done.
func RetainedByContext[T any](ctx context.Context, w collector.Weak[T]) (Retained, error) {
	return ask(ctx, w, func(s subject) Retained {
		objects, bytes := s.graph.Retained(s.object)
		return Retained{s.Target, objects, bytes}
	})
}

// String returns the figures as a sentence.
func (r Retained) String() string {
	return fmt.Sprintf("%v alone keeps %d bytes alive, in %s", r.Target, r.Bytes, counted(r.Objects, "object"))
}
