package arc_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

func TestLastReleaseDeallocatesOnce(t *testing.T) {
	var died deaths
	x := newThing(1, died.note)
	assert.Equal(t, 1, arc.Count(x))
	arc.Retain(x)
	assert.True(t, arc.TryRetain(x))
	assert.Equal(t, 3, arc.Count(x))
	arc.Release(x)
	arc.Release[identified](x)
	assert.Empty(t, died)
	arc.Release(x)

	for _, use := range []func(){
		func() { arc.Retain(x) },
		func() { arc.Release(x) },
		func() { arc.Autorelease(x) },
		func() { new(arc.Slot[*thing]).Store(x) },
		func() { arc.MakeUnretained(x).Load() },
	} {
		assert.Contains(t, panicOf(use), "*arc_test.thing after its last release")
		assert.False(t, arc.TryRetain(x))
		assert.Zero(t, arc.Count(x))
	}
	assert.Equal(t, deaths{1}, died)
}

func TestCountPassesThirtyTwoBits(t *testing.T) {
	x := newThing(1, nil)
	arc.AddCount(x, 1<<32-1)
	arc.Retain(x)
	arc.Release(x)
	require.True(t, arc.TryRetain(x))
	arc.AddCount(x, -1<<32)
	assert.Equal(t, 1, arc.Count(x))
}

func assertIgnored[P arc.Pointer](t *testing.T, null P) {
	arc.Retain(null)
	arc.Release(null)
	arc.Autorelease(null)
	var s arc.Slot[P]
	s.Store(null)
	assert.Nil(t, arc.LoadRetained(&s))
	assert.Nil(t, arc.MakeUnretained(null).Load())
	assert.False(t, arc.TryRetain(null))
	assert.Zero(t, arc.Count(null))
	assert.Empty(t, arc.History(null))
}

func TestNilIsIgnored(t *testing.T) {
	assertIgnored[*thing](t, nil)
	assertIgnored[identified](t, nil)
	assertIgnored[identified](t, (*thing)(nil))
}

func TestMisuseOfTypesPanics(t *testing.T) {
	x := new(thing)
	assert.Contains(t, panicOf(func() { arc.Retain(x) }), "make it with arc.New")
	assert.Contains(t, panicOf(func() { arc.Release(x) }), "make it with arc.New")
	assert.Contains(t, panicOf(func() { arc.TryRetain(x) }), "make it with arc.New")

	type wrapper struct{ *thing }
	w := &wrapper{newThing(1, nil)}
	for _, use := range []func(){
		func() { arc.New[wrapper]() },
		func() { new(arc.Slot[*wrapper]).Store(w) },
		func() { new(arc.Slot[wrapper]).Store(*w) },
		func() { new(arc.Slot[identified]).Store(w) },
	} {
		assert.Contains(t, panicOf(use), "by value")
	}
	assert.Equal(t, 1, arc.Count(w))
}

type subthing struct {
	_ [3]int
	thing
}

func (s *subthing) Dealloc() {
	s.thing.Dealloc()
	s.id++
	s.thing.Dealloc()
}

func TestDeallocIsTheOuterTypesAndPrecedesSlots(t *testing.T) {
	var died deaths
	s := arc.New[subthing]()
	s.id, s.dying = 1, died.note
	give(&s.next, newThing(3, died.note))
	last := newThing(4, died.note)
	s.others[1].slot.Store(last)
	arc.Release(last)

	var base arc.Slot[*thing]
	give(&base, &s.thing)
	assert.Same(t, &s.thing, base.Load())
	base.Store(base.Load())
	assert.Empty(t, died)
	base.Store(nil)
	assert.Equal(t, deaths{1, 2, 3, 4}, died)
	assert.Nil(t, s.next.Load())
}

func TestSlotRetainsBeforeItReleases(t *testing.T) {
	var died deaths
	var s arc.Slot[*thing]
	give(&s, newThing(1, died.note))
	give(&s.Load().next, newThing(2, died.note))
	s.Store(s.Load().next.Load())
	assert.Equal(t, deaths{1}, died)
	assert.Equal(t, 1, arc.Count(s.Load()))
}

func TestDeallocMustBalanceItsOwnCount(t *testing.T) {
	runs := 0
	arc.Release(newThing(1, func(x *thing) {
		runs++
		arc.Retain(x)
		assert.False(t, arc.TryRetain(x))
		arc.Release(x)
		arc.WithPool(func() { arc.Retain(arc.Autorelease(x)) })
		together(func() { assert.Panics(t, func() { arc.Retain(x) }) })
	}))
	assert.Equal(t, 1, runs)
	assert.Contains(t, panicOf(func() { arc.Release(newThing(1, arc.Retain)) }), "left it retained")
	assert.Contains(t, panicOf(func() { arc.Release(newThing(1, arc.Release)) }), "after its last release")
}

// newChain returns the first of n things, numbered from 0, that each own the next.
func newChain(n int, dying func(*thing)) (head *thing) {
	for id := n - 1; id >= 0; id-- {
		x := newThing(id, dying)
		give(&x.next, head)
		head = x
	}
	return head
}

func TestLongChainDiesOnASmallStack(t *testing.T) {
	const n = 100_000
	died, deepest, frames := 0, 0, make([]uintptr, 2000)
	arc.Release(newChain(n, func(x *thing) {
		if died++; x.id%997 == 0 {
			deepest = max(deepest, runtime.Callers(0, frames))
		}
	}))
	assert.Equal(t, n, died)
	assert.Less(t, deepest, len(frames))
}

