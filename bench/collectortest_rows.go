//go:build inspect

package main

import (
	"runtime"
	"testing"
	"weak"

	"github.com/nibs/nibs/collector/collectortest"
)

func init() {
	widerRows = append(widerRows, versus("collectortest-watch", []int{3}, "weak", calling(watchUntilFreed), calling(collectAndLook)))
}

// A passingTest has only the method that a check calls when it passes.
type passingTest struct{ testing.TB }

func (passingTest) Helper() {}

func watchUntilFreed() { must(collectortest.Watch(new(object)).AssertFreed(passingTest{})) }

func collectAndLook() {
	ref := weak.Make(new(object))
	for cycles := 0; ref.Value() != nil; cycles++ {
		must(cycles < 10)
		runtime.GC()
	}
}
