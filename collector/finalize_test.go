package collector_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func TestFinalizersOfACycleRunOnceAndFindItHidden(t *testing.T) {
	table := maptable.StrongToWeak[int, node]()
	var ran atomic.Int32
	ring := newNodes(3)
	for i, n := range ring {
		n.next = ring[(i+1)%len(ring)]
		table.Store(i, n)
		for range 2 {
			collector.OnFinalize(n, func(w collector.Weak[node]) {
				assert.Nil(t, w.Load())
				_, visible := table.Load(i)
				assert.False(t, visible)
				ran.Add(1)
			}, collector.MakeWeak(n))
		}
	}
	collector.CollectExhaustively()
	assert.Zero(t, ran.Load())
	runtime.KeepAlive(ring)
	for range 2 {
		collector.CollectExhaustively()
		assert.EqualValues(t, 6, ran.Load())
	}
}

func TestTheArgumentMayBeAnInterface(t *testing.T) {
	got := make(chan error, 2)
	for _, arg := range []error{nil, context.Canceled} {
		collector.OnFinalize(new(node), func(err error) { got <- err }, arg)
	}
	collector.CollectExhaustively()
	require.Len(t, got, 2)
	assert.ElementsMatch(t, []error{nil, context.Canceled}, []error{<-got, <-got})
}

func TestStop(t *testing.T) {
	assert.False(t, collector.Finalizer{}.Stop())

	owner, arg := new(node), new(node)
	weakArg := collector.MakeWeak(arg)
	stopped := collector.OnFinalize(owner, func(*node) { t.Error("a stopped finalizer ran") }, arg)
	finished := whenDead(func() {})
	collector.CollectExhaustively()
	assert.NotNil(t, weakArg.Load())
	assert.False(t, finished.Stop())
	assert.True(t, stopped.Stop())
	runtime.KeepAlive(owner)
	collector.CollectExhaustively()
	assert.Nil(t, weakArg.Load())
	assert.False(t, stopped.Stop())
}

func TestEachFinalizerIsEitherRunOrStopped(t *testing.T) {
	keepDoing(t, collector.CollectExhaustively)
	outcomes := make([]atomic.Int32, 5000)
	var finalizers []collector.Finalizer
	for i := range outcomes {
		finalizers = append(finalizers, whenDead(func() { outcomes[i].Add(1); runtime.Gosched() }))
	}
	gcUntil(t, func() bool { return outcomes[0].Load() > 0 })
	for i, f := range finalizers {
		if f.Stop() {
			outcomes[i].Add(1)
		}
	}
	collector.CollectExhaustively()
	for i := range outcomes {
		require.EqualValues(t, 1, outcomes[i].Load())
	}
}

func TestOnFinalizeMisuse(t *testing.T) {
	const name = "collector.OnFinalize"
	p := new(node)
	assertMisuse(t, func() { collector.OnFinalize(p, func(*node) {}, p) }, name, "argument refers")
	assertMisuse(t, func() { collector.OnFinalize(p, func(*int) {}, &p.id) }, name, "argument refers")
	assertMisuse(t, func() { collector.OnFinalize(p, func([1]any) {}, [1]any{p}) }, name, "argument refers")
	assertMisuse(t, func() { collector.OnFinalize(p, func(id int) { p.id = id }, 0) }, name, "function captures")
	assertMisuse(t, func() { collector.OnFinalize(p, nil, 0) }, name, "function is nil")
	assertMisuse(t, func() { collector.OnFinalize((*node)(nil), call, nil) }, name, "object is nil")
	assertMisuse(t, func() { collector.OnFinalize(new(empty), call, nil) }, name, "size zero")
}

func TestTinyObjectsMayDieLateButAreAccepted(t *testing.T) {
	type tiny struct{ n int16 }
	var run []*tiny
	for range 64 {
		run = append(run, new(tiny))
	}
	i := 0 // ends at two that share a block; under -race none do
	for i < len(run)-2 && uintptr(unsafe.Pointer(run[i]))/16 != uintptr(unsafe.Pointer(run[i+1]))/16 {
		i++
	}
	object, neighbour := run[i], run[i+1]
	f := collector.OnFinalize(object, func(int) { runtime.KeepAlive(neighbour) }, 0)
	defer f.Stop()
	assert.NoError(t, collector.CollectExhaustivelyContext(t.Context()))
}

