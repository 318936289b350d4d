package blocks_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/petermattis/goid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/dispatch"
)

type enumerator = blocks.Enumerator[int, int]

func sources(s []int) []enumerator {
	return []enumerator{blocks.Slice(s), blocks.Seq(slices.Values(s)), blocks.Seq2(slices.All(s))}
}

func naturals(yield func(int) bool) {
	for n := 0; yield(n); n++ {
	}
}

func TestEnumerationAgreesWithALoop(t *testing.T) {
	sizes := []int{0, 1, 2, 15, 16, 17, 33, 100, 1000, 4095, 4096, 4097, 9000}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			setProcessors(t, []int{1, 2, 16}[random.IntN(3)])
			s := random.Perm(sizes[random.IntN(len(sizes))])
			original := slices.Clone(s)
			order := slices.Sorted(slices.Values(s))
			e := sources(s)[random.IntN(3)]
			concurrent := random.IntN(3) > 0
			if concurrent {
				e = e.Concurrent()
			}
			for range random.IntN(3) {
				e = e.Reverse()
				slices.Reverse(order)
			}
			threshold := []int{0, 1, 5, len(s) / 2, len(s)}[random.IntN(5)]
			match := func(_, v int) bool { return v < threshold }
			byClass := func(a, b int) int { return cmp.Compare(a%7, b%7) }

			var keys, values, sorted []int
			for _, i := range order {
				sorted = append(sorted, s[i])
				if match(i, s[i]) {
					keys, values = append(keys, i), append(values, s[i])
				}
			}
			slices.SortStableFunc(sorted, byClass)

			visits := make([]int, len(s))
			var visited []int
			e.Each(func(i, v int) bool {
				visits[i]++
				if !concurrent {
					visited = append(visited, i)
				}
				return v == s[i]
			})
			assert.Equal(t, slices.Repeat([]int{1}, len(s)), visits)
			assert.True(t, concurrent || slices.Equal(order, visited))

			gotKeys, gotValues := e.Matches(match)
			assert.Equal(t, keys, gotKeys)
			assert.Equal(t, values, gotValues)

			key, value, ok := e.First(match)
			require.Equal(t, len(keys) > 0, ok)
			if ok {
				assert.Equal(t, [2]int{keys[0], values[0]}, [2]int{key, value})
			}
			assert.Equal(t, sorted, e.Sorted(byClass))
			assert.Equal(t, original, s)
		})
	}
}

func TestSerialEnumerationStopsAtOnce(t *testing.T) {
	for _, e := range sources([]int{5, 6, 7, 8}) {
		var seen []int
		e.Each(func(i, _ int) bool { seen = append(seen, i); return i != 1 })
		e.Reverse().Each(func(i, _ int) bool { seen = append(seen, i); return i != 2 })
		e.First(func(i, _ int) bool { seen = append(seen, i); return i == 1 })
		assert.Equal(t, []int{0, 1, 3, 2, 0, 1}, seen)
	}
}

// inBubbles runs test on each concurrent source of n elements. The fake clock
// moves only when every goroutine waits, so sleeps give an exact order.
func inBubbles(t *testing.T, n int, test func(*testing.T, enumerator)) {
	setProcessors(t, 4)
	for _, e := range sources(make([]int, n)) {
		synctest.Test(t, func(t *testing.T) { test(t, e.Concurrent()) })
	}
}

func TestConcurrentStopFinishesCallsAndStartsNoMore(t *testing.T) {
	inBubbles(t, 10_000, func(t *testing.T, e enumerator) {
		var begun, ended atomic.Int32
		e.Each(func(int, int) bool {
			defer ended.Add(1)
			turn := begun.Add(1)
			time.Sleep(time.Duration(turn) * time.Second)
			return turn != 1
		})
		assert.EqualValues(t, 4, begun.Load(), "one call for each processor")
		assert.EqualValues(t, 4, ended.Load())
	})
}

func TestConcurrentSearchReportsTheFirstMatchInOrder(t *testing.T) {
	inBubbles(t, 1000, func(t *testing.T, e enumerator) {
		for _, slow := range []int{0, 3, 500} {
			i, _, ok := e.First(func(i, _ int) bool {
				if i == slow {
					time.Sleep(time.Hour)
				}
				time.Sleep(time.Second)
				return i == 3 || i >= 50
			})
			assert.True(t, ok)
			assert.Equal(t, 3, i)
		}
	})
}

