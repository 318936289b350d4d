package inspect

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

// DOT returns the path as a Graphviz graph, shortened as [Path.String] is.
func (p Path) DOT() string { return drawPaths([]Path{p}) }

// drawPaths draws an object or pointer once, however many paths share it.
func drawPaths(paths []Path) string {
	var out strings.Builder
	out.WriteString("digraph {\n" +
		"\tnode [shape=box, fontname=\"Helvetica\", fontsize=11, margin=\"0.15,0.08\"]\n" +
		"\tedge [fontname=\"Helvetica\", fontsize=10]\n")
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

// dotLabel quotes lines so that Graphviz shows them as they are.
func dotLabel(lines ...string) string {
	printable := func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}
	return `"` + dotEscapes.Replace(strings.Map(printable, strings.Join(lines, "\n"))) + `"`
}
