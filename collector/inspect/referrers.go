package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/naming"
)

// Referrers are the pointers to an object's allocation, from roots and from
// other objects.
type Referrers struct {
	Target Target
	Count  int
	// Paths has a shortest path through each pointer: first those from roots, and
	// last those from objects that only the target keeps alive. It ends after 100
	// paths, or once they add up to a million hops.
	Paths []Path
}

const mostPaths, mostHops = 100, 1_000_000

// ReferrersOf returns what points at the object of w.
func ReferrersOf[T any](w collector.Weak[T]) (Referrers, error) {
	return ReferrersOfContext(context.Background(), w)
}

// ReferrersOfContext is [ReferrersOf] that gives up once ctx is done.
func ReferrersOfContext[T any](ctx context.Context, w collector.Weak[T]) (Referrers, error) {
	return ask(ctx, w, func(s subject) Referrers {
		naming.Prepare()
		count, paths := s.graph.Referrers(s.object)
		r, hops := Referrers{Target: s.Target, Count: count}, 0
		for path := range paths {
			r.Paths = append(r.Paths, s.describe(path))
			if hops += len(path.Hops); len(r.Paths) == mostPaths || hops >= mostHops {
				break
			}
		}
		return r
	})
}

// String returns each path in turn.
func (r Referrers) String() string {
	lines := []string{fmt.Sprintf("%v has %s", r.Target, counted(r.Count, "referrer"))}
	var footnote string
	for _, p := range r.Paths {
		lines, footnote = append(lines, p.chain()...), p.footnote()
	}
	if more := r.Count - len(r.Paths); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n  ") + footnote
}
