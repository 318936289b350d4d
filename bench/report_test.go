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
		{timesUsual(15), verdict{"15.00×", "15× usual", true, true, 1}},
		{timesExpert(2), verdict{"1.90×", "2× expert", false, true, 0.95}},
		{timesExpert(3), verdict{"1.90×", "3× expert", false, false, 1.9 / 3}},
		{timesBest(2), verdict{"1.90×", "2× best", false, true, 0.95}},
		{timesBest(1 / 0.6), verdict{"1.90×", "1.67× best", true, true, 1.14}},
		{timesPeer(0.1, "usual"), verdict{"15.00×", "0.1× usual", true, false, 150}},
		{atMost(10, wallTime), verdict{"10.0 ns", "at most 10.0 ns", true, true, 1}},
		{atMost(9, wallTime), verdict{"10.0 ns", "at most 9.00 ns", false, true, 0.9}},
		{under(1000, wallTime), verdict{"10.0 ns", "under 1.00 µs", true, false, 100}},
		{under(10, wallTime), verdict{"10.0 ns", "under 10.0 ns", false, true, 1}},
	} {
		got, ok := test.target(o)
		assert.True(t, ok)
		assert.InDelta(t, test.want.margin, got.margin, 1e-9)
		got.margin = test.want.margin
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
| work | 10 | time/op | 5.00 ns | usual 500 ns, expert 8.00 ns | 100.00×; 1.60× | 15× usual; 2× expert | met; **miss** |
| work | 10 | time/op | 5.00 ns | expert 20.0 ns | 4.00× | 2× expert | met |
| work | 10 | time/op |  | expert 20.0 ns |  |  |  |
`)
}

func TestNarrowMissStaysAMiss(t *testing.T) {
	o := outcomeOf(map[role][]float64{ours: {990, 1000, 1010}, expert: {998, 998, 998}}, timesBest(1))
	ratio, _, word := verdictCells(o)
	assert.Equal(t, "0.998×", ratio)
	assert.Equal(t, "**miss**, within noise", word)
}

func TestSortWorstFirst(t *testing.T) {
	against := func(peer float64, targets ...target) outcome {
		return outcomeOf(map[role][]float64{ours: {10}, expert: {peer}}, targets...)
	}
	outcomes := []outcome{against(1), against(11, timesBest(1)), against(9, timesBest(1)), against(50, timesBest(1), timesBest(10))}
	sortWorstFirst(outcomes)
	var peers []float64
	for _, o := range outcomes {
		peers = append(peers, o.median(o.contenders[1], wallTime))
	}
	assert.Equal(t, []float64{50, 9, 11, 1}, peers)
}

func TestMarkdownText(t *testing.T) {
	assert.Equal(t, `a\|b \<i\> \*\[c\]\\`, markdownText("a|b\n<i> *[c]\\"))
}
