// Package testkit has what the tests of several collections need. Only tests
// import it.
package testkit

import (
	"fmt"
	"regexp"
	"runtime"
	"testing"
	"weak"

	"github.com/nibs/nibs/collector"
)

// Freed collects, and reports whether the target of p is gone.
func Freed[T any](p weak.Pointer[T]) bool {
	collector.CollectExhaustively()
	return p.Value() == nil
}

// AwaitSweep runs ordinary GC cycles until a background sweep has ended.
func AwaitSweep() {
	for before := collector.ReadStats().Passes; collector.ReadStats().Passes == before; {
		runtime.GC()
		for i := 0; i < 1000 && collector.ReadStats().Passes == before; i++ {
			runtime.Gosched()
		}
	}
}

// LiveHeap returns the bytes in use after one ordinary GC cycle.
func LiveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// MisuseOf returns an assertion that fn panics with the name of a package, the
// cause and a mend. Packages and cause are regular expressions.
func MisuseOf(packages string) func(t *testing.T, cause string, fn func()) {
	return func(t *testing.T, cause string, fn func()) {
		t.Helper()
		defer func() {
			t.Helper()
			want := regexp.MustCompile(`^(` + packages + `)\S*: .*` + cause + `.*; \w+`)
			if got := fmt.Sprint(recover()); !want.MatchString(got) {
				t.Errorf("the panic is %q, which doesn't match %v", got, want)
			}
		}()
		fn()
	}
}
