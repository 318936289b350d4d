package dispatch_test

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func currentOf[T any](key *dispatch.Key[T]) T {
	value, _ := key.Current()
	return value
}

// Each queue targets an earlier one, or none.
func TestKeyMatchesAModel(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var destroyed []int
		key := dispatch.Key[int]{Destroy: func(v int) { destroyed = append(destroyed, v) }}
		var other dispatch.Key[int]
		var queues [6]*dispatch.Queue
		var targets, values [len(queues)]int
		for i := range queues {
			var target dispatch.Option
			if targets[i] = random.IntN(i+1) - 1; targets[i] >= 0 {
				target = dispatch.WithTarget(queues[targets[i]])
			}
			if queues[i] = dispatch.NewSerial("q", target); random.IntN(2) == 0 {
				queues[i] = dispatch.NewConcurrent("q", target)
			}
		}
		replace := func(i, value int) {
			if destroyed = []int{}; value == 0 {
				key.Delete(queues[i])
			} else {
				key.Set(queues[i], value)
			}
			require.Equal(t, slices.DeleteFunc([]int{values[i]}, func(v int) bool { return v == 0 }), destroyed)
			values[i] = value
		}
		for step := range 100 {
			replace(random.IntN(len(queues)), random.IntN(2)*step)
			i := random.IntN(len(queues))
			value, ok := key.Get(queues[i])
			require.Equal(t, values[i], value)
			require.Equal(t, value != 0, ok)

			owner := i
			for values[owner] == 0 && targets[owner] >= 0 {
				owner = targets[owner]
			}
			check := func() {
				assert.Equal(t, values[owner], currentOf(&key), "seed %d", seed)
				assert.Zero(t, currentOf(&other))
			}
			queues[i].Sync(check)
			queues[i].Apply(3, func(int) { check() })
			queues[i].After(0, check).Wait()
			require.Zero(t, currentOf(&key))
		}
		for i := range queues {
			replace(i, 0)
		}
	}
}

func TestKeyCurrentFallsBackOnEnclosingCalls(t *testing.T) {
	var key dispatch.Key[string]
	outer, inner := dispatch.NewSerial("outer"), dispatch.NewSerial("inner")
	outer.Sync(func() {
		key.Set(outer, "outer") // its first value, in mid-task
		inner.Sync(func() {
			require.Equal(t, "outer", currentOf(&key))
			applyOnEach(2, func(int) { assert.Equal(t, "outer", currentOf(&key)) })
			dispatch.Main().Sync(func() { assert.Equal(t, "outer", currentOf(&key)) })
			dispatch.NewSerial("async").After(0, func() { assert.Empty(t, currentOf(&key)) }).Wait()
			key.Set(inner, "inner")
			for range 20 {
				require.Equal(t, "inner", currentOf(&key))
			}
		})
		require.Equal(t, "outer", currentOf(&key))
	})
	require.Empty(t, currentOf(&key))
}

func TestKeyIsDestroyedWithItsQueueAfterPendingWork(t *testing.T) {
	var ran atomic.Int32
	ranAtDestroy, release := make(chan int32, 2), make(chan struct{})
	key := dispatch.Key[int]{Destroy: func(int) { ranAtDestroy <- ran.Load() }}
	q := dispatch.NewSerial("q")
	q.Sync(func() { key.Set(q, 1) })
	for range 10 {
		q.Async(func() { <-release; ran.Add(1) })
	}
	q = nil
	collector.CollectExhaustively()
	require.Empty(t, ranAtDestroy)
	close(release)
	requireSoon(t, func() bool { collector.CollectExhaustively(); return len(ranAtDestroy) > 0 }, "the queue dies")
	require.EqualValues(t, 10, <-ranAtDestroy)
	require.Empty(t, ranAtDestroy)
}

func TestKeyDestroysEachValueOnceUnderContention(t *testing.T) {
	destroyed := make([]atomic.Int32, 2000)
	key := dispatch.Key[int]{Destroy: func(i int) { destroyed[i].Add(1) }}
	q := dispatch.NewConcurrent("q", dispatch.WithWidth(4))
	q.Apply(len(destroyed), func(i int) {
		if key.Set(q, i); i%3 == 0 {
			key.Delete(q)
		}
	})
	key.Delete(q)
	collector.CollectExhaustively()
	for i := range destroyed {
		require.EqualValues(t, 1, destroyed[i].Load())
	}
}
