package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// applyOnEach calls body once on Apply's caller and on each of n-1 helpers.
func applyOnEach(n int, body func(i int)) {
	var arrived sync.WaitGroup
	arrived.Add(n)
	dispatch.NewConcurrent("crew", dispatch.WithWidth(n)).Apply(n, func(i int) {
		arrived.Done()
		arrived.Wait()
		body(i)
	})
}

func TestApplyRunsEachIndexOnce(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		random := rand.New(rand.NewPCG(1, 0))
		for round := range 40 {
			calls := make([]int, random.IntN(1<<(round%16)))
			q.Apply(len(calls), func(i int) { calls[i]++ })
			require.Equal(t, slices.Repeat([]int{1}, len(calls)), calls)
		}
	})
}

func TestApplyGoesInOrderUnderASerialQueue(t *testing.T) {
	serial := dispatch.NewSerial("serial")
	for _, q := range []*dispatch.Queue{serial, dispatch.NewConcurrent("child", dispatch.WithTarget(serial)), dispatch.Main()} {
		var order []int
		q.Async(func() { order = append(order, -1) })
		q.Apply(5, func(i int) { order = append(order, i) })
		require.Equal(t, []int{-1, 0, 1, 2, 3, 4}, order, q.Label())
	}
}

func TestApplyNestsWithEveryProcessorBusy(t *testing.T) {
	var stop atomic.Bool
	var spinners dispatch.Group
	q := dispatch.NewConcurrent("q")
	for range runtime.GOMAXPROCS(0) {
		spinners.Async(q, func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	const n = 16
	calls := make([]int, n*n*n)
	q.Apply(n, func(i int) {
		q.Apply(n, func(j int) {
			q.Apply(n, func(k int) { calls[(i*n+j)*n+k]++ })
		})
	})
	stop.Store(true)
	spinners.Wait()
	require.Equal(t, slices.Repeat([]int{1}, len(calls)), calls)
}

func TestApplyFillsTheNarrowestWidth(t *testing.T) {
	for _, widths := range [][2]int{{3, 5}, {5, 3}} {
		bubbleRun(t, fmt.Sprint(widths), func(t *testing.T) {
			var o occupancy
			target := dispatch.NewConcurrent("target", dispatch.WithWidth(widths[0]))
			q := dispatch.NewConcurrent("q", dispatch.WithWidth(widths[1]), dispatch.WithTarget(target))
			q.Apply(20, func(int) { o.during(func() { time.Sleep(time.Second) }) })
			require.EqualValues(t, 3, o.peak.Load())
		})
	}
}

func TestApplyNestedRunsOnItsOwnPlaceAheadOfABarrier(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var o occupancy
		var calls atomic.Int32
		q := dispatch.NewConcurrent("q", dispatch.WithWidth(2))
		for range 2 {
			q.Async(func() {
				time.Sleep(time.Second) // until both places are taken and the barrier waits
				q.Apply(10, func(int) {
					o.during(func() { time.Sleep(time.Second) })
					calls.Add(1)
				})
			})
		}
		q.BarrierSync(func() { require.EqualValues(t, 20, calls.Load()) })
		require.EqualValues(t, 2, o.peak.Load())
	})
}

func TestApplyIndexMayWaitForALowerOne(t *testing.T) {
	for _, cancelAt := range []int{-1, 0, 7, 500} {
		bubbleRun(t, fmt.Sprint("cancel at ", cancelAt), func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if cancelAt < 0 {
				ctx = context.Background()
			}
			turns := make([]dispatch.Semaphore, 1001)
			turns[0].Signal()
			calls := 0
			err := dispatch.NewConcurrent("q", dispatch.WithWidth(4)).ApplyContext(ctx, 1000, func(i int) {
				turns[i].Wait()
				time.Sleep(time.Second)
				if calls++; i == cancelAt {
					cancel()
				}
				turns[i+1].Signal()
			})
			require.Equal(t, ctx.Err(), err)
			if cancelAt < 0 {
				require.Equal(t, 1000, calls)
			} else {
				require.Equal(t, cancelAt+4, calls)
			}
		})
	}
}

func TestApplyContextFailsOnlyIfAnIndexIsLeftOut(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		q.Suspend()
		q.Apply(0, func(int) { t.Error("there is no index") })
		require.ErrorIs(t, q.ApplyContext(expiring(t, time.Second), 3, func(int) { t.Error("q is suspended") }), context.DeadlineExceeded)
		q.Resume()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		require.NoError(t, q.ApplyContext(ctx, 3, func(i int) {
			if i == 2 {
				cancel()
			}
		}))
	})
}

func TestApplyHelpersCountAsItsCaller(t *testing.T) {
	outer := dispatch.NewSerial("outer")
	outer.Sync(func() {
		applyOnEach(3, func(int) {
			assert.NotPanics(t, func() { dispatch.AssertQueue(outer) })
			assert.Contains(t, panicValueOf(func() { outer.Sync(emptyTask) }), `holds queue "outer"`)
		})
		require.Contains(t, panicValueOf(func() { outer.Apply(1, func(int) {}) }), `deadlock: Apply on queue "outer"`)
	})
}

func failInApply() { panic(io.EOF) }

func TestApplyRelaysAPanicWithItsFirstStack(t *testing.T) {
	for culprit := range 3 {
		bubbleRun(t, fmt.Sprint(culprit), func(t *testing.T) {
			var ended atomic.Int32
			value := panicValueOf(func() {
				applyOnEach(3, func(i int) {
					if i == culprit {
						applyOnEach(1, func(int) { failInApply() })
					}
					time.Sleep(time.Second)
					ended.Add(1)
				})
			})
			require.EqualValues(t, 2, ended.Load())
			require.IsType(t, &dispatch.PanicError{}, value)
			require.Equal(t, io.EOF, errors.Unwrap(value.(error)))
			require.ErrorContains(t, value.(error), "failInApply")
		})
	}
}

func TestApplyPanicIsNotHiddenByAnExit(t *testing.T) {
	for culprit := range 2 {
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			applyOnEach(2, func(i int) {
				if i == culprit {
					failInApply()
				}
				runtime.Goexit()
			})
		}()
		require.IsType(t, &dispatch.PanicError{}, <-recovered)
	}
}

func TestApplyExitsWithACallAndTheQueueGoesOn(t *testing.T) {
	everyShape(t, func(t *testing.T, q *dispatch.Queue) {
		for culprit := range 4 {
			var caller sync.WaitGroup
			caller.Go(func() {
				q.Apply(4, func(i int) {
					if time.Sleep(time.Second); i == culprit {
						runtime.Goexit()
					}
				})
				t.Error("Apply returned")
			})
			caller.Wait()
			require.NoError(t, q.BarrierSyncContext(expiring(t, time.Second), emptyTask))
		}
	})
}

func TestApplyMisuse(t *testing.T) {
	q := dispatch.NewConcurrent("q")
	require.Contains(t, panicValueOf(func() { q.Apply(-1, func(int) {}) }), "dispatch: Apply of -1")
	require.Contains(t, panicValueOf(func() { q.Apply(1, nil) }), "dispatch: the body")
}
