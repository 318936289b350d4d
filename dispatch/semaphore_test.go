package dispatch_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/require"
)

func TestSemaphoreBanksSignals(t *testing.T) {
	for initial, s := range []*dispatch.Semaphore{new(dispatch.Semaphore), dispatch.NewSemaphore(1)} {
		for range 3 {
			require.False(t, s.Signal())
		}
		for range initial + 3 {
			require.NoError(t, s.WaitContext(expiring(t, 0)))
		}
		require.ErrorIs(t, s.WaitContext(expiring(t, 0)), context.DeadlineExceeded)
		require.False(t, s.TryWait())
	}
}

func TestSemaphoreRefusesANegativeCount(t *testing.T) {
	require.Contains(t, panicValueOf(func() { dispatch.NewSemaphore(-1) }), "dispatch: NewSemaphore(-1)")
}

func TestSemaphoreAsALock(t *testing.T) {
	var g dispatch.Group
	s, q, total := dispatch.NewSemaphore(1), dispatch.NewConcurrent("q", dispatch.WithWidth(8)), 0
	for range 10_000 {
		g.Async(q, func() {
			s.Wait()
			defer s.Signal()
			before := total
			runtime.Gosched()
			total = before + 1
		})
	}
	g.Wait()
	require.Equal(t, 10_000, total)
}

func TestSemaphoreMatchesAModel(t *testing.T) {
	type waiter struct {
		cancel func()
		result chan error
	}
	for seed := range uint64(20) {
		bubbleRun(t, fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			permits := random.IntN(3)
			s := dispatch.NewSemaphore(permits)
			var line []waiter
			for range 300 {
				switch op := random.IntN(8); {
				case op < 3:
					ctx, cancel := context.WithCancel(t.Context())
					w := waiter{cancel, make(chan error, 1)}
					go func() { w.result <- s.WaitContext(ctx) }()
					line = append(line, w)
				case op < 6:
					require.Equal(t, len(line) > 0, s.Signal())
					permits++
				case op == 6 && len(line) > 0:
					i := random.IntN(len(line))
					line[i].cancel()
					require.ErrorIs(t, <-line[i].result, context.Canceled)
					line = slices.Delete(line, i, i+1)
				default:
					require.Equal(t, permits > 0, s.TryWait())
					permits = max(permits-1, 0)
				}
				if permits > 0 && len(line) > 0 {
					require.NoError(t, <-line[0].result)
					permits, line = permits-1, line[1:]
				}
				synctest.Wait()
				for _, w := range line {
					require.Empty(t, w.result)
				}
			}
		})
	}
}

func TestSemaphoreCancelRacingSignalKeepsTheCount(t *testing.T) {
	var s dispatch.Semaphore
	for round := range 10_000 {
		ctx, cancel := context.WithCancel(t.Context())
		var racers sync.WaitGroup
		if round%2 == 0 {
			racers.Go(func() { cancel(); s.Signal() })
		} else {
			racers.Go(cancel)
			racers.Go(func() { s.Signal() })
		}
		failed := s.WaitContext(ctx) != nil
		racers.Wait()
		require.Equal(t, failed, s.TryWait())
		require.False(t, s.TryWait())
	}
}
