// Bench times nibs beside its peers and prints a Markdown table of figures,
// ratios and verdicts. Every measurement runs in a process of its own.
//
// Run "go run . -h" for the flags. "go test -bench ." runs the same rows.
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
)

func main() {
	serveJob()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := command(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func command(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var (
		choice  selection
		options runOptions
	)
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("run", "run the rows whose name/size=N matches this `regexp`, wider ones included", compileInto(&choice.rows))
	flags.Func("impl", "run the contenders whose name matches this `regexp`", compileInto(&choice.contenders))
	flags.BoolVar(&choice.wider, "wider", false, "run the wider rows as well as the default ones")
	flags.IntVar(&choice.size, "size", 0, "run at this size instead of each row's own")
	flags.IntVar(&options.count, "count", 0, "measurements behind each median (default 3, or 1 for a steady row)")
	flags.DurationVar(&options.budget, "time", 200*time.Millisecond, "least time per measurement")
	flags.StringVar(&options.cpuProfile, "cpuprofile", "", "write a CPU profile of one contender on one row to this `file`")
	benchstatPath := flags.String("benchstat", "", "write every measurement to this `file`, as benchstat reads it")
	csvPath := flags.String("csv", "", "write every measurement to this `file`, as CSV")
	worstFirst := flags.Bool("sort", false, "sort the report by ratio over target, worst first")
	list := flags.Bool("list", false, "list the selected rows and their contenders, and run nothing")
	flags.Parse(args)

	trials := choice.trials()
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select rows with -run", flags.Arg(0))
	case choice.size < 0 || options.count < 0:
		return errors.New("-size and -count must be positive")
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

	results, err := newRecorder(*benchstatPath, *csvPath)
	if err != nil {
		return err
	}
	// What was measured before a failure is still worth printing.
	outcomes, err := runTrials(&runner{ctx: ctx, progress: stderr, recorder: results}, trials, options)
	if *worstFirst {
		sortWorstFirst(outcomes)
	}
	writeReport(stdout, outcomes)
	return errors.Join(err, results.close())
}

func compileInto(re **regexp.Regexp) func(string) error {
	return func(expr string) (err error) {
		*re, err = regexp.Compile(expr)
		return err
	}
}
