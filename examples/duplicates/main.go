// Duplicates lists the files under some directories that have the same content,
// the most wasteful first. It changes nothing.
//
// Usage:
//
//	go run ./examples/duplicates path...
//
// A path is a directory or a file.
// Empty files, special files and symbolic links are passed over, though a path may
// itself be a link. Hard links take no extra space, so they count as one file,
// under the first name found. What can't be read is reported and skipped. Names
// that are not plain text are printed as Go strings.
//
// The queues are in compare.go.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: duplicates path...\nLists the files with the same content among these files and directories. Changes nothing.")
	}
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Args(), os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "duplicates:", printable(err.Error()))
		os.Exit(1)
	}
}

func run(roots []string, stdout, stderr io.Writer) error {
	skipped := 0
	skip := func(err error) {
		skipped++
		fmt.Fprintln(stderr, "duplicates: skipped:", printable(err.Error()))
	}
	bySize, err := scan(roots, skip)
	if err != nil {
		return err
	}

	var report strings.Builder
	var wasted int64
	sets := findDuplicates(bySize, skip)
	for _, set := range sets {
		wasted += set.wasted()
		fmt.Fprintf(&report, "%d copies of %d bytes\n", len(set.paths), set.size)
		for _, path := range set.paths {
			fmt.Fprintf(&report, "  %s\n", printable(path))
		}
	}
	fmt.Fprintf(&report, "Sets of duplicates: %d. Bytes in extra copies: %d. Skipped: %d.\n", len(sets), wasted, skipped)
	_, err = io.WriteString(stdout, report.String())
	return err
}

// printable quotes text that could break a line, drive the terminal, hide a space
// or pass for quoted text.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.TrimSpace(text) != text || strings.HasPrefix(text, `"`) ||
		strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
