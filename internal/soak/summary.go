package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"
)

// summarize describes a run that has passed, in Markdown.
func (r *run) summarize(w io.Writer) {
	fmt.Fprintf(w, "Soak passed: %v, seed %d, %d workers, `GOGC=1`, `GOMEMLIMIT=%dMiB`, %s on %s/%s with %d CPUs.\n\n",
		time.Since(r.started).Round(time.Second), r.seed, r.workers, r.limitMiB, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	fmt.Fprint(w, "| `GOMAXPROCS` | Steps | GC cycles | Checkpoints | Live heap in KiB: first, highest, last |\n|--:|--:|--:|--:|--:|\n")
	for _, p := range r.phases {
		fmt.Fprintf(w, "| %d | %d | %d | %d | %d, %d, %d |\n",
			p.procs, p.steps.Load(), p.cycles, len(p.heaps), p.heaps[0], slices.Max(p.heaps), p.heaps[len(p.heaps)-1])
	}
	fmt.Fprintf(w, "\nAt each checkpoint every collection was empty, no goroutine was left, the heap was at most %d KiB above the first of its row, and these balanced:\n\n", r.toleranceKiB)

	fmt.Fprint(w, "| Pair | Begun | Ended |\n|---|--:|--:|\n")
	for _, b := range balances {
		fmt.Fprintf(w, "| %s | %d | %d |\n", b.name, b.begun.Load(), b.ended.Load())
	}

	var panics, exits uint64
	var names []string
	for _, h := range hooks {
		if h.panics.Load() > 0 {
			panics, exits, names = panics+h.panics.Load(), exits+h.exits.Load(), append(names, h.name)
		}
	}
	fmt.Fprintf(w, "\n%d panics and %d calls of `runtime.Goexit` were injected in %d kinds of hook: %s.\n", panics, exits, len(names), strings.Join(names, ", "))
}
