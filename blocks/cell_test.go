package blocks_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/blocks"
)

func increment(n int) int { return n + 1 }

func TestCellLosesNoUpdateAndTearsNoValue(t *testing.T) {
	const goroutines, each = 8, 5000
	var cell blocks.Cell[[2]int]
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range each {
				stored := cell.Update(func(v [2]int) [2]int { return [2]int{v[0] + 1, v[1] + 1} })
				if v := cell.Load(); v[0] != v[1] || v[0] < stored[0] {
					t.Errorf("loaded %v after storing %v", v, stored)
				}
			}
		})
	}
	wg.Wait()
	assert.Equal(t, [2]int{goroutines * each, goroutines * each}, cell.Load())
}

func TestCellSurvivesAnUpdateThatDoesNotReturn(t *testing.T) {
	cell := blocks.NewCell(1)
	assert.PanicsWithValue(t, "boom", func() { cell.Update(func(int) int { panic("boom") }) })
	assert.Equal(t, 2, cell.Update(increment))

	outcome(func() { cell.Update(func(int) int { runtime.Goexit(); return 0 }) })
	assert.Equal(t, 3, cell.Update(increment))
}

func TestCellPanicsOnReentry(t *testing.T) {
	cell, other := blocks.NewCell(1), blocks.NewCell(10)
	for name, reenter := range map[string]func(){
		"Load":            func() { cell.Load() },
		"Store":           func() { cell.Store(7) },
		"Update":          func() { cell.Update(increment) },
		"through another": func() { other.Update(func(int) int { return cell.Load() }) },
	} {
		_, panicked := outcome(func() { cell.Update(func(int) int { reenter(); return 0 }) })
		assert.Contains(t, panicked, "blocks: deadlock", name)
	}
	assert.Equal(t, 11, cell.Update(func(n int) int { return n + other.Load() }))
	cell.Store(5)
	assert.Equal(t, 5, cell.Load())
}
