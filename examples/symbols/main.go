// Symbols prints the most used identifiers in a tree of Go source, and shows
// two weak tables emptying themselves while it works.
//
// Usage:
//
//	go run ./examples/symbols [-plain] [-window files] [-top symbols] [dir]
//
// The default dir is the source of the installed Go. Every identifier gets a
// note in one table and every name is interned in another, but only the most
// recent syntax trees are kept. Nothing is ever deleted from either table: when
// a tree dies its notes go, and with them the symbols that no other note uses.
// With -plain, the same work on built-in maps keeps every entry.
//
// The tables are in index.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"io"
	"os"

	"github.com/nibs/nibs/collector"
)

type options struct {
	dir    string
	plain  bool
	window int
	top    int
}

func main() {
	var opts options
	flag.BoolVar(&opts.plain, "plain", false, "use plain maps in place of weak tables")
	flag.IntVar(&opts.window, "window", 32, "keep the syntax trees of this many recent `files`")
	flag.IntVar(&opts.top, "top", 10, "print this many `symbols`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: symbols [flags] [dir]\nThe default dir is the source of the installed Go.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		fmt.Fprintln(os.Stderr, "symbols: give one dir, after the flags")
		flag.Usage()
		os.Exit(2)
	}
	opts.dir = flag.Arg(0)

	if err := run(opts, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "symbols:", err)
		os.Exit(1)
	}
}

func run(opts options, stdout, stderr io.Writer) error {
	if opts.window < 1 || opts.top < 1 {
		return errors.New("-window and -top must be at least 1")
	}
	skip := func(err error) { fmt.Fprintln(stderr, "symbols: skipped:", err) }
	root, err := sourceRoot(opts.dir)
	if err != nil {
		return err
	}
	paths := findGoFiles(root, skip)
	if len(paths) == 0 {
		return fmt.Errorf("no Go files in %s", root)
	}

	index, kind := newWeakIndex(), "weak tables (compare with -plain)"
	if opts.plain {
		index, kind = newPlainIndex(), "plain maps"
	}
	window := make([]*ast.File, min(opts.window, len(paths)))
	fmt.Fprintf(stdout, "Go files in %s: %d. Syntax trees kept: the last %d.\n", root, len(paths), len(window))
	fmt.Fprintf(stdout, "Notes and symbols are in %s. Nothing calls delete.\n\n", kind)
	printProgressHeader(stdout)

	const progressRows = 10
	totals := tally{}
	var parsed, skipped int
	for result := range parseAll(paths, index.annotate) {
		if result.err != nil {
			skip(result.err)
			skipped++
		} else {
			totals.addFile(index.uses(result.file))
			window[parsed%len(window)] = result.file // Drops the oldest tree.
			parsed++
		}
		if done := parsed + skipped; done*progressRows/len(paths) > (done-1)*progressRows/len(paths) {
			printProgress(stdout, fmt.Sprintf("%d/%d", done, len(paths)), index)
		}
	}
	if parsed == 0 {
		return fmt.Errorf("none of the Go files in %s could be parsed", root)
	}

	// Ordinary GC cycles did all the cleaning so far. Forcing one makes the last rows exact.
	collector.CollectExhaustively()
	printProgress(stdout, "after GC", index)
	clear(window)
	collector.CollectExhaustively()
	printProgress(stdout, "no trees kept", index)

	fmt.Fprintf(stdout, "\nMost used symbols (files parsed: %d, skipped: %d)\n", parsed, skipped)
	printMostUsed(stdout, totals.mostUsed(opts.top))
	return nil
}
