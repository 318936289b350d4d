package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// writeReport prints a Markdown table with one line for each target.
func writeReport(w io.Writer, outcomes []outcome) {
	if len(outcomes) == 0 {
		return
	}
	fmt.Fprintf(w, "%s, %s/%s, GOMAXPROCS=%d. Figures are medians; a ratio is the peer's figure over that of nibs.\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	line := func(cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	line("Row", "Size", "Unit", "nibs", "Peers", "Ratio", "Target", "Verdict")
	line("---", "--:", "---", "--:", "---", "--:", "---", "---")
	for _, o := range outcomes {
		var own string
		var peers []string
		for _, c := range o.contenders {
			if figure := formatFigure(o.median(c, o.unit)); c.role == ours {
				own = figure
			} else {
				peers = append(peers, c.name+" "+figure)
			}
		}
		left := []string{o.name, fmt.Sprint(o.size), string(o.unit), own, strings.Join(peers, ", ")}
		for _, right := range verdictCells(o) {
			line(append(left, right...)...)
			clear(left)
		}
	}
}

// verdictCells returns the ratio, target and verdict cells of at least one line.
func verdictCells(o outcome) (lines [][]string) {
	for _, judge := range o.targets {
		if v, ok := judge(o); ok && v.met {
			lines = append(lines, []string{v.got, v.want, "met"})
		} else if ok {
			lines = append(lines, []string{v.got, v.want, "**miss**"})
		}
	}
	if lines == nil {
		return [][]string{{"", "", ""}}
	}
	return lines
}

func formatFigure(figure float64) string {
	switch {
	case figure >= 100:
		return fmt.Sprintf("%.0f", figure)
	case figure >= 10:
		return fmt.Sprintf("%.1f", figure)
	}
	return fmt.Sprintf("%.2f", figure)
}
