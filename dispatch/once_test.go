package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnceLatecomersWaitAndSeeItsWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var once dispatch.Once
		var callers sync.WaitGroup
		calls := 0
		slow := func() { time.Sleep(time.Hour); calls++ }
		for range 10 {
			callers.Go(func() {
				once.Do(slow)
				assert.Equal(t, 1, calls)
			})
		}
		synctest.Wait()
		require.ErrorIs(t, once.DoContext(expiring(t, time.Minute), slow), context.DeadlineExceeded)
		callers.Wait()
		require.NoError(t, once.DoContext(expiring(t, 0), slow))
		require.Equal(t, 1, calls)
	})
}

func TestOnceUnderContention(t *testing.T) {
	onces, calls := make([]dispatch.Once, 5000), make([]int, 5000)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range onces {
				onces[i].Do(func() { runtime.Gosched(); calls[i]++ })
				assert.Equal(t, 1, calls[i])
			}
		})
	}
	callers.Wait()
}

func TestOnceReentryPanics(t *testing.T) {
	for name, through := range map[string]func(func()){
		"directly":        func(fn func()) { fn() },
		"another Once":    new(dispatch.Once).Do,
		"Sync":            dispatch.NewSerial("q").Sync,
		"the main queue":  dispatch.Main().Sync,
		"Apply's helpers": func(fn func()) { applyOnEach(2, func(int) { fn() }) },
	} {
		var once dispatch.Once
		value := panicValueOf(func() { once.Do(func() { through(func() { once.Do(emptyTask) }) }) })
		require.Contains(t, fmt.Sprint(value), "dispatch: deadlock: a Once", name)
	}
}

func TestOnceThatFailedFailsEveryCall(t *testing.T) {
	for want, fail := range map[string]func(){"boom": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		bubbleRun(t, want, func(t *testing.T) {
			var once dispatch.Once
			go panicValueOf(func() { once.Do(func() { time.Sleep(time.Second); fail() }) })
			synctest.Wait()
			for range 2 { // as a waiter, and afterwards
				require.Contains(t, panicValueOf(func() { once.Do(emptyTask) }), want)
			}
		})
	}
}

func TestOnceValuesComputeOnceAndLetGo(t *testing.T) {
	calls := 0
	count, freed := taskWithCapture(func() { calls++ })
	one := dispatch.OnceValue(func() int { count(); return calls })
	two := dispatch.OnceValues(func() (int, error) { count(); return calls, io.EOF })
	for range 2 {
		require.Equal(t, 1, one())
		n, err := two()
		require.Equal(t, 2, n)
		require.Equal(t, io.EOF, err)
		require.True(t, freed())
	}
	failing := dispatch.OnceValue(func() int { panic(io.EOF) })
	for range 2 {
		require.PanicsWithValue(t, io.EOF, func() { failing() })
	}
}

func TestOnceMisuse(t *testing.T) {
	for _, misuse := range []func(){
		func() { new(dispatch.Once).Do(nil) },
		func() { dispatch.OnceValue[int](nil) },
		func() { dispatch.OnceValues[int, error](nil) },
	} {
		require.Contains(t, panicValueOf(misuse), "dispatch: ")
	}
}
