package arc_test

import (
	"fmt"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector/arc"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type thing struct {
	id int // in front, so that the count has an offset
	arc.Object
	next   arc.Slot[*thing]
	others [2]struct{ slot arc.Slot[identified] }
	dying  func(*thing)
}

type identified interface {
	arc.Counted
	ID() int
}

func (x *thing) ID() int { return x.id }

func (x *thing) Dealloc() {
	if x.dying != nil {
		x.dying(x)
	}
}

func newThing(id int, dying func(*thing)) *thing {
	x := arc.New[thing]()
	x.id, x.dying = id, dying
	return x
}

// give moves the caller's count of x to s.
func give(s *arc.Slot[*thing], x *thing) {
	s.Store(x)
	arc.Release(x)
}

// deaths has the ids of things in the order of their Deallocs.
type deaths []int

func (d *deaths) note(x *thing) { *d = append(*d, x.id) }

func panicOf(fn func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	fn()
	return
}

// together runs each function on a goroutine of its own, and waits.
func together(fns ...func()) {
	var wg sync.WaitGroup
	for _, fn := range fns {
		wg.Go(fn)
	}
	wg.Wait()
}
