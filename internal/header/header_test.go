package header

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// get returns 0 for an absent ID.
func get(h *Header, id ID) int {
	if n := Find(h, id); n != nil {
		return ValueOf[int](n)
	}
	return 0
}

func TestHeaderBehavesAsAMap(t *testing.T) {
	const ids = 6
	random := rand.New(rand.NewPCG(1, 2))
	var h Header
	model := map[ID]int{}
	for step := 1; step < 2000; step++ {
		if id := ID(random.IntN(ids)); random.IntN(3) == 0 {
			Set(&h, id, nil)
			delete(model, id)
		} else {
			Set(&h, id, NewNode(step))
			model[id] = step
		}
		for id := range ID(ids) {
			require.Equal(t, model[id], get(&h, id))
		}
	}
}

func TestWritersOfOtherIDsNeverHideOrReviveAValue(t *testing.T) {
	var h Header
	var group sync.WaitGroup
	for range 4 {
		id := NewID()
		group.Go(func() {
			for step := range 50_000 {
				value, node := 0, (*Node)(nil)
				if step%3 != 0 {
					value, node = step, NewNode(step)
				}
				Set(&h, id, node)
				if got := get(&h, id); got != value {
					t.Errorf("read %d after writing %d", got, value)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestACopyIsEmptyAndLetsGoOfTheOriginalOnceUsed(t *testing.T) {
	original, copied := new(Header), new(Header)
	Set(original, 1, NewNode(10))
	Set(original, 2, NewNode(20))
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(original).Elem()) // hidden from go vet

	Set(copied, 1, NewNode(11))
	assert.Equal(t, []int{11, 0}, []int{get(copied, 1), get(copied, 2)})
	assert.Equal(t, []int{10, 20}, []int{get(original, 1), get(original, 2)})

	w := weak.Make(original)
	runtime.GC()
	assert.Nil(t, w.Value())
	runtime.KeepAlive(copied)
}

func TestOffsetFindsOnlyAHeaderEmbeddedByValue(t *testing.T) {
	type inner struct {
		_ int
		Header
	}
	type outer struct {
		_ string
		inner
	}
	var o outer
	offset, ok := Offset(reflect.TypeFor[outer]())
	require.True(t, ok)
	assert.Same(t, &o.Header, At(unsafe.Pointer(&o), offset))

	for _, other := range []reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[struct{ *inner }](), reflect.TypeFor[struct{ H Header }]()} {
		_, ok := Offset(other)
		assert.False(t, ok, other)
	}
}
