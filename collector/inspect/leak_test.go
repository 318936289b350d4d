package inspect_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/inspect"
	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/notification"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

type (
	pin  struct{ _ *int }
	memo struct {
		next *memo
		pins [2]*pin
	}
	headed struct{ collector.Object }
	branch struct {
		arc.Object
		parent   arc.Slot[*branch]
		children [2]arc.Slot[*branch]
		action   arc.Slot[*blocks.Block[func()]]
		plain    *branch
	}
)

// offStage runs plant on a stack that is gone afterwards.
func offStage(plant func()) {
	var done sync.WaitGroup
	done.Go(plant)
	done.Wait()
}

var keptForLeaks []any

func leaksWhileAlive(t *testing.T, alive ...any) inspect.LeakReport {
	t.Helper()
	keptForLeaks = alive
	defer func() { keptForLeaks = nil }()
	report, err := inspect.Leaks()
	require.NoError(t, err)
	return report
}

func onlyLeak(t *testing.T, kind inspect.LeakKind, count int, alive ...any) inspect.Leak {
	t.Helper()
	report := leaksWhileAlive(t, alive...)
	require.Len(t, report.Leaks, 1, "%v", report)
	assert.Equal(t, kind, report.Leaks[0].Kind)
	assert.Equal(t, count, report.Leaks[0].Count)
	t.Log(report)
	return report.Leaks[0]
}

func vias(leak inspect.Leak) (all []string) {
	for _, link := range leak.Cycle {
		all = append(all, link.Via)
	}
	return all
}

func TestLeakOfPinnedKeys(t *testing.T) {
	table := maptable.WeakToStrong[pin, memo]()
	var reachable *pin
	var leaked collector.Weak[pin]
	offStage(func() {
		for range 5000 {
			p, hanger := new(pin), new(pin)
			table.Store(p, memo{next: &memo{pins: [2]*pin{hanger, p}}})
			table.Store(hanger, memo{})
			if reachable == nil {
				reachable = p
			}
			leaked = collector.MakeWeak(p)
		}
	})
	leak := onlyLeak(t, inspect.PinnedEntry, 4999, table, reachable)
	assert.Equal(t, []string{"field next", "field pins[1]"}, vias(leak)[1:])
	assert.Contains(t, leak.Origin.Function, t.Name())
	assert.Contains(t, leak.String(), "4999 pinned keys in maptable (weak *inspect_test.pin to strong inspect_test.memo) made at ")
	assert.Contains(t, leak.String(), "maptable.Ephemeron")

	table.Clear()
	collector.CollectExhaustively()
	assert.Nil(t, leaked.Load(), "the report holds nothing")
	runtime.KeepAlive(leak)
}

func TestLeakInEachFormOfTable(t *testing.T) {
	itself := maptable.WeakToStrong[pin, *pin]()
	byInterface := maptable.New(pointerfunctions.WeakInterface[any](), pointerfunctions.Value[func() *pin]())
	owning := maptable.New(pointerfunctions.Weak[pin](), pointerfunctions.Value[memo]().WithOwnership(nil, func(memo) {}))
	offStage(func() {
		a, b, c := new(pin), new(pin), new(pin)
		itself.Store(a, a)
		byInterface.Store(b, func() *pin { return b })
		owning.Store(c, memo{pins: [2]*pin{c, c}})
	})
	report := leaksWhileAlive(t, itself, byInterface, owning)
	require.Len(t, report.Leaks, 3, "%v", report)
	for _, leak := range report.Leaks {
		assert.Equal(t, 1, leak.Count)
	}
	assert.Regexp(t, `closure inspect_test\.TestLeakInEachFormOfTable\S+ at leak_test\.go:\d+`, report.String())
	assert.Equal(t, 3, strings.Count(report.DOT(), "subgraph"))
	assert.Equal(t, 4, strings.Count(report.DOT(), " -> "))
}

func TestLeakOfAssociation(t *testing.T) {
	key := association.NewKey[pin, *memo]()
	offStage(func() {
		owner, value := new(pin), new(memo)
		key.Set(owner, value)
		value.pins[0] = owner
	})
	assert.Equal(t, "association", onlyLeak(t, inspect.PinnedOwner, 1, key).Origin.Kind)
}

func TestLeakOfObserver(t *testing.T) {
	center, name := new(notification.Center), notification.NewName[int]("changed")
	sender := new(pin)
	offStage(func() {
		a, b := new(pin), new(pin)
		toA, toB := new(a), new(b) // AddObserver refuses a plain capture
		notification.AddObserver(center, name, a, func(*pin, notification.Note[int]) { runtime.KeepAlive(toA) })
		notification.AddObserver(center, name, b, func(*pin, notification.Note[int]) { runtime.KeepAlive(toB) }, notification.From(sender))
	})
	assert.Contains(t, onlyLeak(t, inspect.PinnedObserver, 1, center, sender).String(), "TestLeakOfObserver.func1.1")
}

