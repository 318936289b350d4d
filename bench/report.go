package main

import (
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
)

// writeReport prints a Markdown table with one line for each row and size.
func writeReport(w io.Writer, outcomes []outcome) {
	if len(outcomes) == 0 {
		return
	}
	fmt.Fprintf(w, "%s. Figures are medians; a ratio is the peer's figure over that of nibs.\n\n", platform())
	line := func(cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	line("Row", "Size", "Unit", "nibs", "Peers", "Ratio", "Target", "Verdict")
	line("---", "--:", "---", "--:", "---", "--:", "---", "---")
	for _, o := range outcomes {
		var own string
		var peers []string
		for _, c := range o.contenders {
			if figure := o.unit.Format(o.median(c, o.unit)); c.role == ours {
				own = figure
			} else {
				peers = append(peers, markdownText(c.name)+" "+figure)
			}
		}
		ratios, targets, words := verdictCells(o)
		line(markdownText(o.name), fmt.Sprint(o.size), o.unit.Quantity(), own, strings.Join(peers, ", "), ratios, targets, words)
	}
}

// verdictCells lists the targets in the same order in each cell.
func verdictCells(o outcome) (ratios, targets, words string) {
	var got, want, said []string
	for _, v := range o.verdicts() {
		word := "**miss**"
		if v.met {
			word = "met"
		}
		if v.noisy {
			word += ", within noise"
		}
		got, want, said = append(got, v.got), append(want, markdownText(v.want)), append(said, word)
	}
	return strings.Join(got, "; "), strings.Join(want, "; "), strings.Join(said, "; ")
}

func platform() string {
	return fmt.Sprintf("%s, %s/%s, GOMAXPROCS=%d", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
}

var markup = regexp.MustCompile("[][\\\\|*_`<>&~$]")

// markdownText keeps a name from being read as markup, or from ending its cell or line.
func markdownText(name string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(name), " "), `\$0`)
}
