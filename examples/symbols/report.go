package main

import (
	"fmt"
	"io"
	"runtime"
)

const (
	progressFormat = "%13v  %12v  %10v  %14v  %12v  %8v\n"
	mostUsedFormat = "%13v  %6v  %v\n"
)

func printProgressHeader(w io.Writer) {
	fmt.Fprintf(w, progressFormat, "files", "notes stored", "notes live", "symbols stored", "symbols live", "heap MiB")
}

// printProgress reports Len as live, though it counts a dead entry until a GC cycle and a sweep have found it.
func printProgress(w io.Writer, stage string, x *index) {
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	notes, symbols := x.notes.Len(), x.symbols.Len() // Before the stored counts, which workers are still raising.
	fmt.Fprintf(w, progressFormat, stage, x.notesStored.Load(), notes, x.symbolsStored.Load(), symbols, mem.HeapAlloc>>20)
}

func printMostUsed(w io.Writer, totals []total) {
	fmt.Fprintf(w, mostUsedFormat, "uses", "files", "symbol")
	for _, t := range totals {
		fmt.Fprintf(w, mostUsedFormat, t.uses, t.files, t.name)
	}
}
