package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/internal/local"
	"github.com/stretchr/testify/assert"
)

func TestMainQueueRunsEverythingOnTheMainGoroutine(t *testing.T) {
	main := dispatch.Main()
	main.Resume()
	main.Suspend() // both ignored
	var wg sync.WaitGroup
	ran := 0
	for _, q := range []*dispatch.Queue{main, queueOfWidth(1, main), queueOfWidth(0, main), queueOfWidth(3, queueOfWidth(0, main))} {
		for _, submit := range everySubmission {
			for range 20 {
				go submit(q, counted(&wg, func() {
					ran++
					assert.Equal(t, local.MainGoroutine, local.Self())
					assert.NotPanics(t, func() { dispatch.AssertQueue(q); dispatch.AssertBarrier(main) })
				}))
			}
		}
	}
	wg.Wait()
	assert.Equal(t, 4*4*20, ran)
}

func TestMainQueueStopsAndKeepsWhatIsLeft(t *testing.T) {
	main := dispatch.Main()
	var ran []int
	onMainGoroutine(func() {
		ctx, stop := context.WithCancel(t.Context())
		main.Async(func() { stop(); ran = append(ran, 1) })
		main.Async(func() { ran = append(ran, 2) })
		assert.Equal(t, context.Canceled, dispatch.RunMain(ctx))
		assert.Equal(t, context.Canceled, dispatch.RunMain(ctx))
		assert.Equal(t, []int{1}, ran)

		ctx, stop = context.WithTimeout(t.Context(), time.Millisecond)
		defer stop()
		gaveUp := make(chan error)
		go func() { gaveUp <- main.SyncContext(ctx, func() { ran = append(ran, 3) }) }()
		assert.Equal(t, context.DeadlineExceeded, <-gaveUp)
	})
	main.Sync(emptyTask)
	assert.Equal(t, []int{1, 2}, ran)
}

func TestMainQueueCertainDeadlocksPanic(t *testing.T) {
	main, outer := dispatch.Main(), dispatch.NewSerial("outer")
	child := dispatch.NewSerial("child", dispatch.WithTarget(main))
	refused := func(want string, call func()) { assert.Regexp(t, want, fmt.Sprint(panicValueOf(call))) }
	onMainGoroutine(func() {
		refused(`deadlock: Sync on queue "child" waits for the main goroutine`, func() { child.Sync(emptyTask) })
	})
	outer.Sync(func() {
		main.Sync(func() {
			refused(`deadlock: Sync on queue "main" .* holds queue "main"`, func() { main.Sync(emptyTask) })
			refused(`deadlock: Sync on queue "child" .* holds queue "main"`, func() { child.Sync(emptyTask) })
			refused(`deadlock: Sync on queue "outer" .* holds queue "outer"`, func() { outer.Sync(emptyTask) })
			refused(`RunMain is called from a task`, func() { _ = dispatch.RunMain(t.Context()) })
		})
	})
	main.Sync(func() { outer.Sync(emptyTask) })
}

func TestMainQueueRelaysAPanicToItsSyncCaller(t *testing.T) {
	var relayed *dispatch.PanicError
	err, _ := panicValueOf(func() { dispatch.Main().Sync(panicWithEOF) }).(error)
	if assert.ErrorAs(t, err, &relayed) {
		assert.ErrorIs(t, err, io.EOF)
		assert.Contains(t, err.Error(), "panicWithEOF")
	}
	dispatch.Main().Sync(emptyTask)
}

func TestMainQueueGoesOnAfterGoexit(t *testing.T) {
	if !aloneInProcess(t, func(output string, _ error) { assert.Contains(t, output, "returned: false, went on: true") }) {
		return
	}
	var wg sync.WaitGroup
	returned, wentOn := false, false
	dispatch.Main().Async(runtime.Goexit)
	go counted(&wg, func() { dispatch.Main().Sync(runtime.Goexit); returned = true })()
	wg.Wait()
	dispatch.Main().Sync(func() { wentOn = true })
	fmt.Printf("returned: %v, went on: %v\n", returned, wentOn)
	os.Exit(0) // the main goroutine can no longer return to TestMain
}
