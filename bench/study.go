package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/nibs/nibs/bench/internal/results"
)

// A study measures every chosen contender at every setting.
type study struct {
	settings   []setting
	contenders []string
	rounds     int
	directory  string
	plotFormat string

	samples map[sampleKey][]figures
}

type sampleKey struct {
	setting   int
	contender string
}

const studyUsage = `Usage: go run . study [flags]

Measures weak-key tables under a steady load. A list is comma-separated, and
every combination of the lists is measured.`

func studyCommand(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, err := parseStudy(args, stdout)
	if err != nil {
		return err
	}
	if err := s.checkOutputs(); err != nil {
		return err
	}
	text, table := filepath.Join(s.directory, "study.txt"), filepath.Join(s.directory, "study.csv")
	recorder, err := results.NewRecorder(text, table)
	if err != nil {
		return err
	}
	err = errors.Join(s.run(&runner{ctx: ctx, progress: stderr, recorder: recorder}), recorder.Close())
	if len(s.samples) == 0 {
		return err
	}
	s.writeTables(stdout)
	fmt.Fprintf(stderr, "wrote %s\nwrote %s\n", text, table)
	if s.plotFormat != "none" {
		plot := exec.Command("go", "run", plotCommand, "-format", s.plotFormat, "--", table)
		plot.Stderr = stderr
		if plotErr := plot.Run(); plotErr != nil {
			err = errors.Join(err, fmt.Errorf("drawing the plots: %w", plotErr))
		}
	}
	return err
}

// The plots have a program of their own, to keep its fonts out of the heaps that are measured.
const plotCommand = "github.com/nibs/nibs/bench/plot"

func parseStudy(args []string, stdout io.Writer) (*study, error) {
	var (
		s      = &study{samples: map[sampleKey][]figures{}}
		base   setting
		chosen *regexp.Regexp
		lists  []*string
	)
	flags := flag.NewFlagSet("study", flag.ContinueOnError)
	for _, p := range parameters {
		lists = append(lists, flags.String(p.name, p.defaults, "`list`: "+p.usage))
	}
	flags.Func("impl", "run the contenders whose name matches this `regexp`", compileInto(&chosen))
	flags.IntVar(&s.rounds, "count", 3, "rounds behind each median")
	flags.DurationVar(&base.Time, "time", 100*time.Millisecond, "least time for each phase: warm-up, throughput and latency")
	flags.DurationVar(&base.Wait, "wait", 2*time.Second, "most time for which a phase then goes on, so as to end with a GC cycle")
	flags.StringVar(&s.directory, "out", "results", "write benchstat text, CSV and plots to this `directory`")
	flags.StringVar(&s.plotFormat, "plot", "svg", "`format` of the plots: svg, png or none")
	err := parseFlags(flags, args, stdout, studyUsage)

	s.settings = []setting{base}
	for i := 0; i < len(parameters) && err == nil; i++ {
		s.settings, err = parameters[i].sweep(s.settings, *lists[i])
	}
	var names []string
	for _, member := range studied.impls {
		names = append(names, member.name)
		if chosen == nil || chosen.MatchString(member.name) {
			s.contenders = append(s.contenders, member.name)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q: a list has commas and no spaces", flags.Arg(0))
	case s.rounds < 1 || base.Time <= 0 || base.Wait < 0:
		return nil, errors.New("-count, -time and -wait must be positive")
	case len(s.contenders) == 0:
		return nil, fmt.Errorf("-impl matches none of %q", names)
	case !slices.Contains([]string{"svg", "png", "none"}, s.plotFormat):
		return nil, fmt.Errorf("invalid value %q for flag -plot: want svg, png or none", s.plotFormat)
	}
	return s, nil
}

// checkOutputs finds now what would otherwise fail after all the measuring.
func (s *study) checkOutputs() error {
	if s.plotFormat != "none" {
		if output, err := exec.Command("go", "list", "-deps", plotCommand).CombinedOutput(); err != nil {
			return fmt.Errorf("plots need the go command, in the bench directory; or pass -plot none: %w\n%s", err, output)
		}
	}
	err := os.MkdirAll(s.directory, 0o777)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(s.directory, "probe"); err == nil {
			return os.Remove(probe)
		}
	}
	return fmt.Errorf("cannot write to -out %q: %w", s.directory, err)
}

// run lets the contenders take turns, and finishes a round before it starts
// the next, so that a study that is cut short is thin rather than lopsided.
func (s *study) run(r *runner) error {
	r.total = s.rounds * len(s.settings) * len(s.contenders)
	for round := range s.rounds {
		for i, setting := range s.settings {
			for _, name := range s.contenders {
				labels := append(slices.Clip(setting.labels), results.Label{Key: "impl", Value: name})
				rec := results.Record{Name: "study", Labels: labels, Round: round + 1}
				sample, err := r.measure(job{Contender: name, Study: &setting}, rec, results.Throughput)
				if err != nil {
					return err
				}
				key := sampleKey{i, name}
				s.samples[key] = append(s.samples[key], sample)
			}
		}
	}
	return nil
}
