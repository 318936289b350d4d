package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcomeOf has one contender for each role, named after it.
func outcomeOf(times map[role][]float64, targets ...target) outcome {
	o := outcome{trial{row{name: "work", unit: wallTime, targets: targets}, 10}, map[string][]figures{}}
	for _, r := range []role{ours, usual, expert} {
		if times[r] != nil {
			o.contenders = append(o.contenders, contender{name: string(r), role: r})
		}
		for _, ns := range times[r] {
			o.samples[string(r)] = append(o.samples[string(r)], figures{wallTime: ns})
		}
	}
	return o
}

func TestTargets(t *testing.T) {
	// The medians are 10, 150 and 19.
	o := outcomeOf(map[role][]float64{ours: {900, 9, 10}, usual: {200, 100}, expert: {19}})
	for _, test := range []struct {
		target target
		want   verdict
	}{
		{timesUsual(15), verdict{"15.00×", "15× usual", true}},
		{timesExpert(2), verdict{"1.90×", "2× expert", false}},
		{timesBest(2), verdict{"1.90×", "2× best", false}},
		{timesBest(1 / 0.6), verdict{"1.90×", "1.67× best", true}},
		{timesPeer(8, "usual"), verdict{"15.00×", "8× usual", true}},
		{atMost(10, wallTime), verdict{"10.0 ns/op", "at most 10 ns/op", true}},
		{atMost(9, wallTime), verdict{"10.0 ns/op", "at most 9 ns/op", false}},
		{under(11, wallTime), verdict{"10.0 ns/op", "under 11 ns/op", true}},
		{under(10, wallTime), verdict{"10.0 ns/op", "under 10 ns/op", false}},
	} {
		got, ok := test.target(o)
		assert.True(t, ok)
		assert.Equal(t, test.want, got)
	}
}

func TestReportJudgesOnlyWhatRan(t *testing.T) {
	targets := []target{timesUsual(15), timesExpert(2)}
	var report strings.Builder
	writeReport(&report, []outcome{
		outcomeOf(map[role][]float64{ours: {5}, usual: {500}, expert: {8}}, targets...),
		outcomeOf(map[role][]float64{ours: {5}, expert: {20}}, targets...),
		outcomeOf(map[role][]float64{expert: {20}}, targets...),
	})
	assert.Contains(t, report.String(), `
| work | 10 | ns/op | 5.00 | usual 500, expert 8.00 | 100.00× | 15× usual | met |
|  |  |  |  |  | 1.60× | 2× expert | **miss** |
| work | 10 | ns/op | 5.00 | expert 20.0 | 4.00× | 2× expert | met |
| work | 10 | ns/op |  | expert 20.0 |  |  |  |
`)
}
