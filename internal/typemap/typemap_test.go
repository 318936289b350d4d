package typemap

import (
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRivalsAgreeOnTheFirstValue(t *testing.T) {
	const types, rivals = 3000, 4 // more types than buckets
	var (
		m    Map[*int]
		seen [rivals][]*int
		wg   sync.WaitGroup
	)
	for i := range rivals {
		wg.Go(func() {
			for n := range types {
				array := reflect.ArrayOf(n, reflect.TypeFor[byte]())
				value, ok := m.Load(array)
				if !ok {
					value = m.Add(array, new(n))
				}
				assert.Equal(t, n, *value)
				seen[i] = append(seen[i], value)
			}
		})
	}
	wg.Wait()
	for _, values := range seen {
		assert.True(t, slices.Equal(seen[0], values))
	}
	assert.True(t, slices.Equal(seen[0], slices.SortedFunc(m.Values(), func(a, b *int) int { return *a - *b })))
}
