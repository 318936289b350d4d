package dispatch_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"testing"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPanicHandlerGetsValueAndStack(t *testing.T) {
	var j journal
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		heir := dispatch.NewSerial("heir", dispatch.WithTarget(queueOfWidth(0, q)), dispatch.WithProfiling())
		own := dispatch.NewSerial("own", dispatch.WithPanicHandler(func(any) { j.note("own")() }), dispatch.WithTarget(q))
		q.Async(panicWithEOF)
		q.BarrierAsync(panicWithEOF)
		heir.Async(panicWithEOF)
		own.Async(panicWithEOF)
		q.Async(j.note("next"))
		assert.ElementsMatch(t, []string{"handled", "handled", "handled", "own", "next"}, j.settled())
	}, dispatch.WithPanicHandler(func(value any) {
		assert.Equal(t, io.EOF, value)
		assert.Contains(t, string(debug.Stack()), "panicWithEOF")
		j.note("handled")()
	}))
}

func TestPanicWithoutHandlerCrashes(t *testing.T) {
	for _, q := range []*dispatch.Queue{dispatch.NewSerial("private"), dispatch.Main()} {
		t.Run(q.Label(), func(t *testing.T) {
			if aloneInProcess(t, func(output string, err error) {
				assert.Error(t, err)
				assert.Contains(t, output, "panic: EOF")
				assert.Contains(t, output, "panicWithEOF")
			}) {
				q.Async(panicWithEOF)
				if q == dispatch.Main() { // which goes on, since the caller of RunMain may recover
					select {}
				}
				q.Sync(func() { os.Exit(0) })
			}
		})
	}
}

// profileOfTask returns the goroutine profile as a task on q sees it.
func profileOfTask(t *testing.T, q *dispatch.Queue) string {
	var profile strings.Builder
	done := make(chan error)
	q.Async(func() { done <- pprof.Lookup("goroutine").WriteTo(&profile, 1) })
	require.NoError(t, <-done)
	for entry := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(entry, "pprof.writeGoroutine") {
			return entry
		}
	}
	t.Fatal("the task is not in the profile")
	return ""
}

func TestProfilingLabelsOnlyItsOwnTasks(t *testing.T) {
	target := dispatch.NewSerial("target")
	child := dispatch.NewSerial("labelled", dispatch.WithProfiling(), dispatch.WithTarget(target))
	assert.Contains(t, profileOfTask(t, child), `"queue":"labelled"`)
	child.Async(emptyTask)
	assert.NotContains(t, profileOfTask(t, target), "labels:")
	pprof.Do(t.Context(), pprof.Labels("request", "1"), func(context.Context) {
		assert.NotContains(t, profileOfTask(t, dispatch.NewSerial("plain")), "labels:")
	})
}

func TestProfilingOpensTraceRegions(t *testing.T) {
	if trace.IsEnabled() {
		t.Skip("a trace is already being taken")
	}
	var recorded bytes.Buffer
	require.NoError(t, trace.Start(&recorded))
	for _, q := range []*dispatch.Queue{dispatch.NewSerial("traced-queue", dispatch.WithProfiling()), dispatch.NewSerial("silent-queue")} {
		q.Async(emptyTask)
		q.Sync(emptyTask)
	}
	trace.Stop()
	assert.True(t, bytes.Contains(recorded.Bytes(), []byte("traced-queue")))
	assert.False(t, bytes.Contains(recorded.Bytes(), []byte("silent-queue")))
}

func TestPanicHandlerThatPanicsCrashesAfterOneCall(t *testing.T) {
	if aloneInProcess(t, func(output string, err error) {
		assert.Error(t, err)
		assert.Equal(t, 1, strings.Count(output, "handler called"), output)
		assert.Contains(t, output, "panic: EOF")
		assert.Contains(t, output, "panicWithEOF")
	}) {
		target := dispatch.NewSerial("target", dispatch.WithPanicHandler(func(value any) {
			println("handler called")
			panic(value)
		}))
		var g dispatch.Group
		g.Async(queueOfWidth(1, queueOfWidth(1, target)), panicWithEOF)
		g.Wait()
		os.Exit(0)
	}
}
