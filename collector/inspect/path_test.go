package inspect_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/inspect"
)

// A link is 32 bytes long on every platform.
type link struct {
	next, other *link
	_           [32 - 2*unsafe.Sizeof(uintptr(0))]byte
}

var anchor any

func anchored(t *testing.T, holder any) {
	anchor = holder
	t.Cleanup(func() { anchor = nil })
}

// newChain returns the first of n links, and the last weakly.
//
//go:noinline
func newChain(n int) (*link, collector.Weak[link]) {
	first := new(link)
	last := collector.MakeWeak(first)
	for range n - 1 {
		first = &link{next: first}
	}
	return first, last
}

func mustPath[T any](t *testing.T, w collector.Weak[T]) inspect.Path {
	t.Helper()
	p, err := inspect.PathTo(w)
	require.NoError(t, err)
	return p
}

func TestPathIsShortestAndKeepsNothing(t *testing.T) {
	first, last := newChain(9)
	first.next.other = last.Load()
	anchored(t, first)
	p := mustPath(t, last)
	assert.Equal(t, inspect.GlobalRoot, p.Root.Kind)
	require.Len(t, p.Hops, 3)
	assert.EqualValues(t, unsafe.Offsetof(link{}.other), p.Hops[1].Offset)
	assert.Equal(t, "inspect_test.link", p.Hops[2].Type)

	anchor = nil
	_, err := inspect.PathTo(last)
	assert.ErrorIs(t, err, inspect.ErrFreed)
	runtime.KeepAlive(p)
}

func TestQuestionsWithoutAnswers(t *testing.T) {
	_, err := inspect.PathTo(collector.Weak[link]{})
	assert.ErrorIs(t, err, inspect.ErrFreed)

	_, err = inspect.RetainedBy(collector.MakeWeak(&globalLink))
	assert.ErrorContains(t, err, "global variable")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = inspect.ReferrersOfContext(ctx, collector.MakeWeak(&globalLink))
	assert.ErrorIs(t, err, context.Canceled)
}

var globalLink link

//go:noinline
func holdArgument(l *link, wait func()) {
	wait()
	runtime.KeepAlive(l)
}

// holdInStackObject leaves its chain in a variable that only a pointer keeps live.
//
//go:noinline
func holdInStackObject(take func() *link, wait func()) {
	holdArgument(&link{other: take()}, wait)
}

func TestPathFromGoroutines(t *testing.T) {
	for name, test := range map[string]struct {
		hold    func(take func() *link, wait func())
		guessed bool
	}{
		"holdArgument":      {func(take func() *link, wait func()) { holdArgument(take(), wait) }, false},
		"holdInStackObject": {holdInStackObject, true},
	} {
		t.Run(name, func(t *testing.T) {
			made, waiting := make(chan collector.Weak[link], 1), make(chan struct{})
			var wg sync.WaitGroup
			t.Cleanup(wg.Wait)
			wg.Go(func() {
				test.hold(func() *link {
					first, last := newChain(3)
					made <- last
					return first
				}, func() { close(waiting); <-t.Context().Done() })
			})
			<-waiting
			p := mustPath(t, <-made)
			assert.Equal(t, inspect.FrameRoot, p.Root.Kind)
			assert.Contains(t, p.Root.Function, name)
			assert.Equal(t, test.guessed, p.Root.Guessed)
			assert.Len(t, p.Hops, 3)
		})
	}
}

func TestPathFromTimer(t *testing.T) {
	first, last := newChain(1)
	timer := collector.MakeWeak(time.AfterFunc(time.Hour, func() { first.next = nil }))
	defer func() { timer.Load().Stop() }()
	assert.Contains(t, mustPath(t, last).String(), "TestPathFromTimer.func1")
}

func TestPathFromCleanupStartsAtTheTopmostHolder(t *testing.T) {
	owner := new(link)
	anchored(t, owner)
	first, last := newChain(3)
	runtime.AddCleanup(owner, func(*link) {}, first)
	p := mustPath(t, last)
	assert.Equal(t, inspect.UnknownRoot, p.Root.Kind)
	assert.GreaterOrEqual(t, len(p.Hops), 3)
	assert.Contains(t, p.String(), "root unknown")
}

func TestPathFromFinalizer(t *testing.T) {
	first, last := newChain(3)
	last.Load().next = first
	runtime.SetFinalizer(first, func(*link) {})
	p := mustPath(t, last)
	assert.Equal(t, inspect.FinalizerRoot, p.Root.Kind)
	assert.Len(t, p.Hops, 3)
	last.Load().next = nil
}

