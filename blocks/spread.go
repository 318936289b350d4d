package blocks

import (
	"math"
	"runtime"
	"sync/atomic"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/internal/local"
)

// A concurrent enumeration numbers the elements in order, and visits every one
// whose position is below a cutoff that only falls. A stop lowers it to zero. A
// search lowers it to each match, so that all earlier elements are still tested.
type cutoff struct{ atomic.Int64 }

func newCutoff() *cutoff {
	c := new(cutoff)
	c.Store(math.MaxInt64)
	return c
}

func (c *cutoff) admits(position int64) bool { return position < c.Load() }

// lower moves c down to position, and reports whether it was above.
func (c *cutoff) lower(position int64) bool {
	for old := c.Load(); position < old; old = c.Load() {
		if c.CompareAndSwap(old, position) {
			return true
		}
	}
	return false
}

type element[K, V any] struct {
	position int64
	key      K
	value    V
}

// applyConcurrently has a queue of its own, as the global ones are not for
// synctest bubbles.
func applyConcurrently(n int, body func(i int)) { dispatch.NewConcurrent("blocks").Apply(n, body) }

func (e Enumerator[K, V]) spread(end *cutoff, visit func(position int64, k K, v V)) {
	if e.at != nil {
		e.spreadSlice(end, visit)
	} else {
		e.spreadIterator(end, visit)
	}
}

// spreadSlice goes in windows that double, so that an early stop skips the rest
// of one window and not of the whole slice. Cancelling Apply would not do, as it
// drops indexes below a match too.
func (e Enumerator[K, V]) spreadSlice(end *cutoff, visit func(int64, K, V)) {
	const firstWindow = 4096
	for done := 0; done < e.length && end.admits(int64(done)); {
		start, size := done, min(max(done, firstWindow), e.length-done)
		applyConcurrently(size, func(i int) {
			if position := int64(start + i); end.admits(position) {
				k, v := e.at(start + i)
				visit(position, k, v)
			}
		})
		done += size
	}
}

// readAhead is how many elements of an iterator may wait for each processor.
const readAhead = 32

// spreadIterator has the caller feed a bounded channel that Apply's helpers drain.
// When it is full the caller visits the oldest element itself, so it never depends
// on a helper. A helper keeps its index until the channel closes, and there are
// fewer helpers than indexes, so the caller is sure to get one.
func (e Enumerator[K, V]) spreadIterator(end *cutoff, visit func(int64, K, V)) {
	crew := runtime.GOMAXPROCS(0)
	waiting := make(chan element[K, V], readAhead*(crew-1))
	take := func(el element[K, V]) {
		if end.admits(el.position) {
			visit(el.position, el.key, el.value)
		}
	}
	feed := func() {
		defer close(waiting)
		var position int64
		for k, v := range e.inOrder {
			offer(waiting, element[K, V]{position, k, v}, take)
			if position++; !end.admits(position) {
				return
			}
		}
	}
	caller, fed := local.Self(), false
	applyConcurrently(crew, func(int) {
		returned := false
		defer func() {
			if !returned {
				end.lower(0)
			}
		}()
		if local.Self() == caller && !fed {
			fed = true
			feed()
		}
		for el := range waiting {
			take(el)
		}
		returned = true
	})
}

// offer never blocks: it makes room by taking the oldest element or, if there is
// none to be had, takes el itself.
func offer[T any](waiting chan T, el T, take func(T)) {
	select {
	case waiting <- el:
		return
	default:
	}
	select {
	case oldest := <-waiting:
		waiting <- el // There is room now, and no other sender.
		take(oldest)
	default:
		take(el)
	}
}