func TestDeepDeallocsReachTheirOwners(t *testing.T) {
	var died deaths
	var owners []arc.Unretained[*thing]
	arc.Release(newChain(300, func(x *thing) {
		for id, owner := range owners {
			require.Equal(t, id, owner.Load().id)
		}
		owners = append(owners, arc.MakeUnretained(x))
		captor := newThing(x.id, died.note)
		captor.next.Store(x)
		arc.Release(captor)
	}))
	assert.Len(t, died, 300)
	assert.Panics(t, func() { owners[100].Load() })

	assert.Contains(t, panicOf(func() {
		arc.Release(newChain(300, func(x *thing) {
			if x.id == 100 {
				arc.Retain(x)
			}
		}))
	}), "left it retained")
}

var failures = map[string]func(){"panic": func() { panic("boom") }, "exit": runtime.Goexit}

func TestFailingDeallocStrandsNothing(t *testing.T) {
	for name, fail := range failures {
		for _, failing := range [][]int{{0}, {63}, {64}, {199}, {3, 70, 150}} {
			var died deaths
			head := newChain(200, func(x *thing) {
				if died.note(x); slices.Contains(failing, x.id) {
					fail()
				}
			})
			together(func() {
				defer func() {
					assert.Equal(t, name == "panic", recover() == "boom")
					arc.Release(newChain(100, died.note))
				}()
				arc.Release(head)
				t.Error("Release returned")
			})
			assert.Len(t, died, 300, "%s at %v", name, failing)
		}
	}
}

func TestAdopt(t *testing.T) {
	var freed []int
	a := arc.Adopt(7, func(fd int) { freed = append(freed, fd) })
	assert.Contains(t, panicOf(a.Dealloc), "call Release")
	assert.Equal(t, 7, a.Value())
	arc.Release(a)
	assert.Equal(t, []int{7}, freed)
	assert.Contains(t, panicOf(func() { a.Value() }), "after its last release")
	assert.Contains(t, panicOf(func() { arc.Adopt(7, nil) }), "free is nil")
}

func TestLoadsRaceLastReleases(t *testing.T) {
	const n = 50_000
	var (
		strong   arc.Slot[*thing]
		variable collector.WeakVar[*thing]
		weak     atomic.Pointer[collector.Weak[thing]]
		died     atomic.Int32
	)
	weak.Store(new(collector.Weak[thing]))
	var writers atomic.Int32
	writers.Store(2)
	write := func() {
		defer writers.Add(-1)
		for range n / 2 {
			x := newThing(1, func(x *thing) { x.id = 0; died.Add(1) })
			variable.Store(x)
			weak.Store(new(collector.MakeWeak(x)))
			give(&strong, x)
		}
	}
	read := func(load func() *thing) func() {
		return func() {
			for writers.Load() > 0 {
				x := load()
				if x != nil && x.id != 1 {
					t.Error("retained a deallocated object")
				}
				arc.Release(x)
			}
		}
	}
	together(write, write,
		read(func() *thing { return arc.LoadRetained(&strong) }),
		read(func() *thing { return arc.LoadRetained(&variable) }),
		read(func() *thing { return arc.LoadRetained(weak.Load()) }))
	strong.Store(nil)
	assert.EqualValues(t, n, died.Load())
}

// The model recounts every reference from scratch after each step.
func TestRandomGraphsAgreeWithModel(t *testing.T) {
	type node struct {
		*thing
		weak  collector.Weak[thing]
		roots int
		edges [3]*node
		dead  bool
	}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var live []*node
		var died deaths
		for step := range 400 {
			if len(live) == 0 || random.IntN(6) == 0 {
				x := newThing(step, died.note)
				live = append(live, &node{thing: x, weak: collector.MakeWeak(x), roots: 1})
			}
			from, to := live[random.IntN(len(live))], live[random.IntN(len(live))]
			switch op := random.IntN(9); {
			case op == 0:
				from.next.Store(to.thing)
				from.edges[0] = to
			case op <= 2:
				from.others[op-1].slot.Store(to.thing)
				from.edges[op] = to
			case op == 3:
				from.next.Store(nil)
				from.edges[0] = nil
			case op == 4:
				require.Same(t, from.thing, arc.LoadRetained(from.weak))
				from.roots++
			case from.roots > 0:
				arc.WithPool(func() { arc.Autorelease(from.thing) })
				from.roots--
			}

			var want deaths
			var counts map[*node]int
			all := slices.Clone(live)
			for before := -1; before != len(live); {
				before, counts = len(live), map[*node]int{}
				for _, n := range live {
					counts[n] += n.roots
					for _, target := range n.edges {
						counts[target]++
					}
				}
				live = slices.DeleteFunc(live, func(n *node) bool {
					if n.dead = counts[n] == 0; n.dead {
						want = append(want, n.id)
					}
					return n.dead
				})
			}
			require.ElementsMatch(t, want, died, "seed %d, step %d", seed, step)
			for _, n := range all {
				if arc.Count(n.thing) != counts[n] || (n.weak.Load() == nil) != n.dead {
					t.Fatalf("seed %d, step %d: thing %d has count %d, want %d", seed, step, n.id, arc.Count(n.thing), counts[n])
				}
			}
			died = nil
		}
	}
}

type closer struct{ arc.Object }

func (*closer) Dealloc() error { return nil }

func TestNewRefusesADeallocThatItCouldNotCall(t *testing.T) {
	assert.Contains(t, panicOf(func() { arc.New[closer]() }), "Dealloc method of arc_test.closer would never be called")
}
