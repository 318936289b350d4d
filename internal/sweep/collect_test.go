package sweep

import (
	"runtime"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/internal/handle"
)

func finalized(fn func()) *[32]byte {
	object := new([32]byte)
	Finalize(handle.Make("sweep", unsafe.Pointer(object)), fn)
	return object
}

func step(t *testing.T, c *collectCall) (done bool) {
	done, err := c.round(t.Context())
	require.NoError(t, err)
	return done
}

// chain returns the first of n objects, each held by the finalizer of the one
// before. The last sets freed.
func chain(n int, freed *atomic.Bool) *[32]byte {
	if n == 1 {
		return finalized(func() { freed.Store(true) })
	}
	next := chain(n-1, freed)
	return finalized(func() { runtime.KeepAlive(next) })
}

func TestCollectEndsAlthoughNewCallsKeepComing(t *testing.T) {
	var c collectCall
	finalized(func() {})
	for rounds := 0; !step(t, &c); rounds++ {
		require.Less(t, rounds, 10)
		finalized(func() {})
		shortLived := finalized(func() {})
		step(t, new(collectCall))
		runtime.KeepAlive(shortLived)
	}
}

func TestCollectThatJoinsAnotherFollowsItsOwnChain(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // small GC cycles cost far less on one core
	for headStart := range 5 {
		var early, late collectCall
		var earlyFreed, lateFreed atomic.Bool
		chain(3, &earlyFreed)
		earlyDone, lateDone := false, false
		for range headStart {
			earlyDone = earlyDone || step(t, &early)
		}
		chain(8, &lateFreed)
		for !earlyDone || !lateDone {
			lateDone = lateDone || step(t, &late)
			earlyDone = earlyDone || step(t, &early)
			assert.True(t, !earlyDone || earlyFreed.Load(), "head start %d", headStart)
			assert.True(t, !lateDone || lateFreed.Load(), "head start %d", headStart)
		}
	}
}
