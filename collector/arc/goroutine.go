package arc

import (
	"sync"

	"github.com/nibs/nibs/internal/local"
)

// A goroutine has a record while it is in a pool or a deallocation. The two share
// one, so that the objects that die in a pool don't each pay to claim it.
type goroutine struct {
	pools    poolStack
	teardown teardown
}

var goroutines local.Storage[goroutine]

func (g *goroutine) releaseIfIdle(self local.ID) {
	if g.pools.depth == 0 && len(g.teardown.nested) == 0 {
		g.pools.loan.repay(&g.pools.objects, &spareObjects)
		g.teardown.loan.repay(&g.teardown.nested, &spareNestings)
		goroutines.Release(self)
	}
}

// A loan is the memory of a stack that has outgrown keptLen. There are many
// records and they last for good, so each keeps only a short stack of its own.
type loan[T any] struct {
	own      []T
	borrowed *[]T
}

const (
	keptLen  = 8
	spareLen = 2048 // longer stacks are left to the collector
)

var spareObjects, spareNestings sync.Pool

// take moves a stack to borrowed memory, unless it is there already.
func (l *loan[T]) take(stack *[]T, spares *sync.Pool) {
	if l.borrowed != nil {
		return
	}
	if l.borrowed, _ = spares.Get().(*[]T); l.borrowed == nil {
		l.borrowed = new([]T)
	}
	l.own, *stack = *stack, append(*l.borrowed, *stack...)
	clear(l.own)
}

// repay moves an empty stack back.
func (l *loan[T]) repay(stack *[]T, spares *sync.Pool) {
	if l.borrowed != nil {
		l.giveBack(stack, spares)
	}
}

func (l *loan[T]) giveBack(stack *[]T, spares *sync.Pool) {
	if *l.borrowed = *stack; cap(*stack) <= spareLen {
		spares.Put(l.borrowed)
	}
	*stack, l.borrowed = l.own[:0], nil
}
