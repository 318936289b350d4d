package dispatch_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

func TestQueueOfWidthOneKeepsOrder(t *testing.T) {
	for _, q := range []*dispatch.Queue{dispatch.NewSerial("serial"), dispatch.NewConcurrent("concurrent", dispatch.WithWidth(1))} {
		var got, want []int
		for i := range 5000 {
			submit := viaAsync
			if i%1500 == 7 {
				submit = viaSync
			} else if i%1100 == 9 {
				submit = viaBarrierAsync
			}
			submit(q, func() { got = append(got, i) })
			want = append(want, i)
		}
		q.Sync(emptyTask)
		assert.Equal(t, want, got, q.Label())
	}
}

func TestQueueStartsTasksInOrderUpToItsWidth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, release := dispatch.NewConcurrent("q", dispatch.WithWidth(3)), make(chan struct{})
		var j journal
		for i := range 20 {
			q.Async(j.noteAndWait(fmt.Sprint(i), release))
		}
		assert.ElementsMatch(t, []string{"0", "1", "2"}, j.settled())
		for i := 3; i < 20; i++ {
			assert.Equal(t, 20-i, q.Backlog())
			release <- struct{}{}
			assert.Equal(t, []string{fmt.Sprint(i)}, j.settled())
		}
		close(release)
	})
}

func TestQueueBarrierRunsAlone(t *testing.T) {
	for name, barrier := range map[string]submission{"async": viaBarrierAsync, "sync": viaBarrierSync} {
		bubbleRun(t, name, func(t *testing.T) {
			q := dispatch.NewConcurrent("q")
			var j journal
			syncReader, asyncReader, writer, later := make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})
			go q.Sync(j.noteAndWait("early", syncReader))
			assert.Len(t, j.settled(), 1)
			q.Async(j.noteAndWait("early", asyncReader))
			go barrier(q, j.noteAndWait("barrier", writer))
			assert.Equal(t, []string{"early"}, j.settled())
			q.Async(j.noteAndWait("late", later))
			go q.Sync(j.noteAndWait("late", later))
			close(asyncReader)
			assert.Empty(t, j.settled())
			close(syncReader)
			assert.Equal(t, []string{"barrier"}, j.settled())
			close(writer)
			assert.Equal(t, []string{"late", "late"}, j.settled())
			close(later)
		})
	}
}

func TestQueueSuspensionsNest(t *testing.T) {
	everyShapeAndSubmission(t, func(t *testing.T, q *dispatch.Queue, submit submission) {
		var j journal
		q.Suspend()
		q.Suspend()
		go submit(q, j.note("ran"))
		q.Resume()
		assert.Empty(t, j.settled())
		q.Resume()
		assert.Len(t, j.settled(), 1)

		assert.Contains(t, panicValueOf(q.Resume), `dispatch: Resume of queue "q"`)
		q.Suspend()
		go submit(q, j.note("ran"))
		assert.Empty(t, j.settled(), "the extra Resume was counted")
		q.Resume()
		assert.Len(t, j.settled(), 1)
	})
}

func TestQueueSuspendedByItsOwnTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := dispatch.NewSerial("q", dispatch.Inactive())
		var j journal
		q.Async(func() { q.Suspend(); j.note("goes on")() })
		for range 5 {
			q.Async(j.note("next"))
		}
		q.Activate()
		assert.Equal(t, []string{"goes on"}, j.settled())
		q.Resume()
		assert.Len(t, j.settled(), 5)
	})
}

func TestQueueInactiveHoldsItsWork(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var j journal
		go q.Sync(j.note("sync"))
		assert.Empty(t, j.settled())
		q.Async(j.note("async"))
		assert.Panics(t, q.Resume, "Resume is no way to activate")
		q.Suspend()
		q.Activate()
		q.Activate()
		assert.Empty(t, j.settled())
		q.Resume()
		assert.Len(t, j.settled(), 2)
	}, dispatch.Inactive())
}

