package cache

import (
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
