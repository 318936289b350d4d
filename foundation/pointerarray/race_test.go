package pointerarray_test

import (
	"hash/maphash"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestResidentsAreSeenOnceWhileOthersComeAndGo(t *testing.T) {
	var s testkit.Shares[*node]
	for name, a := range map[string]*pointerarray.Array[*node]{
		"strong":          pointerarray.Strong[*node](),
		"owned":           pointerarray.New(s.Owning(byID())),
		"self-compacting": pointerarray.SelfCompacting(pf.Weak[node]()),
	} {
		residents := []*node{newNode(1), newNode(2), newNode(3), newNode(4)}
		with(a, residents...)
		var writers, readers sync.WaitGroup
		var done atomic.Bool
		for w := range 3 {
			writers.Go(func() {
				for i := range 3000 {
					visitor := newNode(-1 - w)
					a.Insert(rand.IntN(len(residents)+1), visitor)
					a.Append(nil)
					assert.True(t, a.Remove(visitor), name)
					if i%7 == 0 {
						a.Compact()
					}
					if i%1000 == 0 {
						runtime.GC()
					}
				}
			})
		}
		reader := func(each func(see func(*node))) {
			for ok := true; ok && !done.Load(); runtime.Gosched() {
				var seen []*node
				each(func(n *node) {
					if n != nil && name == "owned" {
						assert.Positive(t, s.Of(n))
					}
					if n != nil && n.ID > 0 {
						seen = append(seen, n)
					}
				})
				ok = assert.Equal(t, residents, seen, name)
			}
		}
		readers.Go(func() {
			reader(func(see func(*node)) {
				for n := range a.Values() {
					see(n)
					runtime.Gosched()
				}
			})
		})
		readers.Go(func() {
			reader(func(see func(*node)) {
				for _, n := range a.All() {
					see(n)
				}
			})
		})
		writers.Wait()
		done.Store(true)
		readers.Wait()
		assert.Equal(t, residents, slices.Collect(a.Values()), name)
		a.Clear()
	}
	assert.Zero(t, s.Total())
}

func TestReadersNeverSeeAWipedSlot(t *testing.T) {
	a := ints(1, 2)
	var wg sync.WaitGroup
	var done atomic.Bool
	wg.Go(func() {
		defer done.Store(true)
		for i := range 100_000 {
			a.Append(i + 3)
			a.Delete(0)
		}
	})
	for last := 1; !done.Load(); {
		front := a.At(0)
		if front < last {
			t.Errorf("read %d after %d", front, last)
			break
		}
		last = front
	}
	wg.Wait()
}

func TestEachDuplicateIsRemovedOnce(t *testing.T) {
	a := ints(slices.Repeat([]int{1, 2}, 300)...)
	var wg sync.WaitGroup
	var removed atomic.Int32
	for range 4 {
		wg.Go(func() {
			for a.Remove(1) {
				removed.Add(1)
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, 300, removed.Load())
	assert.Equal(t, slices.Repeat([]int{2}, 300), contents(a))
}

func TestRemoveFollowsAWriteAfterItsMatch(t *testing.T) {
	type array = *pointerarray.Array[int]
	for name, c := range map[string]struct {
		write   func(array)
		removes bool
		want    []int
	}{
		"shifted":     {func(a array) { a.Insert(0, 9) }, true, []int{9, 1, 3}},
		"deleted":     {func(a array) { a.Delete(1) }, false, []int{1, 3}},
		"overwritten": {func(a array) { a.Set(1, 9) }, false, []int{1, 9, 3}},
	} {
		var a array
		write := sync.OnceFunc(func() { c.write(a) })
		a = with(pointerarray.New(pf.Value[int]().WithEquality(maphash.Comparable[int], func(v, w int) bool {
			if v == w {
				write()
			}
			return v == w
		})), 1, 2, 3)
		assert.Equal(t, c.removes, a.Remove(2), name)
		assert.Equal(t, c.want, contents(a), name)
	}
}

func TestRemovePassesOverAMatchThatDies(t *testing.T) {
	type counted struct{ arc.Object }
	dying, twin := arc.New[counted](), arc.New[counted]()
	defer arc.Release(twin)
	var a *pointerarray.Array[*counted]
	die := sync.OnceFunc(func() {
		arc.Release(dying)
		assert.Nil(t, a.At(0))
	})
	allAlike := pf.Weak[counted]().WithEquality(
		func(maphash.Seed, *counted) uint64 { return 0 },
		func(_, _ *counted) bool { die(); return true })
	a = with(pointerarray.New(allAlike), dying, twin)
	assert.True(t, a.Remove(twin))
	assert.Equal(t, []*counted{nil}, contents(a), "a slot that has read nil stays")
	assert.True(t, a.Remove(nil))
}

func TestAnElementThatDiesAfterItIsReplacedNeverReadsAsNil(t *testing.T) {
	type counted struct{ arc.Object }
	held := arc.New[counted]()
	a := with(pointerarray.Weak[counted](), held)
	var done atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		defer done.Store(true)
		for range 100_000 {
			old := held
			held = arc.New[counted]()
			a.Set(0, held)
			arc.Release(old)
		}
	})
	for !done.Load() && assert.NotNil(t, a.At(0)) && assert.False(t, a.Contains(nil)) && assert.NotNil(t, contents(a)[0]) {
	}
	writer.Wait()
	arc.Release(held)
}
