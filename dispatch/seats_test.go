package dispatch

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// seatedQueue returns a queue that keeps its seats for the rest of the test.
func seatedQueue(t *testing.T) *Queue {
	q := NewConcurrent("q")
	var seats *seating
	for ; seats == nil; seats = q.seating() {
		q.Sync(func() {})
	}
	t.Cleanup(func() { runtime.KeepAlive(seats) })
	return q
}

// everyReader runs test in a bubble, for callers with and without a record.
func everyReader(t *testing.T, test func(t *testing.T, q *Queue, read func(func()))) {
	for name, from := range map[string]func(func()){
		"unrecorded": func(call func()) { call() },
		"recorded":   func(call func()) { new(Once).Do(call) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q := seatedQueue(t)
				test(t, q, func(task func()) { from(func() { q.Sync(task) }) })
			})
		})
	}
}

func TestSeatedReaderHoldsBarriersBackAndMayNest(t *testing.T) {
	for _, barrier := range []func(*Queue, func()){(*Queue).BarrierAsync, (*Queue).BarrierSync} {
		everyReader(t, func(t *testing.T, q *Queue, read func(func())) {
			var order []string
			note := func(what string) func() { return func() { order = append(order, what) } }
			read(func() {
				require.True(t, q.seating().anyone(false))
				go barrier(q, note("barrier"))
				synctest.Wait()
				go read(note("later"))
				synctest.Wait()
				q.Sync(note("nested"))
				q.Apply(8, func(int) { AssertQueue(q) })
				assert.Panics(t, func() { q.BarrierSync(func() {}) })
				assert.Panics(t, func() { AssertBarrier(q) })
			})
			synctest.Wait()
			assert.Equal(t, []string{"nested", "barrier", "later"}, order)
			AssertNotQueue(q)
		})
	}
}

func TestSeatsCloseWhileSuspended(t *testing.T) {
	everyReader(t, func(t *testing.T, q *Queue, read func(func())) {
		var ran atomic.Bool
		q.Suspend()
		go read(func() { ran.Store(true) })
		synctest.Wait()
		assert.False(t, ran.Load())
		q.Resume()
		synctest.Wait()
		assert.True(t, ran.Load())
	})
}

func TestSeatedReaderSeesTheQueuesValues(t *testing.T) {
	everyReader(t, func(t *testing.T, q *Queue, read func(func())) {
		var key Key[int]
		for want := 1; want <= 2; want++ {
			read(func() {
				key.Set(q, want)
				got, _ := key.Current()
				assert.Equal(t, want, got)
			})
			_, tracked := valuedWhileHeld.Load(q)
			assert.False(t, tracked)
		}
	})
}

func TestSeatsGoWhenNobodySits(t *testing.T) {
	q := NewConcurrent("q")
	for seated := false; !seated; {
		q.Sync(func() {
			if seated = q.seating().anyone(false); seated {
				runtime.GC()
				assert.NotNil(t, q.seating())
			}
		})
	}
	assert.Panics(t, func() { q.Sync(func() { panic("reader") }) })
	assert.False(t, q.seating().anyone(false))
	runtime.GC()
	assert.Nil(t, q.seating())
}

func TestSeatedReadersNeverOverlapBarriers(t *testing.T) {
	q := NewConcurrent("q")
	var readers, writers, overlaps atomic.Int32
	read := func() { readers.Add(1); overlaps.Add(writers.Load()); readers.Add(-1) }
	write := func() { overlaps.Add(writers.Add(1) - 1 + readers.Load()); writers.Add(-1) }
	var wg sync.WaitGroup
	for caller := range 40 { // more than there are seats
		wg.Go(func() {
			for i := range 5000 {
				switch {
				case i%100 == 0:
					q.BarrierSync(write)
				case i%333 == 0:
					q.BarrierAsync(write)
				case i == 100*caller+1 && caller%8 == 0:
					runtime.GC()
				case i%2 == 0:
					q.Sync(read)
				default:
					assert.NoError(t, q.SyncContext(t.Context(), read))
				}
			}
		})
	}
	wg.Wait()
	q.BarrierSync(write)
	assert.Zero(t, overlaps.Load())
}

// This can fail only under the race detector.
func TestReaderSynchronizesBeforeABarrierThoughItsSeatHasGone(t *testing.T) {
	q := NewConcurrent("q")
	guarded := 0
	var reader sync.WaitGroup
	defer reader.Wait()
	reader.Go(func() {
		for sat := false; !sat; {
			q.Sync(func() {
				sat = q.seating().anyone(false)
				assert.LessOrEqual(t, guarded, 1)
			})
		}
	})
	// Nothing here may synchronize with the reader's last call.
	for q.seats.Load() == nil || q.seating() != nil {
		runtime.GC()
	}
	q.BarrierSync(func() { guarded++ })
}
