package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nibs/nibs/bench/internal/results"
)

// A sweep is the part of a study in which only one setting varies.
type sweep struct {
	setting    string
	values     []string
	contenders []string
	fixed      []results.Label // the other settings
	distinct   []results.Label // those of them that tell this sweep from the study's others
	rounds     map[point][]results.Figures
}

type point struct{ contender, value string }

// splitSweeps sweeps along the setting named x, or else the one with most values.
func splitSweeps(records []results.Record, x string) ([]*sweep, error) {
	var keys []string
	values := map[string][]string{}
	for _, rec := range records {
		for _, l := range rec.Labels {
			keys, values[l.Key] = appendNew(keys, l.Key), appendNew(values[l.Key], l.Value)
		}
	}
	settings := keys[:len(keys)-1]
	x = cmp.Or(x, slices.MaxFunc(settings, func(a, b string) int { return len(values[a]) - len(values[b]) }))
	along := slices.Index(settings, x)
	if along < 0 {
		return nil, fmt.Errorf("invalid value %q for flag -x: want one of %s", x, settings)
	}

	var sweeps []*sweep
	for _, rec := range records {
		fixed := slices.Concat(rec.Labels[:along], rec.Labels[along+1:len(settings)])
		i := slices.IndexFunc(sweeps, func(s *sweep) bool { return slices.Equal(s.fixed, fixed) })
		if i < 0 {
			distinct := slices.DeleteFunc(slices.Clone(fixed), func(l results.Label) bool { return len(values[l.Key]) == 1 })
			i, sweeps = len(sweeps), append(sweeps, &sweep{x, values[x], values["impl"], fixed, distinct, map[point][]results.Figures{}})
		}
		p := point{rec.Labels[len(settings)].Value, rec.Labels[along].Value}
		sweeps[i].rounds[p] = append(sweeps[i].rounds[p], rec.Figures)
	}
	return sweeps, nil
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// overview has a panel for each metric, with the setting along the x axis.
func (s *sweep) overview(metrics []results.Metric) sheet {
	sheet := s.newSheet("", "Weak-key tables by "+s.setting)
	x := newXAxis(cmp.Or(settingTitles[s.setting], s.setting), s.values)
	for _, m := range metrics {
		sheet.add(m.Title, m.Unit, x, func(contender string, i int) (results.Spread, bool) {
			return results.SpreadOf(s.rounds[point{contender, s.values[i]}], m.Unit)
		})
	}
	return sheet
}

// latencies has a panel for each value of the setting, with the percentiles along the x axis.
func (s *sweep) latencies() sheet {
	sheet := s.newSheet("-latency", "Latency of a call, with one reading of the clock")
	sheet.sharedY, sheet.panelHeight = true, 330 // the axis spans many powers of ten
	var names []string
	for _, p := range results.Percentiles {
		names = append(names, p.Name)
	}
	x := newXAxis("percentile", names)
	for _, value := range s.values {
		sheet.add(s.setting+"="+value, results.P50, x, func(contender string, i int) (results.Spread, bool) {
			return results.SpreadOf(s.rounds[point{contender, value}], results.Percentiles[i].Unit)
		})
	}
	return sheet
}

func (s *sweep) newSheet(suffix, title string) sheet {
	notes := []string{results.JoinLabels(s.fixed, "   "), "Marks are medians, set a little apart; bars span the rounds."}
	return sheet{suffix: suffix, title: title, notes: notes, contenders: s.contenders, panelHeight: 210}
}

var settingTitles = map[string]string{
	"size":       "lasting keys",
	"deaths":     "deaths per operation",
	"lifetime":   "key lifetime in operations",
	"reads":      "read share",
	"gogc":       "GOGC",
	"gomemlimit": "GOMEMLIMIT",
}
