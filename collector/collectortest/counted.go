package collectortest

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/internal/header"
)

// A counted watches for the last release of a counted object. The object's
// history dies with it, so it is held until that release or the first check.
type counted struct {
	held     atomic.Pointer[header.Count]
	weak     weak.Pointer[header.Count]
	released atomic.Bool

	count   int // as last seen
	history string
	handles int // that own one of its counts
}

// watchCount returns nil unless arc.New made the object at p.
func watchCount[T any](p *T) *counted {
	offset := header.CountOffsetOf(reflect.TypeFor[T]())
	if offset == 0 || offset.In(unsafe.Pointer(p)).Class == nil {
		return nil
	}
	count := offset.In(unsafe.Pointer(p))
	c := &counted{weak: weak.Make(count)}
	c.held.Store(count)
	if count.Dead() {
		c.release()
	} else {
		header.AddFarewell(count.Header(), header.NewFarewellID(), c.release)
	}
	return c
}

func (c *counted) release() {
	c.released.Store(true)
	c.held.Store(nil)
}

// observe reports whether the last release has come, and otherwise notes the
// count and history of an object that is not yet garbage.
//
//go:noinline
func (c *counted) observe() bool {
	count := c.weak.Value()
	c.held.Store(nil)
	if count != nil && count.Dead() {
		c.release()
	} else if count != nil {
		object := (*arc.Object)(unsafe.Pointer(count.Header()))
		c.count, c.history = arc.Count(object), arc.History(object)
		c.handles = untakenHandles(count)
	}
	return c.released.Load()
}

func untakenHandles(of *header.Count) (n int) {
	for _, object := range arc.UntakenHandles() {
		p := reflect.ValueOf(object)
		if offset := header.CountOffsetOf(p.Type().Elem()); offset != 0 && offset.In(p.UnsafePointer()) == of {
			n++
		}
	}
	return n
}

// failure returns the empty string if the object has had its last release. A
// collection can bring that about, through a finalizer or an owning table.
func (c *counted) failure(holder func() string) string {
	if eventually(c.observe) {
		return ""
	}
	history := c.history
	if history == "" {
		history = "To see each Retain and Release, call arc.SetDebug(arc.Debug{History: true}) before arc.New."
	}
	where := "Nothing points to it any more, so its Dealloc will never run.\n"
	if c.handles > 0 {
		where = fmt.Sprintf("Of that, %d came from arc.RetainedHandle, with no arc.TakeHandle to match.\n", c.handles)
	} else if c.weak.Value() != nil {
		where = holder() + "\n"
	}
	if c.observe() {
		return ""
	}
	return fmt.Sprintf("has not had its last release: its count is %d.\n%s%s", c.count, where, history)
}
