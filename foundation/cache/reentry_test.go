package cache_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/foundation/cache"
)

func TestAHookThatLooksUpItsKeyEvictsNothingMore(t *testing.T) {
	var c *cache.Cache[int, string]
	calls := 0
	c = cache.New(4, cache.WithReleaseHook(func(key int, value *string, _ cache.Cause) {
		if calls++; calls < 100 {
			found, _ := c.Load(key)
			assert.Same(t, value, found)
		}
	}))
	for key := range 5 {
		c.Store(key, new("value"))
	}
	assert.Equal(t, 1, calls)
}
