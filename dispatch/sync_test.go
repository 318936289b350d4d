package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/internal/local"
	"github.com/stretchr/testify/assert"
)

func TestSyncRunsOnItsCaller(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		for _, submit := range []submission{viaSync, viaBarrierSync} {
			for range 2 { // idle, then busy
				var ranOn local.ID
				submit(q, func() { ranOn = local.Self() })
				assert.Equal(t, local.Self(), ranOn)
				q.BarrierAsync(func() { time.Sleep(time.Second) })
			}
			q.BarrierSync(emptyTask)
		}
	})
}

func TestSyncValueReturnsBothResults(t *testing.T) {
	q, task := dispatch.NewSerial("q"), func() (int, error) { return 7, io.EOF }
	value, err := dispatch.SyncValue(q, task)
	assert.Equal(t, 7, value)
	assert.Equal(t, io.EOF, err)

	ctx, cancel := context.WithCancel(t.Context())
	value, err = dispatch.SyncValueContext(ctx, q, func() (int, error) { cancel(); return 8, nil })
	assert.Equal(t, 8, value)
	assert.NoError(t, err, "a task that has started counts")
	value, err = dispatch.SyncValueContext(ctx, q, task)
	assert.Zero(t, value)
	assert.Equal(t, context.Canceled, err)
}

func TestSyncThatGivesUpConsumesNothing(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var j journal
		release := make(chan struct{})
		child := dispatch.NewConcurrent("child", dispatch.WithTarget(q))
		q.BarrierAsync(func() { <-release })
		for _, wait := range []func(context.Context, func()) error{q.SyncContext, q.BarrierSyncContext, child.SyncContext, child.BarrierSyncContext} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			assert.Equal(t, context.DeadlineExceeded, wait(ctx, j.note("gave up")))
			cancel()
		}
		close(release)
		assert.NoError(t, child.BarrierSyncContext(t.Context(), j.note("child")))
		assert.NoError(t, q.BarrierSyncContext(t.Context(), j.note("q")))
		assert.Equal(t, []string{"child", "q"}, j.settled())
	})
}

func TestSyncBarrierThatGivesUpLetsReadersIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, release := dispatch.NewConcurrent("q"), make(chan struct{})
		defer close(release)
		var j journal
		ctx, cancel := context.WithCancel(t.Context())
		q.Async(func() { <-release })
		go func() { assert.Error(t, q.BarrierSyncContext(ctx, j.note("barrier"))) }()
		quiesce()
		q.Async(j.note("reader"))
		go q.Sync(j.note("reader"))
		assert.Empty(t, j.settled())
		cancel()
		assert.Equal(t, []string{"reader", "reader"}, j.settled())
	})
}

func TestSyncNestedRunsAheadOfBarrier(t *testing.T) {
	for name, outer := range map[string]submission{"Sync": viaSync, "Async": viaAsync} {
		bubbleRun(t, name, func(t *testing.T) {
			q, release := dispatch.NewConcurrent("q"), make(chan struct{})
			var j journal
			go outer(q, func() {
				<-release
				q.Sync(j.note("inner"))
				dispatch.NewSerial("child", dispatch.WithTarget(q)).Sync(j.note("child"))
			})
			quiesce()
			q.BarrierAsync(j.note("barrier"))
			close(release)
			assert.Equal(t, []string{"inner", "child", "barrier"}, j.settled())
		})
	}
}

func TestSyncCertainDeadlockPanics(t *testing.T) {
	a, b, rw := dispatch.NewSerial("a"), dispatch.NewSerial("b"), dispatch.NewConcurrent("rw")
	onA, alsoOnA := dispatch.NewSerial("onA", dispatch.WithTarget(a)), dispatch.NewConcurrent("alsoOnA", dispatch.WithTarget(a))
	onRW := dispatch.NewSerial("onRW", dispatch.WithTarget(rw))
	plain, barriers := []submission{viaSync, viaAsync}, []submission{viaBarrierSync, viaBarrierAsync}
	for _, c := range []struct {
		name, call  string
		held, asked *dispatch.Queue
		outers      []submission
		inner       submission
	}{
		{"serial", "Sync", a, a, plain, viaSync},
		{"barrier on serial", "BarrierSync", a, a, barriers, viaBarrierSync},
		{"A, B, A", "Sync", a, a, plain, func(q *dispatch.Queue, task func()) { b.Sync(func() { q.Sync(task) }) }},
		{"from Apply", "Sync", a, a, plain, func(q *dispatch.Queue, task func()) { rw.Apply(1, func(int) { q.Sync(task) }) }},
		{"value", "Sync", a, a, plain, func(q *dispatch.Queue, _ func()) { _, _ = dispatch.SyncValue(q, func() (int, error) { return 0, nil }) }},
		{"context", "Sync", a, a, plain, func(q *dispatch.Queue, task func()) { _ = q.SyncContext(t.Context(), task) }},
		{"onto target", "Sync", onA, a, plain, viaSync},
		{"onto child", "Sync", a, onA, plain, viaSync},
		{"onto sibling", "Sync", onA, alsoOnA, plain, viaSync},
		{"getter in barrier", "Sync", rw, rw, barriers, viaSync},
		{"child in barrier", "Sync", rw, onRW, barriers, viaSync},
		{"barrier in barrier", "BarrierSync", rw, rw, barriers, viaBarrierSync},
		{"barrier in reader", "BarrierSync", rw, rw, plain, viaBarrierSync},
		{"barrier in child", "BarrierSync", onRW, rw, plain, viaBarrierSync},
		{"full backlog", "AsyncBounded with a full backlog", a, a, plain, func(q *dispatch.Queue, task func()) {
			q.Async(emptyTask)
			_ = q.AsyncBounded(t.Context(), 1, task)
		}},
	} {
		bubbleRun(t, c.name, func(t *testing.T) {
			want := fmt.Sprintf(`dispatch: deadlock: %s on queue %q would wait for its own caller, which holds queue %q; `, c.call, c.asked.Label(), c.held.Label())
			for _, outer := range c.outers {
				got := make(chan any, 1)
				outer(c.held, func() { got <- panicValueOf(func() { c.inner(c.asked, func() { t.Error("ran") }) }) })
				assert.Contains(t, fmt.Sprint(<-got), want)
				c.held.BarrierSync(emptyTask)
				c.asked.BarrierSync(emptyTask)
			}
		})
	}
}

