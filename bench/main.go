// Bench times nibs beside its peers. Every measurement runs in a process of its own.
//
//	go run . study [flags]   sweep a weak-key workload of your choosing, and plot it
//	go run . [flags]         run the fixed rows, and judge them against their targets
//
// Give either -h for its flags. "go test -bench ." runs the fixed rows too.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/nibs/nibs/bench/internal/results"
)

func main() {
	serveJob()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if err := command(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func command(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) > 0 && args[0] == "study" {
		return studyCommand(ctx, args[1:], stdout, stderr)
	}
	return rowsCommand(ctx, args, stdout, stderr)
}

func rowsCommand(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var (
		choice  selection
		options runOptions
	)
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Func("run", "run the rows whose name/size=N matches this `regexp`, wider ones included", compileInto(&choice.rows))
	flags.Func("impl", "run the contenders whose name matches this `regexp`", compileInto(&choice.contenders))
	flags.BoolVar(&choice.wider, "wider", false, "run the wider rows as well as the default ones")
	flags.IntVar(&choice.size, "size", 0, "run at this size instead of each row's own")
	flags.IntVar(&options.count, "count", 3, "rounds behind each median")
	flags.IntVar(&options.steadyCount, "steady-count", 1, "the same for steady rows, which are exact or take seconds")
	flags.DurationVar(&options.budget, "time", 200*time.Millisecond, "least time per measurement")
	flags.StringVar(&options.cpuProfile, "cpuprofile", "", "write a CPU profile of one contender on one row to this `file`")
	benchstatPath := flags.String("benchstat", "", "write every measurement to this `file`, as benchstat reads it")
	csvPath := flags.String("csv", "", "write every measurement to this `file`, as CSV")
	worstFirst := flags.Bool("sort", false, "sort the report by ratio over target, worst first")
	list := flags.Bool("list", false, "list the selected rows and their contenders, and run nothing")
	if err := parseFlags(flags, args, stdout, "Usage: go run . [flags]\n\nRuns the fixed rows. For a workload of your own, see go run . study -h."); err != nil {
		return err
	}

	trials := choice.trials()
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select rows with -run, or put study first", flags.Arg(0))
	case choice.size < 0 || options.count < 1 || options.steadyCount < 1:
		return errors.New("-size, -count and -steady-count must be positive")
	case len(trials) == 0:
		return errors.New("nothing matches -run and -impl: see -list -wider")
	case *list:
		for _, t := range trials {
			fmt.Fprintln(stdout, t, t.contenders)
		}
		return nil
	case options.cpuProfile != "" && (len(trials) > 1 || len(trials[0].contenders) > 1):
		return errors.New("-cpuprofile takes one row, size and contender: narrow -run, -size and -impl")
	}

	recorder, err := results.NewRecorder(*benchstatPath, *csvPath)
	if err != nil {
		return err
	}
	// What was measured before a failure is still worth printing.
	outcomes, err := runTrials(&runner{ctx: ctx, progress: stderr, recorder: recorder}, trials, options)
	if *worstFirst {
		sortWorstFirst(outcomes)
	}
	writeReport(stdout, outcomes)
	return errors.Join(err, recorder.Close())
}

// parseFlags prints the flags only when asked to, so that they do not bury an error.
func parseFlags(flags *flag.FlagSet, args []string, stdout io.Writer, usage string) error {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage, "\n\n")
		flags.SetOutput(stdout)
		flags.PrintDefaults()
	}
	return err
}

func compileInto(re **regexp.Regexp) func(string) error {
	return func(expr string) (err error) {
		*re, err = regexp.Compile(expr)
		return err
	}
}
