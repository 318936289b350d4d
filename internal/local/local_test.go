package local

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var initializer = Self()

func TestSelfIsTheRuntimesID(t *testing.T) {
	assert.Equal(t, MainGoroutine, initializer)
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			header := make([]byte, 64)
			assert.Contains(t, string(header[:runtime.Stack(header, false)]), fmt.Sprintf("goroutine %d ", Self()))
		})
	}
	wg.Wait()
}

// collidingID returns the nth of the IDs that share a slot.
func collidingID(s *Storage[ID], n int) ID { return ID(1 + n*len(s.slots)) }

func TestStorageMatchesAMap(t *testing.T) {
	s, model, r := new(Storage[ID]), map[ID]*ID{}, rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		id := collidingID(s, r.IntN(4)) + ID(r.IntN(2))
		want := model[id]
		require.True(t, want == s.Get(id))
		switch {
		case want == nil:
			model[id] = s.Claim(id)
			*model[id] = id
		case r.IntN(3) == 0:
			require.Same(t, want, s.Claim(id))
		default:
			require.False(t, s.Vacant(id))
			require.Equal(t, id, *want)
			s.Release(id)
			delete(model, id)
		}
	}
	for id := range model {
		s.Release(id)
	}
	for _, id := range []ID{1, 2} {
		assert.True(t, s.Vacant(id))
		assert.Nil(t, s.slot(id).spill)
	}
}

func TestGoroutinesThatShareASlotKeepTheirOwnValues(t *testing.T) {
	s := new(Storage[ID])
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Go(func() {
			id := collidingID(s, n)
			for range 2000 {
				*s.Claim(id) = id
				runtime.Gosched()
				assert.False(t, s.Vacant(id))
				assert.Equal(t, id, *s.Get(id))
				s.Release(id)
				assert.Nil(t, s.Get(id))
			}
		})
	}
	wg.Wait()
}

func ExampleStorage() {
	var names Storage[string]
	self := Self()
	*names.Claim(self) = "worker"
	fmt.Println(*names.Get(self))
	names.Release(self)
	fmt.Println(names.Get(self))
	// Output:
	// worker
	// <nil>
}
