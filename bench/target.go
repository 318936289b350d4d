package main

import (
	"fmt"
	"math"
	"slices"
)

// An outcome is a trial's measurements, by contender name.
type outcome struct {
	trial
	samples map[string][]figures
}

func (o outcome) median(c contender, u unit) float64 {
	var values []float64
	for _, sample := range o.samples[c.name] {
		values = append(values, sample[u])
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// best returns the least median among the contenders that play one of roles, if any ran.
func (o outcome) best(u unit, roles ...role) (figure float64, ok bool) {
	figure = math.Inf(1)
	for _, c := range o.contenders {
		if slices.Contains(roles, c.role) {
			figure, ok = min(figure, o.median(c, u)), true
		}
	}
	return figure, ok
}

// A target judges an outcome, unless the contenders that it needs did not run.
type target func(outcome) (v verdict, ok bool)

type verdict struct {
	got, want string
	met       bool
}

// timesUsual wants the best usual peer's figure to be at least factor times ours.
func timesUsual(factor float64) target { return times(factor, "usual", usual) }

// timesExpert is [timesUsual] for the expert peers.
func timesExpert(factor float64) target { return times(factor, "expert", expert) }

// timesBest is [timesUsual] for all peers.
func timesBest(factor float64) target { return times(factor, "best", usual, expert) }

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
		return verdict{
			got:  fmt.Sprintf("%.2f×", peer/own),
			want: fmt.Sprintf("%.3g× %s", factor, label),
			met:  peer >= factor*own,
		}, ownRan && peerRan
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
			got:  fmt.Sprint(formatFigure(own), " ", u),
			want: fmt.Sprint(relation, " ", limit, " ", u),
			met:  met(own),
		}, ran
	}
}

// noAllocation leaves room for the few objects that the runtime allocates meanwhile.
var noAllocation = under(0.01, allocations)
