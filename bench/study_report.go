package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/nibs/nibs/bench/internal/results"
)

// writeTables prints a Markdown table for each setting, aligned to be read as it is.
func (s *study) writeTables(w io.Writer) {
	fmt.Fprintf(w, "%s. Figures are medians.\n", platform())
	for i := range s.settings {
		s.writeTable(w, i)
	}
}

func (s *study) writeTable(w io.Writer, setting int) {
	var all []figures
	for _, name := range s.contenders {
		all = append(all, s.samples[sampleKey{setting, name}]...)
	}
	if all == nil {
		return
	}
	fmt.Fprintf(w, "\n%s\n\n", results.JoinLabels(s.settings[setting].labels, " "))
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
	for _, metric := range results.Metrics {
		if _, measured := results.SpreadOf(all, metric.Unit); !measured {
			continue
		}
		line(metric.Title, func(name string) string {
			if spread, ok := results.SpreadOf(s.samples[sampleKey{setting, name}], metric.Unit); ok {
				return metric.Unit.Format(spread.Median)
			}
			return "-"
		})
	}
	table.Flush()

	if cycles, _ := results.SpreadOf(all, results.GCCycles); cycles.Least == 0 && s.settings[setting].collects() {
		fmt.Fprintln(w, "\nSome rounds ended before a GC cycle did, so they leave its cost out. Raise -wait.")
	}
	if linger, _ := results.SpreadOf(all, results.MaxLinger); linger.Most == lingerLimit {
		fmt.Fprintf(w, "\nSome dead entries count as %d cycles, but may linger for ever.\n", lingerLimit)
	}
}