func TestEndlessIteratorIsReadABoundedWayAhead(t *testing.T) {
	setProcessors(t, 4)
	var begun atomic.Int64
	var lead int64
	caller := goid.Get()
	_, n, ok := blocks.Seq(func(yield func(int) bool) {
		assert.Equal(t, caller, goid.Get())
		for n := range naturals {
			lead = max(lead, int64(n)-begun.Load())
			if !yield(n) {
				return
			}
		}
	}).Concurrent().First(func(_, n int) bool { begun.Add(1); return n >= 20_000 })
	assert.True(t, ok)
	assert.Equal(t, 20_000, n)
	assert.Less(t, lead, int64(256))
}

func TestIteratorMayWaitForTheCallOnItsLastValue(t *testing.T) {
	for _, processors := range []int{1, 2, 16} {
		setProcessors(t, processors)
		synctest.Test(t, func(t *testing.T) {
			handled := make(chan int, 1)
			blocks.Seq(func(yield func(int) bool) {
				for n := 0; n < 500 && yield(n); n++ {
					assert.Equal(t, n, <-handled)
				}
			}).Concurrent().Each(func(_, n int) bool { handled <- n; return true })
		})
	}
}

func TestConcurrentFailureReachesTheCaller(t *testing.T) {
	for _, processors := range []int{1, 4} {
		setProcessors(t, processors)
		for name, run := range map[string]func(fail func(n int) bool){
			"call on a slice": func(fail func(int) bool) {
				blocks.Slice(make([]int, 1000)).Concurrent().Each(func(i, _ int) bool { return fail(i) })
			},
			"call on an iterator": func(fail func(int) bool) {
				blocks.Seq(naturals).Concurrent().Each(func(i, _ int) bool { return fail(i) })
			},
			"iterator": func(fail func(int) bool) {
				blocks.Seq(func(yield func(int) bool) {
					naturals(func(n int) bool { return fail(n) && yield(n) })
				}).Concurrent().Each(func(int, int) bool { return true })
			},
			"comparator": func(fail func(int) bool) {
				blocks.Slice(slices.Repeat([]int{300}, 1000)).Concurrent().Sorted(func(a, _ int) int { fail(a); return 0 })
			},
		} {
			endWith := func(end func()) (bool, any) {
				return outcome(func() {
					run(func(n int) bool {
						if n == 300 {
							end()
						}
						return true
					})
				})
			}
			_, panicked := endWith(func() { panic("boom") })
			require.IsType(t, new(dispatch.PanicError), panicked, name)
			assert.Equal(t, "boom", panicked.(*dispatch.PanicError).Value, name)

			returned, panicked := endWith(runtime.Goexit)
			assert.False(t, returned, name)
			assert.Nil(t, panicked, name)
		}
	}
}

func TestEarlyStopSkipsTheRestOfAHugeSlice(t *testing.T) {
	i, _, _ := blocks.Slice(make([]struct{}, math.MaxInt)).Concurrent().First(func(i int, _ struct{}) bool { return i >= 5000 })
	assert.Equal(t, 5000, i)
}

func TestConcurrentEnumerationsNestInsideAQueue(t *testing.T) {
	q := dispatch.NewSerial("outer")
	for _, e := range sources(make([]int, 50)) {
		var calls atomic.Int32
		q.Sync(func() {
			e.Concurrent().Each(func(int, int) bool {
				e.Concurrent().Each(func(int, int) bool { dispatch.AssertQueue(q); calls.Add(1); return true })
				return true
			})
		})
		assert.EqualValues(t, 2500, calls.Load())
	}
}

func TestPanicOnAHelperEndsTheIterator(t *testing.T) {
	setProcessors(t, 2)
	synctest.Test(t, func(t *testing.T) {
		caller := goid.Get()
		assert.Panics(t, func() {
			blocks.Seq(func(yield func(int) bool) {
				yield(0)
				synctest.Wait()
				assert.False(t, yield(1))
			}).Concurrent().Each(func(int, int) bool {
				if goid.Get() != caller {
					panic("boom")
				}
				return true
			})
		})
	})
}

func TestZeroEnumeratorPanics(t *testing.T) {
	_, panicked := outcome(func() { blocks.Enumerator[int, int]{}.Each(func(int, int) bool { return true }) })
	assert.Contains(t, panicked, "zero Enumerator")
}
