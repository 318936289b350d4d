package blocks_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/collector"
)

func TestCaptureGivesEachCallTheSnapshot(t *testing.T) {
	var seen []int
	point := [2]int{1, 2}
	block := blocks.Capture(point, func(p [2]int) { p[0]++; seen = append(seen, p[0]) })
	point[0] = 100
	block()
	block()
	assert.Equal(t, []int{2, 2}, seen)
}

func TestWeakWrappersCallUntilSelfIsGone(t *testing.T) {
	var calls [][]any
	window := &Window{Title: "a"}
	none := blocks.Weak(window, func(w *Window) { calls = append(calls, []any{w.Title}) })
	one := blocks.Weak1(window, func(w *Window, n int) { calls = append(calls, []any{w.Title, n}) })
	two := blocks.Weak2(window, func(w *Window, n int, s string) { calls = append(calls, []any{w.Title, n, s}) })
	callAll := func() {
		collector.CollectExhaustively()
		none()
		one(1)
		two(2, "b")
	}
	callAll()
	runtime.KeepAlive(window)
	callAll()
	assert.Equal(t, [][]any{{"a"}, {"a", 1}, {"a", 2, "b"}}, calls)
}

func TestWeakKeepsSelfAliveDuringTheCall(t *testing.T) {
	held := blocks.NewCell(new(Window))
	ref := collector.MakeWeak(held.Load())
	alive := false
	blocks.Weak(held.Load(), func(*Window) {
		held.Store(nil)
		collector.CollectExhaustively()
		alive = ref.Load() != nil
	})()
	assert.True(t, alive)
}

func TestWeakOfNilDoesNothing(t *testing.T) {
	blocks.Weak(nil, func(*Window) { t.Error("called") })()
}
