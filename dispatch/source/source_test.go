package source_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onBubbleQueue runs test in a bubble, with a concurrent queue, on which nothing
// but the source keeps handlers apart.
func onBubbleQueue(t *testing.T, test func(t *testing.T, q *dispatch.Queue)) {
	synctest.Test(t, func(t *testing.T) { test(t, dispatch.NewConcurrent(t.Name(), dispatch.WithWidth(4))) })
}

// A journal records the calls of handlers in a bubble.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
}

func (j *journal[T]) add(entry T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

func (j *journal[T]) adding(entry T) func() { return func() { j.add(entry) } }

// take returns the new entries, once the bubble is at rest.
func (j *journal[T]) take() (entries []T) {
	synctest.Wait()
	j.mu.Lock()
	defer j.mu.Unlock()
	entries, j.entries = j.entries, nil
	return entries
}

func TestHandlersRunInOrderOnTheQueue(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		var calls journal[string]
		proceed := make(chan struct{})
		blocking := func(name string) func() {
			return func() { dispatch.AssertQueue(q); calls.add(name); <-proceed }
		}
		s := source.NewAdd(q, func(int) { blocking("event")() },
			source.WithRegistrationHandler(blocking("registration")), source.WithCancelHandler(blocking("cancel")))
		s.Merge(1)
		assert.Empty(t, calls.take())
		s.Resume()
		assert.Equal(t, []string{"registration"}, calls.take())
		proceed <- struct{}{}
		assert.Equal(t, []string{"event"}, calls.take())

		s.Merge(1)
		s.Cancel()
		s.Cancel()
		assert.Empty(t, calls.take())
		proceed <- struct{}{}
		assert.Equal(t, []string{"cancel"}, calls.take())
		assert.False(t, isDone(s))
		proceed <- struct{}{}
		<-s.Done()
		assert.NoError(t, s.Err())
	})
}

func isDone(s interface{ Done() <-chan struct{} }) bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}

func TestContextCancelsWithItsCause(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		var sums journal[int]
		ctx, cancel := context.WithCancelCause(t.Context())
		before, after := source.NewAdd(q, sums.add, source.WithContext(ctx)), source.NewAdd(q, sums.add, source.WithContext(ctx))
		before.Activate()
		after.Merge(1)
		cause := errors.New("closing time")
		cancel(cause)
		after.Activate()
		for _, s := range []*source.Data[int]{before, after} {
			<-s.Done()
			assert.Equal(t, cause, s.Err())
		}
		assert.Empty(t, sums.take())
	})
}

func TestSourceOutlivesPanicsAndExits(t *testing.T) {
	for name, quit := range map[string]func(){"panic": func() { panic("quit") }, "Goexit": runtime.Goexit} {
		synctest.Test(t, func(t *testing.T) {
			var calls journal[string]
			quitting := func(name string) func() { return func() { calls.add(name); quit() } }
			q, ch := dispatch.NewSerial(name, dispatch.WithPanicHandler(func(any) {})), make(chan string)
			s := source.NewChannel(q, ch, func(values []string) { quitting(values[0])() },
				source.WithRegistrationHandler(quitting("registration")), source.WithCancelHandler(quitting("cancel")))
			s.Activate()
			ch <- "a"
			ch <- "b"
			close(ch)
			<-s.Done()
			assert.Equal(t, []string{"registration", "a", "b", "cancel"}, calls.take(), name)
		})
	}
}

func TestRacingCallsLoseNothingAndNeverOverlap(t *testing.T) {
	const producers, each = 4, 5000
	var s *source.Data[int]
	var inside atomic.Int32
	total := 0
	s = source.NewAdd(dispatch.NewConcurrent("race", dispatch.WithWidth(8)), func(sum int) {
		assert.EqualValues(t, 1, inside.Add(1))
		defer inside.Add(-1)
		if total += sum; total == producers*each {
			s.Cancel()
		}
		runtime.Gosched()
	}, source.WithCancelHandler(func() { assert.Zero(t, inside.Load()) }))
	var wg sync.WaitGroup
	for range producers {
		wg.Go(func() {
			s.Activate()
			for range each {
				s.Merge(1)
				s.Suspend()
				s.Resume()
			}
		})
	}
	wg.Wait()
	<-s.Done()
	assert.Equal(t, producers*each, total)
}

func TestSourcesLetGoOfCaptures(t *testing.T) {
	ctx, q := t.Context(), dispatch.NewSerial("captures")
	neighbour := source.NewTimer(q, nil)
	neighbour.Reset(time.Hour)
	neighbour.Activate()
	defer neighbour.Cancel()

	for name, leave := range map[string]func(*source.Timer) (kept *source.Timer){
		"dropped inactive":             func(*source.Timer) *source.Timer { return nil },
		"dropped suspended, cancelled": func(s *source.Timer) *source.Timer { s.Activate(); s.Suspend(); s.Cancel(); return nil },
		"cancelled and kept":           func(s *source.Timer) *source.Timer { s.Activate(); s.Cancel(); <-s.Done(); return s },
	} {
		captured := new([1 << 10]byte)
		watched, use := weak.Make(captured), func() { runtime.KeepAlive(captured) }
		s := source.NewTimer(q, func(uint64) { use(); t.Error("ticked") }, source.WithContext(ctx), source.WithCancelHandler(use))
		s.Reset(2 * time.Hour)
		kept := leave(s)
		q.Sync(func() {})
		collector.CollectExhaustively()
		assert.Nil(t, watched.Value(), name)
		runtime.KeepAlive(kept)
	}
}

func TestMisuseOfASourcePanics(t *testing.T) {
	q := dispatch.NewSerial("q")
	active := source.NewTimer(q, nil)
	active.Activate()
	for want, misuse := range map[string]func(){
		"not suspended":  active.Resume,
		"queue is nil":   func() { source.NewTimer(nil, nil) },
		"channel is nil": func() { source.NewChannel[int](q, nil, nil) },
		"interval -1ns":  func() { active.Set(0, -1, 0) },
		"leeway -1ns":    func() { active.Set(0, 0, -1) },
		"zero value":     new(source.Timer).Activate,
		"New functions":  func() { new(source.Data[int]).Merge(1) },
	} {
		func() {
			defer func() { assert.Regexp(t, "^source: .*"+want, recover()) }()
			misuse()
		}()
	}
	active.Cancel()
	require.True(t, isDone(active), "the extra Resume changed something")
}
