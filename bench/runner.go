package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/nibs/nibs/bench/internal/results"
)

type runOptions struct {
	count, steadyCount int
	budget             time.Duration
	cpuProfile         string
}

func (o runOptions) repeats(r row) int {
	switch {
	case o.cpuProfile != "":
		return 1
	case r.steady:
		return o.steadyCount
	}
	return o.count
}

// runTrials lets a trial's contenders take turns, so that a change in the
// machine's load falls on them all.
func runTrials(r *runner, trials []trial, options runOptions) ([]outcome, error) {
	for _, t := range trials {
		r.total += options.repeats(t.row) * len(t.contenders)
	}
	var outcomes []outcome
	for _, t := range trials {
		samples := map[string][]figures{}
		for round := range options.repeats(t.row) {
			for _, c := range t.contenders {
				rec := results.Record{Name: t.name, Labels: []results.Label{{Key: "size", Value: fmt.Sprint(t.size)}, {Key: "impl", Value: c.name}}, Round: round + 1}
				j := job{Row: t.name, Contender: c.name, Size: t.size, Budget: options.budget, CPUProfile: options.cpuProfile}
				sample, err := r.measure(j, rec, t.unit)
				if err != nil {
					return outcomes, err
				}
				samples[c.name] = append(samples[c.name], sample)
			}
		}
		outcomes = append(outcomes, outcome{t, samples})
	}
	return outcomes, nil
}

// A runner does jobs one after another, shows its progress and records the figures.
type runner struct {
	ctx         context.Context
	progress    io.Writer
	recorder    *results.Recorder
	done, total int
}

var errInterrupted = errors.New("interrupted: the results so far are kept")

// measure does j and records it as rec. The progress line ends with the figure in the unit shown.
func (r *runner) measure(j job, rec results.Record, shown unit) (figures, error) {
	r.done++
	fmt.Fprintf(r.progress, "[%d/%d] %s ", r.done, r.total, rec)
	var err error
	if rec.Figures, err = j.spawn(r.ctx, r.progress); err != nil {
		fmt.Fprintln(r.progress)
		if r.ctx.Err() != nil {
			return nil, errInterrupted
		}
		return nil, fmt.Errorf("%s: %w", rec, err)
	}
	fmt.Fprintln(r.progress, shown.Describe(rec.Figures[shown]))
	return rec.Figures, r.recorder.Write(rec)
}

// A job is one measurement. It goes to a new copy of this program in
// jobVariable, and its figures come back on standard output, both as JSON.
type job struct {
	Row, Contender string
	Size           int
	Budget         time.Duration
	CPUProfile     string
	Study          *setting // in place of Row, Size and Budget
}

const jobVariable = "NIBS_BENCH_JOB"

func (j job) spawn(ctx context.Context, stderr io.Writer) (figures, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	request, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), jobVariable+"="+string(request))
	child.Stderr = stderr
	reply, err := child.Output()
	if err != nil {
		return nil, err
	}
	var sample figures
	err = json.Unmarshal(reply, &sample)
	return sample, err
}

// serveJob does this process's job and exits, or returns if it was given none.
func serveJob() {
	request, ok := os.LookupEnv(jobVariable)
	if !ok {
		return
	}
	log.SetFlags(0)
	signal.Ignore(os.Interrupt) // the parent ends us, and so knows that it was no failure
	var j job
	exitOn(json.Unmarshal([]byte(request), &j))
	exitOn(json.NewEncoder(os.Stdout).Encode(j.run()))
	os.Exit(0)
}

func (j job) run() figures {
	if j.Study != nil {
		return j.Study.measure(j.Contender)
	}
	m := &meter{more: during(j.Budget)}
	if j.CPUProfile != "" {
		file, err := os.Create(j.CPUProfile)
		exitOn(err)
		defer func() {
			pprof.StopCPUProfile()
			exitOn(file.Close())
		}()
		// Starting late keeps the filling of a large table out of the profile.
		m.beforeTiming = sync.OnceFunc(func() { exitOn(pprof.StartCPUProfile(file)) })
	}
	rows := allRows()
	r := rows[slices.IndexFunc(rows, func(r row) bool { return r.name == j.Row })]
	c := r.contenders[slices.IndexFunc(r.contenders, func(c contender) bool { return c.name == j.Contender })]
	c.run(m, j.Size)
	return m.figures()
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
