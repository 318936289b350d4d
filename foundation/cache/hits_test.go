package cache

import (
	"maps"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheFirstHitsOfAnEpochWrite(t *testing.T) {
	var e epochs
	var h hits
	for range 3 {
		for range hitsPerEpoch {
			assert.True(t, h.worthTelling(&e))
		}
		told, sampled := h.told.Load(), 0
		for range 100 * hitsPerSample {
			if h.worthTelling(&e) {
				sampled++
			}
		}
		assert.Equal(t, told, h.told.Load())
		assert.InDelta(t, 100, sampled, 80)
		e.noteAdmission(func() int { return 1 })
	}
}

func TestPinsMirrorWhatIsKept(t *testing.T) {
	c := New[int, string](10)
	var writers sync.WaitGroup
	for seed := range uint64(4) {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 3000 {
				c.Store(random.IntN(30), new("value"))
				c.Load(random.IntN(30))
				c.Delete(random.IntN(90))
			}
		})
	}
	writers.Wait()
	assert.True(t, maps.Equal(maps.Collect(c.kept.All()), maps.Collect(c.pins.All())))
	c.Shed(1)
	assert.Zero(t, c.pins.Len())
}
