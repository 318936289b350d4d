package dispatch_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/require"
)

// expiring returns a context that times out after d.
func expiring(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// taskWithCapture returns task with an object that only it holds, and a function
// that collects and reports whether that object is gone.
func taskWithCapture(task func()) (wrapped func(), freed func() bool) {
	object := new([1024]byte)
	ref := weak.Make(object)
	return func() {
			task()
			runtime.KeepAlive(object)
		}, func() bool {
			runtime.GC()
			return ref.Value() == nil
		}
}

func TestGroupEmptyWaitsNoTimeAndNotifiesAtOnce(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var g dispatch.Group
		var j journal
		g.Wait()
		require.NoError(t, g.WaitContext(expiring(t, 0)))
		g.Notify(q, j.note("notice"))
		require.Equal(t, []string{"notice"}, j.settled())
	})
}

func TestGroupTimesOutThenSucceedsAndIsReused(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var g dispatch.Group
		for round := range 3 {
			done := 0
			g.Async(q, func() {
				time.Sleep(time.Minute)
				g.Async(q, func() { // extends the wait
					time.Sleep(time.Minute)
					done = round + 1
				})
			})
			require.ErrorIs(t, g.WaitContext(expiring(t, 90*time.Second)), context.DeadlineExceeded)
			g.Wait()
			require.Equal(t, round+1, done)
		}
	})
}

func TestGroupExtraLeaveChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g dispatch.Group
		var j journal
		q := dispatch.NewSerial("q")
		for _, round := range []string{"first", "second"} {
			g.Enter()
			g.Notify(q, j.note(round))
			require.Empty(t, j.settled())
			g.Leave()
			require.Contains(t, panicValueOf(g.Leave), "dispatch: Leave of an empty Group")
			require.Equal(t, []string{round}, j.settled())
		}
	})
}

// Waits and notices end at the first zero, even if the group fills again at once.
func TestGroupMatchesAModel(t *testing.T) {
	for seed := range uint64(20) {
		bubbleRun(t, fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var g dispatch.Group
			var j journal
			var woken atomic.Int32
			var members, waiters, wantWoken int32
			var pending, want []string
			q := dispatch.NewSerial("q")
			for step := 0; step < 200 || members > 0; step++ {
				switch op := random.IntN(8); {
				case op < 2:
					g.Enter()
					members++
				case op < 5 && members > 0:
					g.Leave()
					members--
				case op == 5:
					pending = append(pending, fmt.Sprint(step))
					g.Notify(q, j.note(fmt.Sprint(step)))
				case op == 6:
					waiters++
					go func() { g.Wait(); woken.Add(1) }()
					synctest.Wait()
				default:
					require.Equal(t, members > 0, g.WaitContext(expiring(t, time.Second)) != nil)
					require.Equal(t, want, append([]string(nil), j.settled()...))
					require.Equal(t, wantWoken, woken.Load())
					want = nil
				}
				if members == 0 {
					want, pending, wantWoken = append(want, pending...), nil, waiters
				}
			}
		})
	}
}

func TestGroupNotifyRacesWithLeave(t *testing.T) {
	var g dispatch.Group
	q, notified := dispatch.NewConcurrent("q"), make(chan int)
	for round := range 20_000 {
		written := -1
		g.Async(q, func() { written = round })
		g.Notify(q, func() { notified <- written })
		require.Equal(t, round, <-notified)
	}
}

func TestGroupNoticeOutlivesTheGroup(t *testing.T) {
	q, notified := dispatch.NewSerial("q", dispatch.Inactive()), make(chan struct{})
	g := new(dispatch.Group)
	g.Async(q, emptyTask)
	g.Notify(dispatch.NewSerial("other"), func() { close(notified) })
	runtime.GC()
	q.Activate()
	<-notified
}

func TestGroupLetsGoOfFinishedWork(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var g dispatch.Group
		member, memberFreed := taskWithCapture(emptyTask)
		notice, noticeFreed := taskWithCapture(emptyTask)
		g.Async(q, member)
		g.Notify(q, notice)
		quiesce()
		require.True(t, memberFreed())
		require.True(t, noticeFreed())
		g.Wait()
	})
}

func TestGroupIsLeftAfterPanicOrGoexit(t *testing.T) {
	var handled any
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		var g dispatch.Group
		handled = nil
		g.Async(q, runtime.Goexit)
		g.Async(q, func() { panic("boom") })
		g.Wait()
		require.Equal(t, "boom", handled)
	}, dispatch.WithPanicHandler(func(value any) {
		time.Sleep(time.Second)
		handled = value
	}))
}

func TestGroupWakesNobodyDuringACrash(t *testing.T) {
	if aloneInProcess(t, func(output string, err error) {
		require.Error(t, err)
		require.Contains(t, output, "panic: slow boom")
		require.NotContains(t, output, "woken")
	}) {
		var g dispatch.Group
		g.Async(dispatch.NewSerial("q"), func() { panic(slowToPrint{}) })
		g.Wait()
		fmt.Println("woken")
	}
}

// slowToPrint gives other goroutines a chance to run during a crash.
type slowToPrint struct{}

func (slowToPrint) Error() string {
	for range 10_000 {
		runtime.Gosched()
	}
	return "slow boom"
}

func TestGroupKeepsNothingOfABubbleAfterAFailedWait(t *testing.T) {
	var g dispatch.Group
	g.Enter()
	for range 2 {
		synctest.Test(t, func(t *testing.T) { require.Error(t, g.WaitContext(expiring(t, time.Hour))) })
	}
	g.Leave()
}

func TestGroupMisuse(t *testing.T) {
	var g dispatch.Group
	q := dispatch.NewSerial("q")
	for _, misuse := range []func(){
		func() { g.Async(q, nil) },
		func() { g.Async(nil, emptyTask) },
		func() { g.Async(new(dispatch.Queue), emptyTask) },
		func() { g.Notify(q, nil) },
		func() { g.Notify(nil, emptyTask) },
	} {
		require.Contains(t, panicValueOf(misuse), "dispatch: ")
		require.NoError(t, g.WaitContext(expiring(t, 0)))
	}
}
