//go:build unix

package pointerfunctions_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// countedPages is pages that counts the bytes in use. Munmap refuses a wrong
// size or a second free, and a read after the first faults.
func countedPages(inUse *atomic.Int64) pf.Allocator {
	return pf.Allocator{
		Allocate: func(size int) unsafe.Pointer { inUse.Add(int64(size)); return pages.Allocate(size) },
		Free:     func(p unsafe.Pointer, size int) { inUse.Add(-int64(size)); pages.Free(p, size) },
	}
}

func TestForeignCStringsAgainstAModel(t *testing.T) {
	var inUse atomic.Int64
	for seed := range uint64(5) {
		random, model := rand.New(rand.NewPCG(seed, 0)), map[string]int{}
		table := maptable.New(pf.CStringIn[byte](countedPages(&inUse)), pf.Value[int]())
		for step := range 1000 {
			text := strings.Repeat("ab"[random.IntN(2):], random.IntN(10))
			key := cString(text)
			switch random.IntN(3) {
			case 0:
				model[text] = step + 1
				table.Store(key, step+1)
			case 1:
				delete(model, text)
				table.Delete(key)
			}
			*key = 0 // the table has its own copy
			got, _ := table.Load(cString(text))
			require.Equal(t, model[text], got, "seed %d", seed)
			size := 0
			for held := range model {
				size += len(held) + 1
			}
			require.EqualValues(t, size, inUse.Load(), "seed %d", seed)
		}
		collector.CollectExhaustively()
		require.Zero(t, inUse.Load(), "a dropped table frees its copies")
	}
}

func TestForeignMemoryIsNotFreedUnderAReader(t *testing.T) {
	var inUse atomic.Int64
	table := maptable.New(pf.CStringIn[byte](countedPages(&inUse)), pf.StructIn[padded](countedPages(&inUse)))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 1000 {
				key := cString(fmt.Sprint(i % 2))
				table.Store(key, &padded{1, 2})
				table.Use(key, func(p *padded) { assert.Equal(t, padded{1, 2}, *p) })
				table.Delete(key)
			}
		})
	}
	group.Wait()
	assert.Zero(t, inUse.Load())
}

func TestForeignCopiesAreMadeOnlyForNewElements(t *testing.T) {
	var inUse atomic.Int64
	structs := pf.StructIn[padded](countedPages(&inUse))
	table := maptable.New(pf.Strong[int](), structs)
	held, _ := table.LoadOrStore(0, &padded{1, 2})
	table.Store(0, held)
	table.Store(1, nil)
	again, _ := table.Load(0)
	assert.Same(t, held, again)
	assert.True(t, table.CompareAndDelete(0, withPadding(padded{1, 2}, 0xff)))
	table.Clear()
	assert.Zero(t, inUse.Load())
}

func TestForeignMisusePanicsWithCauseAndMend(t *testing.T) {
	exhausted := pf.Allocator{Allocate: func(int) unsafe.Pointer { return nil }, Free: pages.Free}
	table := maptable.New(pf.CStringIn[byte](exhausted), pf.Value[int]())
	for cause, misuse := range map[string]func(){
		"Tag contains pointers": func() { pf.StructIn[Tag](pages) },
		"int contains pointers": func() { pf.StructIn[[2]*int](pages) },
		"size zero":             func() { pf.StructIn[struct{}](pages) },
		"Free is nil":           func() { pf.CStringIn[byte](pf.Allocator{}) },
		"returned nil":          func() { table.Store(cString("a"), 1) },
	} {
		func() {
			defer func() { assert.Regexp(t, `^pointerfunctions\.\w+: .*`+cause+`.*; \w+`, fmt.Sprint(recover())) }()
			misuse()
		}()
	}
	assert.Zero(t, table.Len())
}
