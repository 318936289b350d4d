package notification

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// A registration doesn't change once added, but for its handler and age.
type registration struct {
	handler  atomic.Pointer[handler] // nil once removed
	name     *nameID                 // nil for all names
	sender   party
	token    Token
	observer party
	registry *registry // keeps token working for as long as a delivery may use it
	age      sweep.Age // guarded by registry.mu
}

type handler struct {
	call     any // a callback[P], where P is any if the name is nil
	queue    *dispatch.Queue
	observer handle.Handle // nil for a plain function
	count    header.CountOffset
}

// A callback is a handler whose observer, if it has one, has lost its type.
type callback[P any] = func(observer unsafe.Pointer, note Note[P])

// hears reports whether the callback is due, given the value of h.observer.
func (h *handler) hears(observer unsafe.Pointer) bool {
	return h.observer == nil || observer != nil && !h.count.Hides(observer)
}

func (r *registration) removed() bool { return r.handler.Load() == nil }

// A party is a weakly held observer or sender. The zero party is absent.
type party struct {
	cell    hold.Cell
	address uint64 // narrows a search, but may since have been reused
}

var weakly = hold.Weakly[any]("notification")

func newParty(caller string, v any) party { return party{weakly.Hold(caller, v, nil), addressOf(v)} }

func (p party) is(v any) bool { return p.cell != nil && hold.HoldsIdentical(p.cell, v) }
func (p party) dead() bool    { return p.cell != nil && weakly.Kind().Dead(p.cell) }

func addressOf(v any) uint64 {
	if value := reflect.ValueOf(v); value.Kind() == reflect.Pointer {
		return uint64(uintptr(value.UnsafePointer()))
	}
	const notAPointer = 2
	return notAPointer
}
