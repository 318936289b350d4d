package arc

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
)

func bridgeEntries() (n int) {
	for range bridges.Range {
		n++
	}
	for range unretainedHandles.Range {
		n++
	}
	return n
}

func TestBridgeStorageGoesByItself(t *testing.T) {
	collector.CollectExhaustively()
	before := bridgeEntries()
	for i := range 100 {
		p := New[struct{ Object }]()
		UnretainedHandle(p)
		if i%2 == 0 { // The others leak.
			Release(p)
		}
	}
	collector.CollectExhaustively()
	assert.Equal(t, before, bridgeEntries())
}

func TestBridgeNeverWrapsRound(t *testing.T) {
	if math.MaxUint > math.MaxUint32 {
		t.Skip("64-bit handles don't run out")
	}
	defer lastHandle.Store(lastHandle.Swap(math.MaxUint32))
	p := New[struct{ Object }]()
	defer Release(p)
	assert.Panics(t, func() { RetainedHandle(p) })
	assert.Equal(t, 1, Count(p))
}
