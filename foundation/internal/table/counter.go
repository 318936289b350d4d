package table

import "sync/atomic"

// A counter counts entries. In a large table it spreads over several cache
// lines, so that writers to different segments seldom share one.
type counter struct {
	base    atomic.Int64
	stripes atomic.Pointer[[1 << stripeBits]stripe]
}

const stripeBits = 4

type stripe struct {
	atomic.Int64
	_ [56]byte
}

// spread is called by one goroutine at a time.
func (c *counter) spread() {
	if c.stripes.Load() == nil {
		c.stripes.Store(new([1 << stripeBits]stripe))
	}
}

func (c *counter) add(h hash, n int) {
	if stripes := c.stripes.Load(); stripes != nil {
		stripes[h>>(64-stripeBits)].Add(int64(n))
	} else {
		c.base.Add(int64(n))
	}
}

func (c *counter) load() int {
	var sum int64
	if stripes := c.stripes.Load(); stripes != nil {
		for i := range stripes {
			sum += stripes[i].Load()
		}
	}
	return int(max(sum+c.base.Load(), 0))
}
