package blocks

import (
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/local"
)

// A Cell is a variable that closures on different queues can share. It is safe
// for concurrent use, and each call synchronizes before the next. The zero Cell
// holds the zero T. Don't copy it.
//
// A Cell guards the variable and not what it points to: a map that is changed in
// [Cell.Update] must be read there too.
type Cell[T any] struct {
	mu      sync.Mutex
	updater atomic.Int64 // the goroutine that is inside Update's function, or 0
	value   T
}

// NewCell returns a cell that holds v.
func NewCell[T any](v T) *Cell[T] { return &Cell[T]{value: v} }

// Load returns the value.
func (c *Cell[T]) Load() T {
	c.lock()
	v := c.value
	c.mu.Unlock()
	return v
}

// Store sets the value.
func (c *Cell[T]) Store(v T) {
	c.lock()
	c.value = v
	c.mu.Unlock()
}

// Update calls fn once with the value, and stores and returns its result. If fn
// panics or exits, nothing is stored and the cell stays usable.
//
// Other calls on c wait meanwhile. So one that fn makes itself panics, and fn must
// not wait for another goroutine that uses c.
func (c *Cell[T]) Update(fn func(T) T) T {
	mustBeGiven("Cell.Update", fn != nil)
	c.lock()
	c.updater.Store(int64(local.Self()))
	defer func() {
		c.updater.Store(0)
		c.mu.Unlock()
	}()
	c.value = fn(c.value)
	return c.value
}

func (c *Cell[T]) lock() {
	if updater := c.updater.Load(); updater != 0 && updater == int64(local.Self()) {
		panic("blocks: deadlock: the function of Cell.Update used that Cell; use its argument and result instead")
	}
	c.mu.Lock()
}

// This lets a user's package inline the internal helpers that Cell calls.
var _ *Cell[int]
