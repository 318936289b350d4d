package main

import (
	"fmt"
	"regexp"
	"slices"
)

// A row is one kind of work, the contenders that do it and the targets that nibs must meet.
type row struct {
	name       string
	sizes      []int
	unit       unit
	contenders []contender
	targets    []target
	// A steady row is exact, or takes seconds, so -count doesn't repeat it.
	steady bool
	// From a million entries up, only these peers run. Nil stands for all.
	peersAtScale []string
	// Such a row can't run inside a test or a Go benchmark.
	needsMainGoroutine bool
}

// The usual sizes of a row.
var (
	small, medium, large, huge    = []int{1e3}, []int{1e5}, []int{1e6}, []int{1e7}
	smallAndMedium, smallAndLarge = []int{1e3, 1e5}, []int{1e3, 1e6}
	hundreds, thousands           = []int{700}, []int{7e3}
)

// newRow returns a row that is judged on wall time.
func newRow(name string, sizes []int, contenders []contender, targets ...target) row {
	return row{name: name, sizes: sizes, unit: wallTime, contenders: contenders, targets: targets}
}

// versus returns a row on which nibs should be no slower than one expert peer.
func versus(name string, sizes []int, peerName string, own, peer workload) row {
	return newRow(name, sizes, []contender{{"nibs", ours, own}, {peerName, expert, peer}}, noWorse)
}

func (r row) in(u unit) row                 { r.unit = u; return r }
func (r row) wanting(targets ...target) row { r.targets = targets; return r }
func (r row) at(size int) row               { r.sizes = []int{size}; return r }
func (r row) steadily() row                 { r.steady = true; return r }
func (r row) onMainGoroutine() row          { r.needsMainGoroutine = true; return r }

// atScaleOnly names the peers that can be the best at a million entries, where each takes seconds.
func (r row) atScaleOnly(peers ...string) row { r.peersAtScale = peers; return r }

func (r row) runs(c contender, size int) bool {
	return size < 1e6 || r.peersAtScale == nil || c.role == ours || slices.Contains(r.peersAtScale, c.name)
}

// A workload does a row's work at one size, under a meter.
type workload = func(m *meter, size int)

// A contender is one way to do a row's work.
type contender struct {
	name string
	role role
	run  workload
}

func (c contender) String() string { return c.name }

// An entrant is a contender that still lacks a workload.
type entrant[T any] struct {
	name string
	role role
	open func() T
}

// doing makes a contender of each entrant.
func doing[T any](work func(m *meter, open func() T, size int), entrants ...entrant[T]) []contender {
	return generate(len(entrants), func(i int) contender {
		e := entrants[i]
		return contender{e.name, e.role, func(m *meter, size int) { work(m, e.open, size) }}
	})
}

// A role groups contenders, so that a target can name those it compares with.
type role string

const (
	ours   role = "nibs"
	usual  role = "usual"  // what most programs write
	expert role = "expert" // the best that can be written by hand
)

// The rows of each group. A file of rows appends to these in its init function.
var defaultRows, widerRows []row

func allRows() []row { return slices.Concat(defaultRows, widerRows) }

// A trial is a row at one size, with only the chosen contenders.
type trial struct {
	row
	size int
}

func (t trial) String() string { return fmt.Sprintf("%s/size=%d", t.name, t.size) }

// A selection chooses trials. Its zero value chooses the default rows.
type selection struct {
	rows, contenders *regexp.Regexp
	wider            bool
	size             int
}

func (s selection) trials() []trial {
	rows := defaultRows
	if s.wider || s.rows != nil {
		rows = allRows()
	}
	var trials []trial
	for _, r := range rows {
		if s.size > 0 {
			r.sizes = []int{s.size}
		}
		for _, size := range r.sizes {
			t := trial{r, size}
			t.contenders = slices.DeleteFunc(slices.Clone(r.contenders), func(c contender) bool {
				return !r.runs(c, size) || !matches(s.contenders, c)
			})
			if len(t.contenders) > 0 && matches(s.rows, t) {
				trials = append(trials, t)
			}
		}
	}
	return trials
}

func matches(re *regexp.Regexp, name fmt.Stringer) bool {
	return re == nil || re.MatchString(name.String())
}
