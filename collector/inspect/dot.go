package inspect

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

const dotOpening = `digraph {
	graph [fontname="Helvetica", fontsize=11]
	node [shape=box, fontname="Helvetica", fontsize=11, margin="0.15,0.08"]
	edge [fontname="Helvetica", fontsize=10]
`

// DOT returns the report as a Graphviz graph, with a ring in a box for each leak,
// shortened as [Leak.String] is.
func (r LeakReport) DOT() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\trankdir=LR\n", dotOpening)
	if notes := r.notes(); len(notes) > 0 {
		fmt.Fprintf(&out, "\tnotes [shape=plaintext, label=%s]\n", dotLabel(notes...))
	}
	for n, leak := range slices.Backward(r.Leaks) { // Graphviz stacks them upwards
		origin := leak.Origin
		origin.File = baseName(origin.File)
		fmt.Fprintf(&out, "\tsubgraph cluster_%d {\n\t\tlabel=%s\n", n, dotLabel(leak.headline(origin), "", "To mend it, "+leak.Mend+"."))
		links := leak.shownLinks()
		for i, link := range links {
			fmt.Fprintf(&out, "\t\tlink_%d_%d [label=%s]\n", n, i, dotLabel(link.Object))
			fmt.Fprintf(&out, "\t\tlink_%d_%d -> link_%[1]d_%[3]d [label=%s]\n", n, i, (i+1)%len(links), dotLabel(link.Via))
		}
		out.WriteString("\t}\n")
	}
	return out.String() + "}\n"
}

// DOT returns the paths as one Graphviz graph.
func (r Referrers) DOT() string { return drawPaths(r.Paths) }

// DOT returns the path as a Graphviz graph, shortened as [Path.String] is.
func (p Path) DOT() string { return drawPaths([]Path{p}) }

// drawPaths draws an object or pointer once, however many paths share it.
func drawPaths(paths []Path) string {
	var out strings.Builder
	out.WriteString(dotOpening)
	drawn := map[string]bool{}
	draw := func(id, attributes string) {
		if !drawn[id+attributes] {
			drawn[id+attributes] = true
			fmt.Fprintf(&out, "\t%s [%s]\n", id, attributes)
		}
	}
	for _, p := range paths {
		if len(p.Hops) == 0 {
			continue
		}
		root := p.Root
		root.File = baseName(root.File)
		from, exit := fmt.Sprintf("root_%x_%x", root.Address, p.Hops[0].Address), ""
		draw(from, `style="rounded,filled", fillcolor=lightblue, label=`+dotLabel(root.phrases()...))
		for _, s := range p.steps() {
			id := fmt.Sprintf("object_%x", s.Address)
			if s.hops > 1 {
				id += fmt.Sprint("_", s.hops)
			}
			if s.Address == p.Hops[len(p.Hops)-1].Address {
				draw(id, "style=filled, fillcolor=gold, label="+dotLabel(s.object()))
			} else {
				draw(id, "label="+dotLabel(s.object()))
			}
			if s.last && s.Note != "" {
				exit += "\n(" + s.Note + ")"
			}
			draw(from+" -> "+id, "label="+dotLabel(" "+strings.ReplaceAll(exit, "; ", ";\n ")))
			s.File = baseName(s.File)
			from, exit = id, strings.Join(append([]string{s.exit()}, s.remarks()...), "\n ")
		}
	}
	return out.String() + "}\n"
}

func baseName(file string) string {
	_, name := path.Split(file)
	return name
}

// Graphviz expands backslash sequences and HTML entities even in quotes.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

// dotLabel quotes lines so that Graphviz shows them as they are, but wrapped.
func dotLabel(lines ...string) string {
	printable := func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}
	return `"` + dotEscapes.Replace(wrap(strings.Map(printable, strings.Join(lines, "\n")))) + `"`
}

// wrap breaks long lines, at a space where it can. It cuts off a long text, such
// as the name of a large anonymous struct, since Graphviz refuses 16 KB.
func wrap(text string) string {
	const width, mostRunes = 64, 600
	runes := []rune(text)
	if len(runes) > mostRunes {
		runes = append(runes[:mostRunes], '…')
	}
	for start, space, i := 0, 0, 0; i < len(runes); i++ {
		switch {
		case runes[i] == '\n':
			start = i + 1
		case runes[i] == ' ':
			space = i
		case i-start >= width && space > start:
			runes[space], start = '\n', space+1
		case i-start >= width:
			runes, start = slices.Insert(runes, i, '\n'), i+1
		}
	}
	return string(runes)
}