func TestPathThroughAnotherPartOfTheAllocation(t *testing.T) {
	links := make([]link, 100)
	anchored(t, &links[70])
	p := mustPath(t, collector.MakeWeak(&links[2]))
	require.Len(t, p.Hops, 1)
	assert.EqualValues(t, 2*32, p.Hops[0].Offset)
	assert.Contains(t, p.String(), "another part of the same allocation")
}

func TestPathThroughATinyNeighbour(t *testing.T) {
	values := make([]*int32, 64)
	for i := range values {
		values[i] = new(int32)
	}
	block := func(i int) uintptr { return uintptr(unsafe.Pointer(values[i])) / 16 }
	for i := range len(values) - 1 {
		if block(i) == block(i+1) {
			anchored(t, values[i+1])
			p := mustPath(t, collector.MakeWeak(values[i]))
			assert.True(t, p.Target.Tiny)
			assert.Contains(t, p.String(), "neighbour")
			return
		}
	}
	t.Skip("this build gives each value its own block")
}

func TestPathToReleasedObject(t *testing.T) {
	type counted struct{ arc.Object }
	c := arc.New[counted]()
	w := collector.MakeWeak(c)
	anchored(t, c)
	assert.False(t, mustPath(t, w).Target.Released)
	arc.Release(c)
	p := mustPath(t, w)
	assert.True(t, p.Target.Released)
	assert.Equal(t, inspect.GlobalRoot, p.Root.Kind)
}

func TestLongChainsPrintBriefly(t *testing.T) {
	first, last := newChain(50_000)
	anchored(t, first)
	p := mustPath(t, last)
	require.Len(t, p.Hops, 50_000)
	assert.Contains(t, p.String(), "(49999 in a row)")

	for i := range p.Hops {
		p.Hops[i].Offset = uint64(i)
	}
	assert.Contains(t, p.String(), "49976 more objects")
	assert.Less(t, strings.Count(p.String(), "\n"), 30)
	assert.Less(t, strings.Count(p.DOT(), "\n"), 60)
}

func TestDOTKeepsTextAsText(t *testing.T) {
	p := inspect.Path{Hops: []inspect.Hop{{Type: "a\"] x [\\N &lt; \x00\xff\\"}}}
	assert.Contains(t, p.DOT(), `label="a\"] x [\\N &amp;lt; `+"\ufffd\ufffd"+`\\"]`)
}

func TestReferrers(t *testing.T) {
	target := new(link)
	target.next = &link{next: target}
	holders := make([]*link, 150)
	for i := range holders {
		holders[i] = &link{other: target}
	}
	anchored(t, holders)
	w := collector.MakeWeak(target)
	r, err := inspect.ReferrersOf(w)
	require.NoError(t, err)
	assert.Equal(t, 151, r.Count)
	assert.Len(t, r.Paths, 100)
	assert.Contains(t, r.String(), "and 51 more")
	assert.Equal(t, 1, strings.Count(r.DOT(), "gold"))
}

func TestConcurrentQuestionsDoNotSeeEachOther(t *testing.T) {
	first, last := newChain(2)
	anchored(t, first)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 3 {
				r, err := inspect.ReferrersOf(last)
				assert.NoError(t, err)
				assert.Equal(t, 1, r.Count, "%v", r)
			}
		})
	}
	wg.Wait()
}

func TestQuestionInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, last := newChain(2)
		anchored(t, first)
		assert.Len(t, mustPath(t, last).Hops, 2)
	})
}

func TestDOTWrapsAndCutsLongLabels(t *testing.T) {
	long := strings.Repeat("W", 20_000)
	dot := inspect.LeakReport{Leaks: []inspect.Leak{{Cycle: []inspect.CycleLink{{Object: long, Via: strings.Repeat("word ", 14)}}}}}.DOT()
	assert.Less(t, len(dot), 2000)
	assert.Contains(t, dot, `"`+long[:64]+`\nW`)
	assert.Contains(t, dot, `word\nword "`)
	assert.Contains(t, inspect.LeakReport{}.DOT(), "no leaks found")
}

func TestZeroAnswersClaimNothing(t *testing.T) {
	assert.Equal(t, "no path", inspect.Path{}.String())
	assert.Equal(t, "no object has 0 referrers", inspect.Referrers{}.String())
	assert.Equal(t, "global RootKind(-1)", fmt.Sprint(inspect.GlobalRoot, inspect.RootKind(-1)))
}
