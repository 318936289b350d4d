package handle

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type object [48]byte

var global object

func TestHandlesOfLivingTargets(t *testing.T) {
	heap := new(object)
	targets := []unsafe.Pointer{unsafe.Pointer(heap), unsafe.Pointer(&heap[9]), unsafe.Pointer(&global)}
	for _, target := range targets {
		h := Make("test", target)
		runtime.GC()
		assert.False(t, Dead(h))
		assert.Equal(t, target, Value(h))
		for _, other := range targets {
			assert.Equal(t, other == target, Is(h, other))
		}
	}
	assert.Zero(t, Value(nil))
}

func TestAHandleIsDeadWhenGCReturns(t *testing.T) {
	h := Make("test", unsafe.Pointer(new(object)))
	runtime.GC()
	assert.True(t, Dead(h))
	assert.Zero(t, Value(h))
}

// The GC cycles here are the runtime's own, so addresses are reused while its
// sweep is still under way.
func TestAReusedAddressNeverMatchesTheOldHandle(t *testing.T) {
	last := make(map[uintptr]Handle)
	for made, reused := 0, 0; reused < 200_000; made++ {
		require.Less(t, made, 10_000_000, "addresses are not being reused")
		p := unsafe.Pointer(new(object))
		if old, ok := last[uintptr(p)]; ok {
			reused++
			if Is(old, p) || !Dead(old) || Value(old) != nil {
				t.Fatalf("the handle of a dead object matches its successor at %p", p)
			}
		}
		last[uintptr(p)] = Make("test", p)
	}
}
