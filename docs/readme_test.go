// The tests in this directory hold the Go snippets of the docs, and run them.
// Package internal/repo checks that the pages match. This is a main package so
// that the README can show a whole program.
package main

import (
	"fmt"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

type File struct{ Path string }

func main() {
	notes := maptable.WeakToStrong[File, string]()
	file := &File{Path: "main.go"}
	notes.Store(file, "needs review")
	fmt.Println(notes.Load(file)) // needs review true

	// Nothing uses file from here on. A program just lets the GC run; a test can ask:
	collector.CollectExhaustively()
	fmt.Println(notes.Len()) // 0
}

func Example() {
	main()
	// Output:
	// needs review true
	// 0
}