func TestSyncTellsNamesakesApart(t *testing.T) {
	ran := false
	dispatch.NewSerial("twin").Sync(func() { dispatch.NewSerial("twin").Sync(func() { ran = true }) })
	assert.True(t, ran)
}

func panicWithEOF() { panic(io.EOF) }

func TestSyncPanicReachesCallerWithItsStack(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		for _, submit := range []submission{viaSync, viaBarrierSync, viaSync} {
			assert.PanicsWithValue(t, io.EOF, func() {
				defer func() { assert.Contains(t, string(debug.Stack()), "panicWithEOF") }()
				submit(q, panicWithEOF)
			})
			dispatch.AssertNotQueue(q)
		}
	}, dispatch.WithPanicHandler(func(any) { t.Error("the handler took a synchronous panic") }))
}

func TestAssertsFollowHolds(t *testing.T) {
	a, rw := dispatch.NewSerial("a"), dispatch.NewConcurrent("rw")
	onA, onRW := dispatch.NewConcurrent("onA", dispatch.WithTarget(a)), dispatch.NewConcurrent("onRW", dispatch.WithTarget(rw))
	insideRW := func(q *dispatch.Queue, task func()) { rw.Sync(func() { q.Sync(task) }) }
	aroundRW := func(q *dispatch.Queue, task func()) { q.Sync(func() { rw.Sync(task) }) }
	spawned := func(q *dispatch.Queue, task func()) { q.Sync(func() { go task(); synctest.Wait() }) }
	for _, c := range []struct {
		name         string
		submit       submission
		q, asked     *dispatch.Queue
		on, isolated bool
	}{
		{"serial Sync", viaSync, a, a, true, true},
		{"serial Async", viaAsync, a, a, true, true},
		{"reader", viaAsync, rw, rw, true, false},
		{"BarrierAsync", viaBarrierAsync, rw, rw, true, true},
		{"BarrierSync", viaBarrierSync, rw, rw, true, true},
		{"serial target", viaAsync, onA, a, true, true},
		{"concurrent target", viaBarrierSync, onRW, rw, true, false},
		{"child", viaSync, a, onA, false, false},
		{"enclosing reader", insideRW, a, rw, true, false},
		{"enclosing serial", aroundRW, a, a, true, true},
		{"stranger", viaAsync, a, rw, false, false},
		{"new goroutine", spawned, a, a, false, false},
	} {
		bubbleRun(t, c.name, func(t *testing.T) {
			done := make(chan struct{})
			passes := func(check func(*dispatch.Queue)) bool {
				value := panicValueOf(func() { check(c.asked) })
				return value == nil || !assert.Regexp(t, `^dispatch: .* queue "`+c.asked.Label()+`"`, value)
			}
			c.submit(c.q, func() {
				defer close(done)
				assert.Equal(t, c.on, passes(dispatch.AssertQueue))
				assert.Equal(t, !c.on, passes(dispatch.AssertNotQueue))
				assert.Equal(t, c.isolated, passes(dispatch.AssertBarrier))
			})
			<-done
			assert.True(t, passes(dispatch.AssertNotQueue))
		})
	}
}

func TestSyncHereKeepsItsClosureOnTheStack(t *testing.T) {
	for _, q := range []*dispatch.Queue{queueOfWidth(1, nil), queueOfWidth(0, nil), queueOfWidth(1, queueOfWidth(2, nil))} {
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			ran := false
			if q.SyncHere(func() { ran = true }); !ran {
				t.Error("the task did not run")
			}
		}))
	}
	assert.Contains(t, panicValueOf(func() { queueOfWidth(1, dispatch.Main()).SyncHere(emptyTask) }), "use Sync")
}
