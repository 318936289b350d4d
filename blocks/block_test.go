package blocks_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/hashtable"
)

func ExampleBlock() {
	file := arc.Adopt("log.txt", func(name string) { fmt.Println("close", name) })
	write := blocks.NewBlock(func(line string) { fmt.Println(file.Value(), "gets", line) }, file)
	arc.Release(file) // The block keeps it open.

	kept := write.Copy()
	write.Release()
	kept.Func()("hello")
	kept.Release()
	// Output:
	// log.txt gets hello
	// close log.txt
}

type resource struct {
	arc.Object
	onDealloc func()
}

func (r *resource) Dealloc() {
	if r.onDealloc != nil {
		r.onDealloc()
	}
}

func nothing() {}

func TestBlockKeepsASnapshotAndSharesACell(t *testing.T) {
	add, read := func() (*blocks.Block[func()], *blocks.Block[func() int]) {
		step, total := 2, blocks.NewCell(0)
		add := blocks.NewBlock(blocks.Capture(step, func(step int) { total.Store(total.Load() + step) }))
		step = 100
		total.Store(step)
		return add, blocks.NewBlock(total.Load)
	}()
	add.Func()()
	add.Release()
	collector.CollectExhaustively()
	assert.Equal(t, 102, read.Func()(), "the cell outlives its scope and the other block")
	read.Release()
}

func TestBlockCopyIsTheSameBlockCountedOnceMore(t *testing.T) {
	var none *blocks.Block[func()]
	assert.Nil(t, none.Copy())
	none.Release()

	b, other := blocks.NewBlock(nothing), blocks.NewBlock(nothing)
	assert.NotSame(t, b, other)
	assert.Same(t, b, b.Copy())
	assert.Equal(t, 2, arc.Count(b))
}

func TestBlockRetainsCapturesUntilItsLastRelease(t *testing.T) {
	r := arc.New[resource]()
	captures := []arc.Counted{r, nil, (*resource)(nil), r}
	b := blocks.NewBlock(fmt.Sprintf, captures...)
	clear(captures)
	arc.Release(r)
	b.Copy().Release()
	assert.Equal(t, 2, arc.Count(r))
	assert.Equal(t, "1 2", b.Func()("%d %d", 1, 2))
	b.Release()
	assert.Zero(t, arc.Count(r))
}

func TestBlockLeavesWeakCapturesWeak(t *testing.T) {
	r, calls := arc.New[resource](), 0
	b := blocks.NewBlock(blocks.Weak(r, func(*resource) { calls++ })).Copy()
	b.Func()()
	arc.Release(r)
	b.Func()()
	assert.Equal(t, 1, calls)
	runtime.KeepAlive(r)
}

func TestWeakReferencesToABlockZeroBeforeItsCapturesDie(t *testing.T) {
	r := arc.New[resource]()
	b := blocks.NewBlock(nothing, r)
	arc.Release(r)
	ref, set := collector.MakeWeak(b), hashtable.Weak[blocks.Block[func()]]()
	var variable collector.WeakVar[*blocks.Block[func()]]
	variable.Store(b)
	set.Insert(b)
	visible := func() []bool { return []bool{ref.Load() != nil, variable.Load() != nil, set.Contains(b)} }

	var inDealloc []bool
	r.onDealloc = func() { inDealloc = visible() }
	b.Copy().Release()
	assert.Equal(t, []bool{true, true, true}, visible())
	b.Release()
	assert.Equal(t, []bool{false, false, false}, inDealloc)
}

func TestDeadBlockLetsGoOfItsClosureAndCell(t *testing.T) {
	cell, r := blocks.NewCell(new(Window)), arc.New[resource]()
	window := collector.MakeWeak(cell.Load())
	r.onDealloc = func() { cell.Load() }
	b := blocks.NewBlock(cell.Load, r)
	arc.Release(r)
	collector.CollectExhaustively()
	require.NotNil(t, window.Load())
	b.Release()
	collector.CollectExhaustively()
	assert.Nil(t, window.Load())
	runtime.KeepAlive(b)
}

func TestBlockMisusePanics(t *testing.T) {
	live, dead := blocks.NewBlock(nothing), blocks.NewBlock(nothing)
	dead.Release()
	for want, call := range map[string]func(){
		"Func of a *blocks.Block[func()] that is dead":              func() { dead.Func() },
		"Retain of a *blocks.Block[func()] after its":               func() { dead.Copy() },
		"Release of a *blocks.Block[func()] after its":              dead.Release,
		"after its last release":                                    func() { blocks.NewBlock(nothing, live, dead) },
		"not made by NewBlock":                                      func() { new(blocks.Block[func()]).Func() },
		"Func of a nil Block":                                       func() { (*blocks.Block[func()])(nil).Func() },
		"the function given to NewBlock is nil":                     func() { blocks.NewBlock[func()](nil) },
		"NewBlock is given a value of type string; give a function": func() { blocks.NewBlock("") },
		"Block.Dealloc is called directly; call Release":            live.Dealloc,
	} {
		_, panicked := outcome(call)
		assert.Contains(t, panicked, want)
	}
	assert.Equal(t, 1, arc.Count(live))
}

func TestBlockReleasesEveryCaptureThoughOnePanics(t *testing.T) {
	first, bad, last := arc.New[resource](), arc.New[resource](), arc.New[resource]()
	bad.onDealloc = func() { panic("boom") }
	b := blocks.NewBlock(nothing, first, bad, last)
	for _, r := range []*resource{first, bad, last} {
		arc.Release(r)
	}
	assert.PanicsWithValue(t, "boom", b.Release)
	assert.Zero(t, arc.Count(first)+arc.Count(last))
}

func TestWeakCallRacesWithTheLastRelease(t *testing.T) {
	for range 2000 {
		r := arc.New[resource]()
		b := blocks.NewBlock(func() int { return arc.Count(r) }, r)
		arc.Release(r)
		ref := collector.MakeWeak(b)
		var wg sync.WaitGroup
		wg.Go(b.Release)
		wg.Go(func() {
			if b := arc.LoadRetained(ref); b != nil {
				assert.Equal(t, 1, b.Func()())
				b.Release()
			}
		})
		wg.Wait()
		require.Zero(t, arc.Count(r))
	}
}

func TestBlocksThatCaptureBlocksAgreeWithAModel(t *testing.T) {
	type block = *blocks.Block[func()]
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		counts, captured := map[block]int{}, map[block][]arc.Counted{}
		var release func(block)
		release = func(b block) {
			if counts[b]--; counts[b] == 0 {
				for _, c := range captured[b] {
					release(c.(block))
				}
			}
		}
		var owned []block
		for range 300 {
			if len(owned) > 0 && random.IntN(2) == 0 {
				i := random.IntN(len(owned))
				owned[i].Release()
				release(owned[i])
				owned = append(owned[:i], owned[i+1:]...)
				continue
			}
			var captures []arc.Counted
			for range min(len(owned), random.IntN(3)) {
				c := owned[random.IntN(len(owned))]
				captures = append(captures, c)
				counts[c]++
			}
			b := blocks.NewBlock(nothing, captures...)
			owned, counts[b], captured[b] = append(owned, b), 1, captures
		}
		for b, count := range counts {
			require.Equal(t, count, arc.Count(b), "seed %d", seed)
		}
	}
}