func TestABlockedHookHoldsUpNothingElse(t *testing.T) {
	pauseGC(t)
	release := make(chan struct{})
	var blocked, others atomic.Int32
	table := maptable.WeakToStrong[node, int]()
	for round := range int32(2) {
		for range 100 {
			whenDead(func() { blocked.Add(1); <-release })
			whenDead(func() { others.Add(1) })
		}
		table.Store(new(node), 0)
		runtime.AddCleanup(new(node), call, func() { others.Add(1) })
		gcUntil(t, func() bool {
			return blocked.Load() == 100*(round+1) && others.Load() == 101*(round+1) && table.Len() == 0
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, collector.CollectExhaustivelyContext(ctx), context.DeadlineExceeded)
	close(release)
	collector.CollectExhaustively()
}

func TestHooksMayExit(t *testing.T) {
	var ran atomic.Int32
	for range 100 {
		whenDead(func() { ran.Add(1); runtime.Goexit() })
	}
	collector.CollectExhaustively()
	assert.EqualValues(t, 100, ran.Load())
}

func TestHooksThatShareAMutexDoNotMultiplyGoroutines(t *testing.T) {
	const hooks = 100_000
	pauseGC(t)
	var mu sync.Mutex
	var ran, peak int
	for range hooks {
		whenDead(func() {
			mu.Lock()
			defer mu.Unlock()
			if ran++; ran == 1 {
				time.Sleep(30 * time.Millisecond) // a holder that loses its CPU
			}
			peak = max(peak, runtime.NumGoroutine())
		})
	}
	collector.CollectExhaustively()
	assert.Equal(t, hooks, ran)
	assert.Less(t, peak, hooks/10)
}

// panics collects the values of the panics in hooks until the test ends.
func panics(t *testing.T) <-chan string {
	seen := make(chan string, 10)
	collector.SetPanicHandler(func(value any) { seen <- fmt.Sprintf("%v\n%s", value, debug.Stack()) })
	t.Cleanup(func() { collector.SetPanicHandler(nil) })
	return seen
}

func faultyHook() { panic("hook failed") }

func TestPanicHandlerGetsValueAndStack(t *testing.T) {
	seen, before := panics(t), collector.ReadStats()
	whenDead(faultyHook)
	whenDead(faultyHook)
	collector.CollectExhaustively()
	require.Len(t, seen, 2)
	assert.Regexp(t, "(?s)^hook failed.*faultyHook", <-seen)
	assert.Equal(t, before.HookPanics+2, collector.ReadStats().HookPanics)
}

func TestCollectingFromAHookPanics(t *testing.T) {
	seen := panics(t)
	whenDead(collector.CollectExhaustively)
	table := maptable.WeakToStrong[node, int](maptable.WithRemovalHook(func(*node, int, maptable.Cause) {
		collector.CollectExhaustively()
	}))
	table.Store(new(node), 0)
	collector.CollectExhaustively()
	runtime.KeepAlive(table)
	require.Len(t, seen, 2)
	assert.Contains(t, <-seen, "collector.CollectExhaustively: called from a finalizer")
}

var children = map[string]func(){
	"no handler": func() {
		whenDead(faultyHook)
		collector.CollectExhaustively()
	},
	"handler that panics": func() {
		collector.SetPanicHandler(func(value any) { panic(value) })
		whenDead(faultyHook)
		collector.CollectExhaustively()
	},
}

func TestAnUnhandledPanicInAHookCrashesTheProgram(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("no child processes")
	}
	for name := range children {
		output, err := runChild(name)
		assert.EqualError(t, err, "exit status 2", name)
		assert.Regexp(t, "(?s)panic: hook failed.*faultyHook", output, name)
	}
}
