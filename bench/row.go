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
	// A steady row is exact, or an average already, so one measurement is enough.
	steady bool
}

// A contender is one way to do a row's work.
type contender struct {
	name string
	role role
	run  func(m *meter, size int)
}

func (c contender) String() string { return c.name }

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
		r.contenders = slices.DeleteFunc(slices.Clone(r.contenders), func(c contender) bool {
			return !matches(s.contenders, c)
		})
		if s.size > 0 {
			r.sizes = []int{s.size}
		}
		for _, size := range r.sizes {
			if t := (trial{r, size}); len(r.contenders) > 0 && matches(s.rows, t) {
				trials = append(trials, t)
			}
		}
	}
	return trials
}

func matches(re *regexp.Regexp, name fmt.Stringer) bool {
	return re == nil || re.MatchString(name.String())
}
