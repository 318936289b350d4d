package keyedlock

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/foundation/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func elsewhere(fn func()) {
	var wg sync.WaitGroup
	wg.Go(fn)
	wg.Wait()
}

var assertMisuse = testkit.MisuseOf("keyedlock")

func TestOnlyTheHolderUnlocks(t *testing.T) {
	var l Locks[string]
	assertMisuse(t, "not locked", func() { l.Unlock("") })
	l.Lock("")
	elsewhere(func() { assertMisuse(t, "another goroutine", func() { l.Unlock("") }) })
	l.Unlock("")
	assert.Zero(t, l.Len())
}

func TestOddKeys(t *testing.T) {
	var l Locks[any]
	for _, key := range []any{math.NaN(), [1]float64{math.NaN()}} {
		assertMisuse(t, "equal itself", func() { l.Lock(key) })
		assertMisuse(t, "equal itself", func() { l.TryLock(key) })
		assertMisuse(t, "equal itself", func() { l.Do(key, func() {}) })
		assertMisuse(t, "equal itself", func() { _ = l.LockContext(t.Context(), key) })
	}
	assert.Panics(t, func() { l.Lock([]int{}) })
	l.Do(nil, func() { assert.Equal(t, 1, l.Len()) })
	l.Do(struct{ err error }{}, func() { assert.Equal(t, 1, l.Len()) })
	l.Lock(0.0)
	l.Unlock(math.Copysign(0, -1))
	assert.Zero(t, l.Len())
}

func TestScopedFormsUnlockOnEveryExit(t *testing.T) {
	var l Locks[int]
	for _, do := range []func(func()){
		func(fn func()) { l.Do(1, fn) },
		func(fn func()) { assert.NoError(t, l.DoContext(t.Context(), 1, fn)) },
	} {
		do(func() { do(func() { assert.Equal(t, 1, l.Len()) }) })
		assert.PanicsWithValue(t, "inside", func() { do(func() { do(func() { panic("inside") }) }) })
		elsewhere(func() { do(runtime.Goexit) })
		assert.Zero(t, l.Len())
	}
}

func TestGivingUpInSuccessiveBubbles(t *testing.T) {
	var l Locks[int]
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			fail := func() { t.Error("ran after the deadline") }
			l.Do(1, func() {
				elsewhere(func() { assert.ErrorIs(t, l.DoContext(ctx, 1, fail), context.DeadlineExceeded) })
			})
			assert.ErrorIs(t, l.DoContext(ctx, 1, fail), context.DeadlineExceeded)
			assert.Zero(t, l.Len())
		})
	}
}

func TestHeldKeySurvivesCollectionAndThenGoes(t *testing.T) {
	var l Locks[*string]
	var keys []weak.Pointer[string]
	for range 5000 {
		key := new(string)
		l.Lock(key)
		keys = append(keys, weak.Make(key))
	}
	runtime.GC()
	elsewhere(func() { assert.False(t, l.TryLock(keys[0].Value())) })
	assert.Equal(t, len(keys), l.Len())
	for _, key := range keys {
		l.Unlock(key.Value())
	}
	runtime.GC()
	assert.False(t, slices.ContainsFunc(keys, func(key weak.Pointer[string]) bool { return key.Value() != nil }))
	for i := range l.shards {
		assert.LessOrEqual(t, l.shards[i].peak, 8)
	}
}

func TestExclusionWhileWaitsAreCancelled(t *testing.T) {
	const keys, workers = 3, 8
	var l Locks[int]
	var counts [keys]int
	var successes [workers][keys]int
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := range 2000 {
				key := i % keys
				ctx, cancel := context.WithCancel(t.Context())
				if i%2 == 0 {
					wg.Go(cancel)
				}
				if l.DoContext(ctx, key, func() { n := counts[key]; runtime.Gosched(); counts[key] = n + 1 }) == nil {
					successes[w][key]++
				}
				cancel()
			}
		})
	}
	wg.Wait()
	for key, count := range counts {
		for w := range workers {
			count -= successes[w][key]
		}
		assert.Zero(t, count)
	}
	assert.Zero(t, l.Len())
}

func TestAWaiterThatWasPassedOverIsHandedTheLock(t *testing.T) {
	var s shard[int]
	const holder, first, second = 1, 2, 3
	s.take(0, holder, true)
	_, w := s.take(0, first, true)
	retake := func() bool {
		s.unlock(0, holder)
		taken, _ := s.take(0, holder, false)
		return taken
	}
	assert.True(t, retake(), "while it wakes")
	assert.True(t, retake(), "and it is woken only once")
	<-w.wake
	assert.False(t, s.claim(0, w))
	assert.False(t, retake())
	<-w.wake
	assert.False(t, s.withdraw(0, w), "too late")

	_, w = s.take(0, holder, true)
	_, next := s.take(0, second, true)
	s.unlock(0, first)
	assert.True(t, s.withdraw(0, w))
	assert.Len(t, next.wake, 1, "one that gives up passes its turn on")
	assert.True(t, s.withdraw(0, next))
	assert.Zero(t, s.len())
}

// An actor is a goroutine that does what it is sent.
type actor struct {
	orders  chan func()
	held    []int // a key for each lock not yet undone
	blocked bool
	awaited int
	cancel  func()
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) { runModel(t, rand.New(rand.NewPCG(seed, 0)), 2+int(seed)*5) })
	}
}

func runModel(t *testing.T, random *rand.Rand, keys int) {
	var l Locks[int]
	lines := map[int][]*actor{} // the holder, then the waiters
	actors := make([]*actor, 8)
	for i := range actors {
		a := &actor{orders: make(chan func())}
		actors[i] = a
		defer close(a.orders)
		go func() {
			for order := range a.orders {
				order()
			}
		}()
	}
	leave := func(a *actor, key int) {
		if lines[key] = slices.DeleteFunc(lines[key], func(b *actor) bool { return b == a }); len(lines[key]) == 0 {
			delete(lines, key)
		}
	}
	for range 2000 {
		a, key, op := actors[random.IntN(len(actors))], random.IntN(keys), random.IntN(5)
		available := len(lines[key]) == 0 || lines[key][0] == a
		switch {
		case a.blocked:
			a.cancel()
			leave(a, a.awaited)
		case op < 2 && len(a.held) > 0:
			key, a.held = a.held[0], a.held[1:]
			a.orders <- func() { l.Unlock(key) }
			if !slices.Contains(a.held, key) {
				leave(a, key)
			}
		case op == 2 && !available:
			a.orders <- func() { assert.False(t, l.TryLock(key)) }
		default:
			ctx, cancel := context.WithCancel(t.Context())
			a.blocked, a.awaited, a.cancel = true, key, cancel
			if !slices.Contains(lines[key], a) {
				lines[key] = append(lines[key], a)
			}
			a.orders <- func() {
				if op == 2 && l.TryLock(key) || op != 2 && l.LockContext(ctx, key) == nil {
					a.held = append(a.held, key)
				}
				a.blocked = false
			}
		}
		synctest.Wait()
		require.Equal(t, len(lines), l.Len())
		for key, line := range lines {
			require.True(t, slices.Contains(line[0].held, key))
			for _, waiting := range line[1:] {
				require.True(t, waiting.blocked)
			}
		}
	}
	for _, a := range actors {
		if a.cancel != nil {
			a.cancel()
		}
	}
}
