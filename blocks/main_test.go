package blocks_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/blocks"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func setProcessors(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

// outcome runs fn on a goroutine of its own, and reports how it ended.
func outcome(fn func()) (returned bool, panicked any) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		fn()
		returned = true
	}()
	<-done
	return returned, panicked
}

func TestNilFunctionsPanicAtTheCall(t *testing.T) {
	empty := blocks.Slice([]int{})
	for name, call := range map[string]func(){
		"Cell.Update": func() { blocks.NewCell(0).Update(nil) },
		"Capture":     func() { blocks.Capture(0, nil) },
		"Weak":        func() { blocks.Weak(new(Window), nil) },
		"Weak1":       func() { blocks.Weak1[Window, int](new(Window), nil) },
		"Weak2":       func() { blocks.Weak2[Window, int, int](new(Window), nil) },
		"Seq":         func() { blocks.Seq[int](nil) },
		"Seq2":        func() { blocks.Seq2[int, int](nil) },
		"Each":        func() { empty.Each(nil) },
		"First":       func() { empty.First(nil) },
		"Matches":     func() { empty.Matches(nil) },
		"Sorted":      func() { empty.Sorted(nil) },
	} {
		_, panicked := outcome(call)
		assert.Contains(t, panicked, "blocks: the function given to "+name+" is nil")
	}
}
