package dispatch_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

// queueOfWidth takes 0 for the default width, and nil for no target.
func queueOfWidth(width int, target *dispatch.Queue) *dispatch.Queue {
	var options []dispatch.Option
	if target != nil {
		options = append(options, dispatch.WithTarget(target))
	}
	if width == 1 {
		return dispatch.NewSerial("serial", options...)
	}
	if width > 1 {
		options = append(options, dispatch.WithWidth(width))
	}
	return dispatch.NewConcurrent("concurrent", options...)
}

func TestTargetChainRunsAtItsNarrowestWidth(t *testing.T) {
	const tasks = 12
	widths := []int{1, 3, 5, 0}
	for i := range 4 * 4 * 4 {
		chain := []int{widths[i%4], widths[i/4%4], widths[i/16]}
		bubbleRun(t, fmt.Sprint(chain), func(t *testing.T) {
			var q *dispatch.Queue
			want := tasks
			for _, width := range chain {
				if q = queueOfWidth(width, q); width > 0 {
					want = min(want, width)
				}
			}
			for _, name := range []string{"Async", "Sync"} {
				var wg sync.WaitGroup
				var o occupancy
				for range tasks {
					go everySubmission[name](q, counted(&wg, func() { o.during(func() { time.Sleep(time.Second) }) }))
				}
				wg.Wait()
				assert.EqualValues(t, want, o.peak.Load(), name)
			}
			var o occupancy
			q.Apply(tasks, func(int) { o.during(func() { time.Sleep(time.Second) }) })
			assert.LessOrEqual(t, int(o.peak.Load()), want, "Apply")
		})
	}
}

func TestTargetHoldsBackItsChildren(t *testing.T) {
	for name, block := range map[string]func(target *dispatch.Queue, release <-chan struct{}){
		"suspended": func(q *dispatch.Queue, release <-chan struct{}) { q.Suspend(); <-release; q.Resume() },
		"barrier":   func(q *dispatch.Queue, release <-chan struct{}) { q.BarrierSync(func() { <-release }) },
		"sibling": func(q *dispatch.Queue, release <-chan struct{}) {
			queueOfWidth(1, q).Async(func() { <-release })
			q.BarrierAsync(emptyTask)
		},
	} {
		t.Run(name, func(t *testing.T) {
			everyShapeAndSubmission(t, func(t *testing.T, target *dispatch.Queue, submit submission) {
				var j journal
				release := make(chan struct{})
				go block(target, release)
				quiesce()
				go submit(queueOfWidth(0, target), j.note("child"))
				assert.Empty(t, j.settled())
				close(release)
				assert.Len(t, j.settled(), 1)
			})
		})
	}
}

func TestTargetSuspendedStopsAChildInMidBacklog(t *testing.T) {
	everyShape(t, func(t *testing.T, target *dispatch.Queue) {
		var j journal
		child := dispatch.NewSerial("child", dispatch.WithTarget(target), dispatch.Inactive())
		child.Async(target.Suspend)
		child.Async(j.note("second"))
		child.Async(j.note("third"))
		child.Activate()
		assert.Empty(t, j.settled())
		target.Resume()
		assert.Equal(t, []string{"second", "third"}, j.settled())
	})
}

func TestTargetKeepsRunningBesideAChildsBarrier(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		target, release := dispatch.NewConcurrent("target"), make(chan struct{})
		defer close(release)
		for _, submit := range everySubmission {
			go submit(queueOfWidth(0, target), j.noteAndWait("child", release))
		}
		assert.Len(t, j.settled(), 4)
		target.Async(j.note("target"))
		assert.Len(t, j.settled(), 1)
	})
}

func TestTargetChildSuspendedWhileWaitingStartsNothing(t *testing.T) {
	for name, submit := range everySubmission {
		bubbleRun(t, name, func(t *testing.T) {
			var j journal
			target, release := dispatch.NewSerial("target"), make(chan struct{})
			child := queueOfWidth(0, target)
			target.Async(func() { <-release })
			go submit(child, j.note("child"))
			quiesce()
			child.Suspend()
			close(release)
			target.Async(j.note("target"))
			assert.Equal(t, []string{"target"}, j.settled())
			child.Resume()
			assert.Equal(t, []string{"child"}, j.settled())
		})
	}
}

func TestTargetWaiterThatGivesUpWhileSuspendedHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		target := dispatch.NewSerial("target", dispatch.Inactive())
		middle := queueOfWidth(1, target)
		child := queueOfWidth(1, middle)
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error)
		go func() { result <- child.SyncContext(ctx, func() { t.Error("it ran") }) }()
		quiesce()
		middle.Suspend()
		target.Activate()
		quiesce()
		cancel()
		assert.ErrorIs(t, <-result, context.Canceled)
		middle.Resume()
		child.Sync(emptyTask) // or the bubble deadlocks
	})
}

func TestTargetThatIsSerialKeepsSyncBehindEarlierTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		var want []string
		target := dispatch.NewSerial("target", dispatch.Inactive())
		child := queueOfWidth(0, target)
		for i := range 100 {
			want = append(want, fmt.Sprint(i))
			child.Async(j.note(want[i]))
		}
		go child.Sync(j.note("sync"))
		quiesce()
		target.Activate()
		assert.Equal(t, append(want, "sync"), j.settled())
	})
}