func TestNoLeakInHealthyCollections(t *testing.T) {
	ephemeron := maptable.Ephemeron[headed, *headed]()
	inHeader := association.NewKey[headed, *headed]()
	byCount := maptable.WeakToStrong[branch, *branch]()
	chain := maptable.WeakToStrong[pin, *pin]()
	h, first := new(headed), new(pin)
	offStage(func() {
		ephemeron.Store(h, h)
		inHeader.Set(h, h)
		b, child := arc.New[branch](), arc.New[branch]()
		b.children[0].Store(child)
		child.plain = b
		byCount.Store(b, b)
		last := first
		for range 100 {
			next := new(pin)
			chain.Store(last, next)
			last = next
		}
		chain.Store(last, first)
	})
	assert.Equal(t, "no leaks found", leaksWhileAlive(t, ephemeron, inHeader, byCount, chain, h, first).String())
}

// Key i's value points at up to two keys. The model marks from the kept keys, and
// calls an unmarked key a cause if it reaches itself.
func TestPinnedKeysMatchModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // dozens of small GC cycles cost far less on one core
	for seed := range uint64(15) {
		const n = 40
		random := rand.New(rand.NewPCG(seed, 0))
		var targets [n][]int
		tables := []*maptable.Table[*pin, *memo]{maptable.WeakToStrong[pin, *memo](), maptable.WeakToStrong[pin, *memo]()}
		var kept *pin
		offStage(func() {
			keys := make([]*pin, n)
			for i := range keys {
				keys[i] = new(pin)
			}
			for i, key := range keys {
				value := new(memo)
				for j := range (random.IntN(4) + 1) / 2 {
					targets[i] = append(targets[i], random.IntN(n))
					value.pins[j] = keys[targets[i][j]]
				}
				tables[i%2].Store(key, value)
			}
			kept = keys[0]
		})
		reachedFrom := func(start int) (reached [n]bool) {
			for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
				for _, to := range targets[queue[0]] {
					if !reached[to] {
						reached[to], queue = true, append(queue, to)
					}
				}
			}
			return reached
		}
		want, got := 0, 0
		for i := 1; i < n; i++ {
			if !reachedFrom(0)[i] && reachedFrom(i)[i] {
				want++
			}
		}
		for _, leak := range leaksWhileAlive(t, tables, kept).Leaks {
			got += leak.Count
		}
		assert.Equal(t, want, got, "seed %d", seed)
	}
}

func TestNoLeakWhileTablesChange(t *testing.T) {
	table := maptable.WeakToStrong[pin, *memo]()
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	var held [2][200]*pin
	for w := range held {
		writers.Go(func() {
			for ctx.Err() == nil {
				for i := range held[w] {
					held[w][i] = new(pin)
					table.Store(held[w][i], &memo{pins: [2]*pin{held[w][i]}})
					table.Store(new(pin), &memo{pins: [2]*pin{held[w][i]}})
				}
				for _, key := range held[w] {
					table.Delete(key)
				}
			}
		})
	}
	for range 5 {
		require.Empty(t, leaksWhileAlive(t, &held).Leaks)
	}
}

func TestRetainCycles(t *testing.T) {
	var children []*branch
	for range 3 {
		parent, child := arc.New[branch](), arc.New[branch]()
		parent.children[1].Store(child)
		child.parent.Store(parent)
		arc.Release(parent)
		arc.Release(child)
		children = append(children, child)
	}
	leak := onlyLeak(t, inspect.RetainCycle, 3, children)
	assert.ElementsMatch(t, []string{"field children[1]", "field parent"}, vias(leak))
	assert.Equal(t, "*inspect_test.branch", leak.Cycle[0].Object)
	assert.Zero(t, leak.Origin)

	children[0].parent.Store(nil)
	clear(children[1:])
	assert.Empty(t, leaksWhileAlive(t, children).Leaks, "one is broken and the rest are garbage")
}

func TestRetainCycleThroughBlock(t *testing.T) {
	b := arc.New[branch]()
	b.action.Store(blocks.NewBlock(func() {}, b))
	assert.ElementsMatch(t, []string{"field action", "field captures"}, vias(onlyLeak(t, inspect.RetainCycle, 1, b)))
}

func TestRetainCycleThroughAssociation(t *testing.T) {
	key := association.NewKey[branch, *branch]()
	owner, value := arc.New[branch](), arc.New[branch]()
	defer key.Delete(owner)
	key.Set(owner, value)
	require.Empty(t, leaksWhileAlive(t, key).Leaks)
	value.parent.Store(owner)
	assert.Equal(t, "association", onlyLeak(t, inspect.RetainCycle, 1, key).Origin.Kind)
}

func TestLongLeakPrintsBriefly(t *testing.T) {
	const n = 10_000
	table := maptable.WeakToStrong[pin, *pin]()
	offStage(func() {
		first := new(pin)
		last := first
		for range n - 1 {
			next := new(pin)
			table.Store(next, last)
			last = next
		}
		table.Store(first, last)
	})
	leak := onlyLeak(t, inspect.PinnedEntry, n, table)
	assert.Len(t, leak.Cycle, n)
	assert.Contains(t, leak.String(), "... 9988 more objects ...")
}

func TestLeaksHeedsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := inspect.LeaksContext(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}
