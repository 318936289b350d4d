package notification

import (
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// Post delivers payload to the handlers registered for name or for all names.
// Those limited by [From] hear it only if sender is theirs. The sender may be any
// value, or nil. Post panics if name is nil.
func Post[P any](c *Center, name *Name[P], sender any, payload P) {
	if name == nil || name.id.salt == 0 {
		panic("notification.Post: the post has no name; make one with NewName")
	}
	if c == nil {
		panic("notification.Post" + nilCenter)
	}
	g := c.registry.Load()
	if g == nil {
		return
	}
	if route, sole := g.soleRoute(&name.id, sender); sole {
		deliver(route, name, sender, payload)
		return
	}
	var listeners audience
	g.gather(&listeners, &name.id, sender)
	for run := listeners.nextRun(); len(run) > 0; run = listeners.nextRun() {
		deliver(run, name, sender, payload)
	}
}

func deliver[P any](run []*registration, name *Name[P], sender any, payload P) {
	for _, r := range run {
		h := r.handler.Load()
		switch {
		case h == nil, r.sender.cell != nil && !hold.HoldsIdentical(r.sender.cell, sender):
		case r.name == &name.id && h.queue == nil: // call, without copying the note again
			if observer := handle.Value(h.observer); h.hears(observer) {
				h.call.(callback[P])(observer, Note[P]{name, sender, payload, r.token})
			}
		case r.name == &name.id:
			enqueue(r, h, Note[P]{name, sender, payload, r.token})
		case r.name == nil && h.queue == nil:
			call(h, Note[any]{name, sender, payload, r.token})
		case r.name == nil:
			enqueue(r, h, Note[any]{name, sender, payload, r.token})
		}
	}
}

func call[P any](h *handler, note Note[P]) {
	if observer := handle.Value(h.observer); h.hears(observer) {
		h.call.(callback[P])(observer, note)
	}
}

func enqueue[P any](r *registration, h *handler, note Note[P]) {
	h.queue.Async(func() {
		if current := r.handler.Load(); current != nil {
			call(current, note)
		}
	})
}

// An audience is the routes that one post takes, as they were when it began.
type audience struct {
	routes [routeKinds][]*registration // the first n, none of them empty
	n      int
}

func (a *audience) include(route []*registration) {
	if len(route) > 0 {
		a.routes[a.n] = route
		a.n++
	}
}

// nextRun takes the earliest registrations that are left, or none at the end.
func (a *audience) nextRun() []*registration {
	if a.n > 1 {
		return a.earliest()
	}
	run := a.routes[0]
	a.routes[0] = nil
	return run
}

func (a *audience) earliest() []*registration {
	run := a.routes[0][:1]
	for _, route := range a.routes[1:a.n] {
		if route[0].token.serial < run[0].token.serial {
			run = route[:1]
		}
	}
	// Routes whose keys collide are the same list, so several may start with it.
	routes := a.routes[:a.n]
	a.n = 0
	for i, route := range routes {
		routes[i] = nil
		if route[0] == run[0] {
			route = route[1:]
		}
		a.include(route)
	}
	return run
}

// Lets the user's package inline what these need from our internal packages.
var _, _ = AddObserver[int, int], Post[int]
