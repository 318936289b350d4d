// Soak runs the whole library at once for a long time, with the garbage collector
// at its most eager and with faults in every function that the library calls.
//
//	go run ./internal/soak -time 20m
//
// It sets GOGC to 1 and a tight memory limit, and spends a third of the time each
// at a GOMAXPROCS of 1, 2 and 16. Hooks panic or call runtime.Goexit at calls that
// the seed picks. At each checkpoint the workers stop and let go of everything,
// and after an exhaustive collection:
//
//   - every collection is empty;
//   - all that was begun has ended, such as each acquire with a relinquish;
//   - no goroutine is left;
//   - the live heap is within the tolerance of that at the first checkpoint with
//     the same GOMAXPROCS, since the runtime's own share depends on that.
//
// Progress goes to standard error, and a summary in Markdown to standard output.
// Soak exits with status 1 if a check fails, if some hook never had its faults, or
// if the work stalls, and then it prints all stacks.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"time"
)

// settings are the flags.
type settings struct {
	total, patience time.Duration
	seed            uint64
	workers         int
	limitMiB        int64
	toleranceKiB    int64
}

var defaults = settings{total: 20 * time.Minute, patience: 2 * time.Minute, seed: 1, workers: 8, limitMiB: 16, toleranceKiB: 512}

func main() {
	s := defaults
	flag.DurationVar(&s.total, "time", s.total, "how long to run in all")
	flag.DurationVar(&s.patience, "patience", s.patience, "how late a checkpoint may be before that counts as a stall")
	flag.Uint64Var(&s.seed, "seed", s.seed, "picks the operations and the faults, though not their interleaving")
	flag.IntVar(&s.workers, "workers", s.workers, "goroutines that make calls")
	flag.Int64Var(&s.limitMiB, "limit", s.limitMiB, "the runtime's memory limit, in MiB")
	flag.Int64Var(&s.toleranceKiB, "tolerance", s.toleranceKiB, "how far the live heap may rise, in KiB")
	profile := flag.String("memprofile", "", "write a heap profile to this `file` at the end, to find what grew")
	flag.Parse()
	if flag.NArg() > 0 || s.total <= 0 || s.patience <= 0 || s.workers <= 0 || s.limitMiB <= 0 || s.toleranceKiB < 0 {
		fmt.Fprintln(os.Stderr, "soak: give only flags, with positive times and sizes")
		flag.Usage()
		os.Exit(2)
	}
	err := soak(s, os.Stderr, os.Stdout)
	if *profile != "" {
		err = errors.Join(err, writeHeapProfile(*profile))
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "soak: FAILED with seed %d: %v\n", s.seed, err)
		os.Exit(1)
	}
}

func writeHeapProfile(name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(pprof.WriteHeapProfile(file), file.Close())
}
