package arc

import "github.com/nibs/nibs/internal/local"

// A goroutine has a record while it is in a pool or a deallocation. The two share
// one, so that the objects that die in a pool don't each pay to claim it.
type goroutine struct {
	pools    poolStack
	teardown teardown
}

var goroutines local.Storage[goroutine]

func (g *goroutine) releaseIfIdle(self local.ID) {
	if g.pools.depth == 0 && len(g.teardown.nested) == 0 {
		goroutines.Release(self)
	}
}