func TestQueueAtFullWidthAcceptsNestedWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := dispatch.NewConcurrent("q", dispatch.WithWidth(2))
		var wg, bothIn sync.WaitGroup
		var o occupancy
		task := func() { o.during(func() { time.Sleep(time.Second) }) }
		bothIn.Add(2)
		for range 2 {
			q.Async(counted(&wg, func() {
				bothIn.Done()
				bothIn.Wait()
				for range 10 {
					q.Async(counted(&wg, task))
				}
				q.Apply(10, func(int) { task() })
				q.Sync(task)
			}))
		}
		wg.Wait()
		assert.EqualValues(t, 2, o.peak.Load())
	})
}

func TestQueueGoesOnAfterGoexit(t *testing.T) {
	everyShapeAndSubmission(t, func(t *testing.T, q *dispatch.Queue, submit submission) {
		var j journal
		go func() {
			defer q.BarrierAsync(j.note("next"))
			submit(q, runtime.Goexit)
		}()
		assert.Len(t, j.settled(), 1)
		q.BarrierSync(emptyTask)
	})
}

func TestQueueBacklogAndBackPressure(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var j journal
		q.Suspend()
		q.BarrierAsync(emptyTask)
		assert.NoError(t, q.AsyncBounded(t.Context(), 2, emptyTask))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, q.AsyncBounded(ctx, 2, j.note("timed out")), context.DeadlineExceeded)
		assert.ErrorIs(t, q.AsyncBounded(ctx, 9, j.note("done already")), context.DeadlineExceeded)
		go func() { assert.NoError(t, q.AsyncBounded(t.Context(), 2, j.note("waited"))) }()
		quiesce()
		assert.Equal(t, 2, q.Backlog())
		q.Resume()
		assert.Equal(t, []string{"waited"}, j.settled())

		var wg sync.WaitGroup
		for range 200 {
			assert.NoError(t, q.AsyncBounded(t.Context(), 3, counted(&wg, func() { time.Sleep(time.Millisecond) })))
			assert.LessOrEqual(t, q.Backlog(), 3)
		}
		wg.Wait()
		assert.Zero(t, q.Backlog())
	})
}

func TestQueueAdmitsProducersInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := dispatch.NewSerial("q", dispatch.Inactive())
		var j journal
		for i, limit := range []int{1, 1, 1, 100} {
			go func() { assert.NoError(t, q.AsyncBounded(t.Context(), limit, j.note(fmt.Sprint(i)))) }()
			synctest.Wait()
		}
		q.Activate()
		assert.Equal(t, []string{"0", "1", "2", "3"}, j.settled())
	})
}

func TestQueuePassesFromBubbleToBubble(t *testing.T) {
	q := dispatch.NewConcurrent("q")
	for range 3 {
		synctest.Test(t, func(t *testing.T) {
			var o occupancy
			for range 100 {
				q.Async(func() { o.during(func() { time.Sleep(time.Hour) }) })
			}
			q.BarrierSync(emptyTask)
			assert.EqualValues(t, 100, o.peak.Load())
		})
		q.Async(emptyTask)
		q.BarrierSync(emptyTask)
	}
}

func TestGlobalQueuesIgnoreBarriersAndSuspension(t *testing.T) {
	labels := map[string]bool{}
	for priority := dispatch.Background; priority <= dispatch.High; priority++ {
		q := dispatch.Global(priority)
		assert.Same(t, q, dispatch.Global(priority))
		labels[q.Label()] = true
		q.Resume()
		q.Suspend()
		var together sync.WaitGroup
		together.Add(len(everySubmission))
		for _, submit := range everySubmission {
			go submit(q, func() { together.Done(); together.Wait() })
		}
		together.Wait()
		q.BarrierSync(func() { q.BarrierSync(emptyTask) })
	}
	assert.Len(t, labels, 4)
}

