package census

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

type list struct{ elements []int }

func (l *list) Len() int { return len(l.elements) }

func TestAdditionsDropTheDeadAndKeepTheOrder(t *testing.T) {
	var kept []*list
	var want []*Record
	for i := range 10_000 {
		l := new(list)
		if r := Add(l, Shape{}); i%100 == 0 {
			kept, want = append(kept, l), append(want, r)
		}
		if i%500 == 499 {
			runtime.GC()
		}
	}
	assert.Less(t, registry.checked.Len()+registry.unchecked.Len(), 2000)
	runtime.GC()
	assert.True(t, slices.Equal(want, Records()))
	runtime.KeepAlive(kept)
}

func TestReadersSeeEveryEarlierAddition(t *testing.T) {
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			var kept []*list
			var own []*Record
			for range 100 {
				kept = append(kept, new(list))
				own = append(own, Add(kept[len(kept)-1], Shape{}))
				seen := slices.DeleteFunc(Records(), func(r *Record) bool { return !slices.Contains(own, r) })
				assert.True(t, slices.Equal(own, seen))
			}
			runtime.KeepAlive(kept)
		})
	}
	wg.Wait()
}
