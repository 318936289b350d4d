package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/nibs/nibs/bench/internal/results"
)

// writeTables prints a Markdown table for each setting, aligned to be read as it is.
func (s *study) writeTables(w io.Writer) {
	fmt.Fprintf(w, "%s. Figures are medians.\n", platform())
	for i, setting := range s.settings {
		if s.samples[sampleKey{i, s.contenders[0]}] == nil {
			return
		}
		fmt.Fprintf(w, "\n%s\n\n", results.JoinLabels(setting.labels, " "))
		table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
		line := func(title string, cell func(contender string) string) {
			cells := []string{title}
			for _, name := range s.contenders {
				cells = append(cells, cell(name))
			}
			fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| "))
		}
		line("", markdownText)
		line("---", func(string) string { return "--:" })
		var missedGC, neverFreed bool
		for _, metric := range results.Metrics {
			line(metric.Title, func(name string) string {
				rounds := s.samples[sampleKey{i, name}]
				missedGC = missedGC || slices.ContainsFunc(rounds, func(f figures) bool { return f[results.GCCycles] == 0 })
				neverFreed = neverFreed || slices.ContainsFunc(rounds, func(f figures) bool { return f[results.MaxLinger] == lingerLimit })
				if spread, ok := results.SpreadOf(rounds, metric.Unit); ok {
					return metric.Unit.Format(spread.Median)
				}
				return "-"
			})
		}
		table.Flush()
		if missedGC && setting.collects() {
			fmt.Fprintln(w, "\nSome rounds ended before a GC cycle did, so they leave its cost out. Raise -wait.")
		}
		if neverFreed {
			fmt.Fprintf(w, "\nSome dead entries count as %d cycles, but may linger for ever.\n", lingerLimit)
		}
	}
}