func TestQueueMisuse(t *testing.T) {
	q := dispatch.NewSerial("q")
	for i, c := range []struct {
		cause string
		call  func()
	}{
		{"task is nil", func() { q.Async(nil) }},
		{"task is nil", func() { q.Sync(nil) }},
		{"task is nil", func() { dispatch.NewConcurrent("q").BarrierAsync(nil) }},
		{"task is nil", func() { q.BarrierSync(nil) }},
		{"task is nil", func() { _, _ = dispatch.SyncValue[int](q, nil) }},
		{"task is nil", func() { _ = q.AsyncBounded(t.Context(), 1, nil) }},
		{"limit 0", func() { _ = q.AsyncBounded(t.Context(), 0, emptyTask) }},
		{"zero Queue", func() { new(dispatch.Queue).Async(emptyTask) }},
		{"zero Queue", func() { new(dispatch.Queue).Sync(emptyTask) }},
		{"inactive", func() { dispatch.NewSerial("q", dispatch.Inactive()).Resume() }},
		{"no priority 7", func() { dispatch.Global(7) }},
		{"WithWidth", func() { dispatch.WithWidth(0) }},
		{"can't have width 2", func() { dispatch.NewSerial("q", dispatch.WithWidth(2)) }},
		{"WithTarget", func() { dispatch.WithTarget(nil) }},
		{"WithTarget", func() { dispatch.WithTarget(new(dispatch.Queue)) }},
		{"handler is nil", func() { dispatch.WithPanicHandler(nil) }},
		{"not on the main goroutine", func() { _ = dispatch.RunMain(t.Context()) }},
	} {
		assert.Regexp(t, "^dispatch: .*"+c.cause+".*; ", fmt.Sprint(panicValueOf(c.call)), "case %d", i)
	}
	q.Sync(emptyTask)
}

func TestSerialBacklogLosesNoTaskWhereverItIsInterrupted(t *testing.T) {
	const tasks = 400
	for name, interrupt := range map[string]func(*dispatch.Queue){
		"Suspend": (*dispatch.Queue).Suspend,
		"Goexit":  func(q *dispatch.Queue) { q.Suspend(); runtime.Goexit() },
	} {
		bubbleRun(t, name, func(t *testing.T) {
			for at := 65; at < 110; at++ { // in a long window
				q, ran := dispatch.NewSerial("q", dispatch.Inactive()), 0
				for i := range tasks {
					q.Async(func() {
						if ran++; assert.Equal(t, i+1, ran) && ran == at {
							interrupt(q)
						}
					})
				}
				q.Activate()
				quiesce()
				assert.Equal(t, tasks-at, q.Backlog())
				assert.Equal(t, at, ran)
				q.Resume()
				q.Sync(func() { assert.Equal(t, tasks, ran) })
			}
		})
	}
}

func TestQueuesAndPrioritiesPrintTheirNames(t *testing.T) {
	assert.Equal(t, "global.low high Priority(7)", fmt.Sprint(dispatch.Global(dispatch.Low), dispatch.High, dispatch.Priority(7)))
}

func TestFirstCountOfALongBacklogIsExact(t *testing.T) {
	const tasks = 400
	for name, check := range map[string]func(t *testing.T, q *dispatch.Queue, waiting int){
		"Backlog": func(t *testing.T, q *dispatch.Queue, waiting int) { assert.Equal(t, waiting, q.Backlog()) },
		"AsyncBounded": func(t *testing.T, q *dispatch.Queue, waiting int) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			assert.ErrorIs(t, q.AsyncBounded(ctx, waiting, emptyTask), context.DeadlineExceeded)
			assert.NoError(t, q.AsyncBounded(t.Context(), waiting+1, emptyTask))
		},
	} {
		bubbleRun(t, name, func(t *testing.T) {
			for blocked := 65; blocked < 110; blocked++ { // in a long window
				q, release := dispatch.NewSerial("q", dispatch.Inactive()), make(chan struct{})
				for i := 1; i <= tasks; i++ {
					q.Async(func() {
						if i == blocked {
							<-release
						}
					})
				}
				q.Activate()
				synctest.Wait()
				check(t, q, tasks-blocked)
				close(release)
			}
		})
	}
}
