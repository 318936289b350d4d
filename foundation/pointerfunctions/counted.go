package pointerfunctions

import "github.com/nibs/nibs/collector/arc"

// Counted holds one count of each element, a pointer to a counted object or an
// interface that embeds [arc.Counted], and compares by identity. A lookup only
// lends the element: pin it with Use, or take a count with [arc.TryRetain].
//
// Whoever made an element still has its first count to release. A loader, whose
// caller can't tell whether it ran, should autorelease what it returns.
func Counted[P arc.Pointer]() Functions[P] {
	return Strong[P]().WithOwnership(arc.Retain[P], arc.Release[P])
}
