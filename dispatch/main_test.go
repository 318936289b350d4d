package dispatch_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func init() { runtime.LockOSThread() }

var (
	goroutinesAtImport error
	mainGoroutineJobs  = make(chan func())
)

// TestMain serves the main queue while the tests run, and pauses for each job
// that needs the main goroutine itself.
func TestMain(m *testing.M) {
	goroutinesAtImport = goleak.Find()
	code := -1
	go func() {
		code = m.Run()
		close(mainGoroutineJobs)
	}()
	for open := true; open; {
		var job func()
		ctx, stop := context.WithCancel(context.Background())
		go func() {
			job, open = <-mainGoroutineJobs
			stop()
		}()
		_ = dispatch.RunMain(ctx)
		if job != nil {
			job()
		}
	}
	if err := goleak.Find(); err != nil && code == 0 {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// onMainGoroutine runs job on the main goroutine, outside RunMain.
func onMainGoroutine(job func()) {
	done := make(chan struct{})
	mainGoroutineJobs <- func() {
		defer close(done)
		job()
	}
	<-done
}

// aloneInProcess reports whether the test has a process to itself. If not, it
// runs the test in one, and hands check the outcome.
func aloneInProcess(t *testing.T, check func(output string, err error)) bool {
	const variable = "DISPATCH_TEST_ALONE"
	if os.Getenv(variable) == t.Name() {
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = append(os.Environ(), variable+"="+t.Name())
	output, err := cmd.CombinedOutput()
	check(string(output), err)
	return false
}

func bubbleRun(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// quiesce lets a bubble's queues widen and start all that they can.
func quiesce() {
	time.Sleep(time.Second)
	synctest.Wait()
}

// requireSoon waits for a state that no event announces.
func requireSoon(t *testing.T, reached func() bool, what string) {
	t.Helper()
	require.Eventually(t, reached, 30*time.Second, 2*time.Millisecond, what)
}

// leastUpTo repeats a measurement that noise can only raise, until it is within
// limit or has plainly failed.
func leastUpTo(limit int, measure func() int) int {
	least := measure()
	for attempt := 1; attempt < 20 && least > limit; attempt++ {
		least = min(least, measure())
	}
	return least
}

func emptyTask() {}

func panicValueOf(fn func()) (value any) {
	defer func() { value = recover() }()
	fn()
	return nil
}

// A journal records the order in which tasks run.
type journal struct {
	mu      sync.Mutex
	entries []string
}

func (j *journal) note(entry string) func() {
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.entries = append(j.entries, entry)
	}
}

// noteAndWait is note for a task that then blocks until release is closed.
func (j *journal) noteAndWait(entry string, release <-chan struct{}) func() {
	return func() {
		j.note(entry)()
		<-release
	}
}

// settled returns what has been noted since the last call, once the bubble is quiet.
func (j *journal) settled() []string {
	quiesce()
	j.mu.Lock()
	defer j.mu.Unlock()
	defer func() { j.entries = nil }()
	return slices.Clone(j.entries)
}

// An occupancy counts the tasks that run at once.
type occupancy struct{ now, peak atomic.Int32 }

func (o *occupancy) during(task func()) {
	n := o.now.Add(1)
	defer o.now.Add(-1)
	for peak := o.peak.Load(); n > peak && !o.peak.CompareAndSwap(peak, n); {
		peak = o.peak.Load()
	}
	task()
}

// counted returns task as one that wg waits for.
func counted(wg *sync.WaitGroup, task func()) func() {
	wg.Add(1)
	return func() {
		defer wg.Done()
		task()
	}
}

// A submission is one of the ways to give a queue a task.
type submission = func(*dispatch.Queue, func())

var (
	viaAsync        submission = (*dispatch.Queue).Async
	viaSync         submission = (*dispatch.Queue).Sync
	viaBarrierAsync submission = (*dispatch.Queue).BarrierAsync
	viaBarrierSync  submission = (*dispatch.Queue).BarrierSync

	everySubmission = map[string]submission{"Async": viaAsync, "Sync": viaSync, "BarrierAsync": viaBarrierAsync, "BarrierSync": viaBarrierSync}
)

// everyShape runs test in a bubble for each shape of private queue, labelled "q".
func everyShape(t *testing.T, test func(*testing.T, *dispatch.Queue), options ...dispatch.Option) {
	for _, shape := range []struct {
		name   string
		make   func(string, ...dispatch.Option) *dispatch.Queue
		option dispatch.Option
	}{
		{"serial", dispatch.NewSerial, dispatch.Option{}},
		{"concurrent", dispatch.NewConcurrent, dispatch.Option{}},
		{"narrow", dispatch.NewConcurrent, dispatch.WithWidth(2)},
		{"serial on concurrent", dispatch.NewSerial, dispatch.WithTarget(dispatch.NewConcurrent("target"))},
		{"concurrent on serial", dispatch.NewConcurrent, dispatch.WithTarget(dispatch.NewSerial("target"))},
	} {
		bubbleRun(t, shape.name, func(t *testing.T) {
			test(t, shape.make("q", append([]dispatch.Option{shape.option}, options...)...))
			quiesce()
		})
	}
}

// everyShapeAndSubmission is everyShape for each submission too.
func everyShapeAndSubmission(t *testing.T, test func(*testing.T, *dispatch.Queue, submission)) {
	for name, submit := range everySubmission {
		t.Run(name, func(t *testing.T) {
			everyShape(t, func(t *testing.T, q *dispatch.Queue) { test(t, q, submit) })
		})
	}
}
