// Rerun runs a command, and runs it again whenever something in a directory tree
// has changed.
//
// Usage:
//
//	go run ./examples/rerun [-quiet 200ms] dir command [arg...]
//
// A burst of changes causes one run, once the tree has been quiet for a while.
// Runs never overlap: changes during one cause one more after it. Paths with a
// name that begins with a dot are ignored; a command that writes to any other
// path in the tree runs for ever.
//
// A run that fails is reported, and rerun goes on. It exits with status 1 if the
// directory or the command is missing, and with 0 on Ctrl-C, which also interrupts
// the command.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("rerun: ")
	quiet := flag.Duration("quiet", 200*time.Millisecond, "how long changes must pause before a run")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: rerun [-quiet duration] dir command [arg...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	command, err := commandOf(flag.Args())
	if *quiet < 0 {
		err = fmt.Errorf("-quiet %v is negative", *quiet)
	}
	if err != nil {
		log.Print(err)
		flag.Usage()
		os.Exit(2)
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := watch(interrupted, flag.Arg(0), command, *quiet); interrupted.Err() == nil {
		log.Fatal(err)
	}
}

// commandOf returns what follows the directory.
func commandOf(args []string) ([]string, error) {
	switch command := args[min(len(args), 1):]; {
	case len(command) > 1 && command[0] == "--":
		return command[1:], nil
	case len(command) == 0 || command[0] == "--":
		return nil, errors.New("give a directory and a command")
	case strings.HasPrefix(command[0], "-"):
		return nil, fmt.Errorf("put %s before the directory", command[0])
	default:
		return command, nil
	}
}

// watch returns the reason why it stopped, once the last run is over.
func watch(ctx context.Context, dir string, command []string, quiet time.Duration) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	// A handler never overlaps itself, so neither do runs.
	runs := source.NewTimer(dispatch.NewSerial("runs"), func(uint64) {
		if err := run(ctx, command); err != nil {
			fail(err)
		}
	}, source.WithContext(ctx))

	changes := source.NewFileTree(dispatch.NewSerial("changes"), dir, func(c source.FileChanges, err error) {
		if errors.Is(err, fs.ErrNotExist) {
			fail(err)
		} else if c.Incomplete || anyVisible(dir, c) {
			if err != nil {
				log.Print(err)
			}
			runs.Set(quiet, 0, 0) // puts off a run that has not begun
		}
	}, source.WithContext(ctx))
	changes.Activate()
	if err := changes.Err(); err != nil {
		return err
	}

	runs.Set(0, 0, 0)
	runs.Activate()
	<-runs.Done()
	return context.Cause(ctx)
}

func anyVisible(dir string, c source.FileChanges) bool {
	for path := range c.Paths {
		below, _ := filepath.Rel(dir, path) // every path begins with dir
		if below == "." || !strings.Contains("/"+filepath.ToSlash(below), "/.") {
			return true
		}
	}
	return false
}

// run returns an error only if the command could not be started.
func run(ctx context.Context, command []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 2 * time.Second // then it is killed
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil && ctx.Err() == nil {
		log.Printf("%s: %v", command[0], err)
	}
	return nil
}
