package inspect

import (
	"fmt"
	"slices"
	"strings"
)

// String names the kind, as in "retain cycle".
func (k LeakKind) String() string {
	switch k {
	case PinnedEntry:
		return "pinned key"
	case PinnedOwner:
		return "pinned owner"
	case PinnedObserver:
		return "pinned observer"
	case RetainCycle:
		return "retain cycle"
	}
	return fmt.Sprintf("LeakKind(%d)", int(k))
}

// String returns each leak in turn, or "no leaks found".
func (r LeakReport) String() string {
	var parts []string
	for _, leak := range r.Leaks {
		parts = append(parts, leak.String())
	}
	return strings.Join(append(parts, r.notes()...), "\n\n")
}

func (r LeakReport) notes() (notes []string) {
	if len(r.Leaks) == 0 {
		notes = append(notes, "no leaks found")
	}
	if r.Partial {
		notes = append(notes, partialNote)
	}
	return notes
}

// String returns the leak with a line for each link. It leaves out the middle of
// a long cycle.
func (l Leak) String() string {
	lines := []string{l.headline(l.Origin)}
	for i, link := range l.shownLinks() {
		line := "  -> " + link.Object
		if i == 0 {
			line = link.Object
		}
		if link.Via != "" {
			line += ", through " + link.Via
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, "  -> back to the first", "To mend it, "+l.Mend+"."), "\n  ")
}

func (l Leak) headline(origin Origin) string {
	if origin.Kind == "" {
		return counted(l.Count, l.Kind.String())
	}
	return counted(l.Count, l.Kind.String()) + " in " + origin.String()
}

func (l Leak) shownLinks() []CycleLink {
	const atEachEnd = 6
	omitted := len(l.Cycle) - 2*atEachEnd
	if omitted < 2 {
		return l.Cycle
	}
	gap := CycleLink{Object: fmt.Sprintf("... %d more objects ...", omitted)}
	return slices.Concat(l.Cycle[:atEachEnd], []CycleLink{gap}, l.Cycle[atEachEnd+omitted:])
}
