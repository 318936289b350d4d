package dispatch_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/require"
)

func TestAfterRunsAtItsDeadline(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		start, landed := time.Now(), make(chan time.Duration)
		var chain func(delays ...time.Duration)
		chain = func(delays ...time.Duration) {
			if len(delays) > 0 {
				q.After(delays[0], func() {
					landed <- time.Since(start)
					chain(delays[1:]...)
				})
			}
		}
		chain(6*time.Second, 2*time.Second, 0, -time.Hour)
		for _, seconds := range []time.Duration{6, 8, 8, 8} {
			require.Equal(t, seconds*time.Second, <-landed)
		}
	})
}

func TestAfterMatchesAModel(t *testing.T) {
	for seed := range uint64(10) {
		bubbleRun(t, fmt.Sprint(seed), func(t *testing.T) {
			random, q := rand.New(rand.NewPCG(seed, 0)), dispatch.NewSerial("q")
			var j journal
			var notices dispatch.Group
			want := make([]string, 100)
			for _, delay := range random.Perm(len(want)) {
				item := q.After(time.Duration(delay+1)*time.Second, j.note(fmt.Sprint(delay)))
				notices.Enter()
				item.Notify(q, notices.Leave)
				cancelAt := random.IntN(2 * len(want))
				time.AfterFunc(time.Duration(cancelAt)*time.Second+time.Millisecond, item.Cancel)
				if cancelAt > delay {
					want[delay] = fmt.Sprint(delay)
				}
			}
			notices.Wait()
			require.Equal(t, slices.DeleteFunc(want, func(s string) bool { return s == "" }), j.settled())
		})
	}
}

func TestAfterLetsGoOfItsTaskThoughTheItemIsKept(t *testing.T) {
	for _, cancel := range []bool{false, true} {
		bubbleRun(t, fmt.Sprint("cancel=", cancel), func(t *testing.T) {
			ran := false
			task, freed := taskWithCapture(func() { ran = true })
			item := dispatch.NewSerial("q").After(time.Hour, task)
			require.False(t, freed())
			if cancel {
				item.Cancel()
			} else {
				time.Sleep(time.Hour)
				synctest.Wait()
			}
			require.True(t, freed())
			require.NoError(t, item.WaitContext(expiring(t, 0)))
			time.Sleep(2 * time.Hour)
			require.Equal(t, !cancel, ran)
		})
	}
}

func TestAfterCancelledWhileStuckBehindALongTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		q, release := dispatch.NewSerial("q"), make(chan struct{})
		q.Async(func() { <-release })
		task, freed := taskWithCapture(j.note("cancelled"))
		item := q.After(time.Millisecond, task)
		quiesce()
		q.Async(j.note("later"))
		item.Notify(q, j.note("notice"))
		item.Cancel()
		require.True(t, freed())
		require.Error(t, item.WaitContext(expiring(t, time.Hour)), "its turn has not come")
		close(release)
		item.Wait()
		require.Equal(t, []string{"later", "notice"}, j.settled())
	})
}

func TestAfterRunByHandRunsOnce(t *testing.T) {
	for _, delay := range []time.Duration{0, time.Millisecond} {
		bubbleRun(t, delay.String(), func(t *testing.T) {
			var j journal
			q := dispatch.NewSerial("q", dispatch.Inactive())
			q.After(delay, j.note("run")).Run()
			q.Activate()
			require.Equal(t, []string{"run"}, j.settled())
		})
	}
}

func TestAfterCompletesDespitePanicOrGoexit(t *testing.T) {
	var handled any
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		handled = nil
		q.After(time.Second, runtime.Goexit).Wait()
		q.After(time.Second, func() { panic("boom") }).Wait()
		require.Equal(t, "boom", handled)
	}, dispatch.WithPanicHandler(func(value any) { handled = value }))
}

func TestWorkItemRunsAgainUntilWaitedForOrObserved(t *testing.T) {
	for name, observe := range map[string]func(*dispatch.WorkItem){
		"Wait":   (*dispatch.WorkItem).Wait,
		"Notify": func(w *dispatch.WorkItem) { w.Notify(dispatch.NewSerial("q"), emptyTask) },
	} {
		bubbleRun(t, name, func(t *testing.T) {
			runs := 0
			task, freed := taskWithCapture(func() { runs++ })
			item := dispatch.NewWorkItem(task)
			require.Error(t, item.WaitContext(expiring(t, time.Second)), "which doesn't count")
			item.Run()
			item.Run()
			observe(item)
			require.True(t, freed())
			require.Contains(t, panicValueOf(item.Run), "runs once")
			require.Equal(t, 2, runs)
		})
	}
}

func TestWorkItemCancelLeavesARunningTaskAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		var item *dispatch.WorkItem
		q, release := dispatch.NewConcurrent("q"), make(chan struct{})
		item = dispatch.NewWorkItem(func() {
			j.noteAndWait(fmt.Sprint(item.Cancelled()), release)()
			j.note(fmt.Sprint(item.Cancelled()))()
		})
		q.Async(item.Run)
		require.Equal(t, []string{"false"}, j.settled())
		item.Cancel()
		item.Notify(q, j.note("notice"))
		item.Run()
		require.Empty(t, j.settled(), "a skipped run doesn't end the running one")
		close(release)
		require.Equal(t, []string{"true", "notice"}, j.settled())
	})
}

func TestWorkItemTellsEveryoneBeforeAndAfterCompletion(t *testing.T) {
	everyShapeAndSubmission(t, func(t *testing.T, q *dispatch.Queue, submit submission) {
		var j journal
		item := dispatch.NewWorkItem(emptyTask)
		listen := func() {
			for range 2 {
				item.Notify(q, j.note("told"))
				go func() { item.Wait(); j.note("told")() }()
			}
		}
		listen()
		require.Empty(t, j.settled())
		submit(q, item.Run)
		require.Len(t, j.settled(), 4)
		listen()
		require.Len(t, j.settled(), 4)
	})
}

func TestWorkItemMisuse(t *testing.T) {
	for _, misuse := range []func(){
		func() { dispatch.NewWorkItem(nil) },
		func() { dispatch.NewWorkItem(emptyTask).Notify(nil, emptyTask) },
		func() { dispatch.NewSerial("q").After(time.Hour, nil) },
		func() { new(dispatch.Queue).After(time.Hour, emptyTask) },
		new(dispatch.WorkItem).Run,
	} {
		require.Contains(t, panicValueOf(misuse), "dispatch: ")
	}
}
