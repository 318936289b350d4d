package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nibs/nibs/bench/internal/results"
)

// An outcome is a trial's measurements, by contender name.
type outcome struct {
	trial
	samples map[string][]figures
}

func (o outcome) median(c contender, u unit) float64 {
	s, _ := results.SpreadOf(o.samples[c.name], u)
	return s.Median
}

// best returns the figures with the least median among the contenders that play one of roles, if any ran.
func (o outcome) best(u unit, roles ...role) (best results.Spread, ok bool) {
	for _, c := range o.contenders {
		s, measured := results.SpreadOf(o.samples[c.name], u)
		if measured && slices.Contains(roles, c.role) && (!ok || s.Median < best.Median) {
			best, ok = s, true
		}
	}
	return best, ok
}

// A target judges an outcome, unless the contenders that it needs did not run.
type target func(outcome) (v verdict, ok bool)

type verdict struct {
	got, want string
	met       bool    // by the medians alone
	noisy     bool    // some of the rounds say otherwise
	margin    float64 // 1 is just on target, and less is worse
}

// timesUsual wants the best usual peer's figure to be at least factor times ours.
func timesUsual(factor float64) target { return times(factor, "usual", usual) }

// timesExpert is [timesUsual] for the expert peers.
func timesExpert(factor float64) target { return times(factor, "expert", expert) }

// timesBest is [timesUsual] for all peers.
func timesBest(factor float64) target { return times(factor, "best", usual, expert) }

var noWorse = timesBest(1)

// timesPeer is [timesUsual] for the one peer of that name.
func timesPeer(factor float64, name string) target {
	return func(o outcome) (verdict, bool) {
		o.contenders = slices.DeleteFunc(slices.Clone(o.contenders), func(c contender) bool {
			return c.role != ours && c.name != name
		})
		return times(factor, name, usual, expert)(o)
	}
}

func times(factor float64, label string, peers ...role) target {
	return func(o outcome) (verdict, bool) {
		own, ownRan := o.best(o.unit, ours)
		peer, peerRan := o.best(o.unit, peers...)
		ratio := ratioOf(peer.Median, own.Median)
		return verdict{
			got:    formatRatio(ratio, factor),
			want:   fmt.Sprintf("%.3g× %s", factor, label),
			met:    peer.Median >= factor*own.Median,
			noisy:  (peer.Least >= factor*own.Most) != (peer.Most >= factor*own.Least),
			margin: ratio / factor,
		}, ownRan && peerRan
	}
}

// ratioOf copes with figures of nothing, and with weighings that came out below it.
func ratioOf(peer, own float64) float64 {
	switch {
	case peer == own:
		return 1
	case own > 0:
		return peer / own
	case peer > own:
		return math.Inf(1)
	}
	return 0
}

// formatRatio takes more digits where rounding would carry a ratio across its target.
func formatRatio(ratio, target float64) string {
	for digits := 2; ; digits++ {
		text := strconv.FormatFloat(ratio, 'f', digits, 64)
		if shown, _ := strconv.ParseFloat(text, 64); (shown < target) == (ratio < target) {
			return text + "×"
		}
	}
}

// under wants our own figure to be less than limit.
func under(limit float64, u unit) target {
	return bounded("under", limit, u, func(own float64) bool { return own < limit })
}

// atMost is [under] that allows limit itself.
func atMost(limit float64, u unit) target {
	return bounded("at most", limit, u, func(own float64) bool { return own <= limit })
}

func bounded(relation string, limit float64, u unit, met func(own float64) bool) target {
	return func(o outcome) (verdict, bool) {
		own, ran := o.best(u, ours)
		return verdict{
			got:    u.Describe(own.Median),
			want:   relation + " " + u.Describe(limit),
			met:    met(own.Median),
			noisy:  met(own.Least) != met(own.Most),
			margin: ratioOf(limit, own.Median),
		}, ran
	}
}

// noAllocation leaves room for the few objects that the runtime allocates meanwhile.
func noAllocation(o outcome) (verdict, bool) {
	v, ran := under(0.01, allocations)(o)
	v.got, v.want = strings.TrimSuffix(v.got, "/op"), "no allocation"
	return v, ran
}

// verdicts has one verdict for each target whose contenders ran.
func (o outcome) verdicts() (verdicts []verdict) {
	for _, judge := range o.targets {
		if v, ok := judge(o); ok {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// sortWorstFirst orders outcomes by their worst margin. Those with no verdict come last.
func sortWorstFirst(outcomes []outcome) {
	worst := func(o outcome) float64 {
		margin := math.Inf(1)
		for _, v := range o.verdicts() {
			margin = min(margin, v.margin)
		}
		return margin
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(worst(a), worst(b)) })
}
