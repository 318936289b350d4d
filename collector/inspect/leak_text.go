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
	if len(parts) == 0 {
		parts = append(parts, "no leaks found")
	}
	if r.Partial {
		parts = append(parts, partialNote)
	}
	return strings.Join(parts, "\n\n")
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

// DOT returns the report as a Graphviz graph, with a ring in a box for each leak,
// shortened as [Leak.String] is.
func (r LeakReport) DOT() string {
	var out strings.Builder
	out.WriteString("digraph {\n" +
		"\tgraph [fontname=\"Helvetica\", fontsize=11]\n" +
		"\tnode [shape=box, fontname=\"Helvetica\", fontsize=11]\n" +
		"\tedge [fontname=\"Helvetica\", fontsize=10]\n")
	for n, leak := range r.Leaks {
		origin := leak.Origin
		origin.File = baseName(origin.File)
		fmt.Fprintf(&out, "\tsubgraph cluster_%d {\n\t\tlabel=%s\n", n, dotLabel(leak.headline(origin), "To mend it, "+leak.Mend+"."))
		links := leak.shownLinks()
		for i, link := range links {
			fmt.Fprintf(&out, "\t\tlink_%d_%d [label=%s]\n", n, i, dotLabel(link.Object))
			fmt.Fprintf(&out, "\t\tlink_%d_%d -> link_%[1]d_%[3]d [label=%s]\n", n, i, (i+1)%len(links), dotLabel(" "+link.Via))
		}
		out.WriteString("\t}\n")
	}
	return out.String() + "}\n"
}
