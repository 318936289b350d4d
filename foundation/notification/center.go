package notification

import (
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// A Center passes posts to the handlers registered with it. The zero value is
// ready. Don't copy it.
type Center struct {
	registry atomic.Pointer[registry] // nil until the first registration
}

var defaultCenter Center

// Default returns the center that the whole program shares.
func Default() *Center { return &defaultCenter }

// Len returns the number of registrations. It may count dead ones until they are
// swept; it is exact after [collector.CollectExhaustively].
func (c *Center) Len() int {
	if g := c.registry.Load(); g != nil {
		return g.Len()
	}
	return 0
}

// Observe has handler called for each post of name, until the token's Remove or
// the death of the sender given to [From]. Dropping the token removes nothing.
//
// A nil name stands for all names, and needs a handler of Note[any].
func Observe[P any](c *Center, name *Name[P], handler func(Note[P]), options ...Option) Token {
	const caller = "notification.Observe"
	mustFit(caller, name, handler != nil)
	call := func(_ unsafe.Pointer, note Note[P]) { handler(note) }
	return c.register(caller, &registration{name: name.identity()}, call, options)
}

// AddObserver is [Observe] for as long as observer lives. The handler is given
// the observer, and must not capture it, or it would live as long as the center.
// A method expression, such as (*View).Refresh, is a good handler.
//
// Registering twice delivers twice. AddObserver panics if observer is nil, can't
// be held weakly, or is plainly captured by handler.
func AddObserver[O, P any](c *Center, name *Name[P], observer *O, handler func(*O, Note[P]), options ...Option) Token {
	const caller = "notification.AddObserver"
	mustFit(caller, name, handler != nil)
	handle.MustBeMortal(caller, reflect.TypeFor[O]())
	if observer == nil {
		panic(caller + ": the observer is nil; pass one, or use Observe")
	}
	defer runtime.KeepAlive(observer)
	r := &registration{name: name.identity(), observer: newParty(caller, observer)}
	if hold.Captures(handler, observer) {
		panic(caller + ": the handler captures the observer, which could then never die; use the handler's first argument, or Observe")
	}
	// All pointers are passed alike, so handler needs no wrapper.
	return c.register(caller, r, *(*callback[P])(unsafe.Pointer(&handler)), options)
}

func mustFit[P any](caller string, name *Name[P], hasHandler bool) {
	if !hasHandler {
		panic(caller + ": the handler is nil; pass a function")
	}
	if name != nil && name.id.salt == 0 {
		panic(caller + ": a zero Name is no name; make one with NewName")
	}
	if _, takesAny := any(name).(*Name[any]); name == nil && !takesAny {
		panic(fmt.Sprintf("%s: a nil name stands for all names, but the handler takes only %v payloads; pass a name, or take a Note[any]", caller, reflect.TypeFor[P]()))
	}
}

func (c *Center) register(caller string, r *registration, call any, options []Option) Token {
	if c == nil {
		panic(caller + nilCenter)
	}
	chosen := merge(options)
	defer runtime.KeepAlive(chosen.sender)
	if chosen.sender != nil {
		r.sender = newParty("notification.From", chosen.sender)
	}
	h := &handler{call: call, queue: chosen.queue}
	if r.observer.cell != nil {
		h.observer, h.count = hold.Target(r.observer.cell)
	}
	r.handler.Store(h)
	if c.registry.Load() == nil {
		c.registry.CompareAndSwap(nil, newRegistry())
	}
	c.registry.Load().add(r)
	return r.token
}

const nilCenter = ": the center is nil; use new(Center) or Default()"

// RemoveObserver removes the registrations that [AddObserver] made for observer
// with that name and that sender, and returns their number. A nil name or sender
// matches any.
func (c *Center) RemoveObserver(observer any, name AnyName, sender any) int {
	if _, isToken := observer.(Token); isToken {
		panic("notification.RemoveObserver: a Token is not an observer; call its Remove method")
	}
	g := c.registry.Load()
	if g == nil || weakly.IsNil(observer) {
		return 0
	}
	var id *nameID
	if name != nil {
		id = name.identity()
	}
	if weakly.IsNil(sender) {
		sender = nil
	}
	return g.removeObserver(observer, id, sender)
}

// A Token stands for one registration. It keeps neither the handler nor the
// center alive. The zero Token stands for none.
type Token struct {
	registry collector.Weak[registry]
	serial   uint64
}

// Remove ends the registration, and reports whether this call did. Of concurrent
// calls only one reports true, which lets a handler act exactly once.
func (t Token) Remove() bool {
	g := t.registry.Load()
	return g != nil && g.removeSerial(t.serial)
}
