package notification

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/sweep"
)

// A registry is the inside of a Center. Writers, the sweeper among them, hold mu
// and run no user code. Posts only read: they take the lists of their routes
// first, and check each registration when its turn comes.
//
// A route is a name and a sender, either of which may be absent. So there are
// four kinds, and a post takes one route of each kind that is in use.
type registry struct {
	routes index
	inUse  atomic.Uint32 // a bit for each kind that has registrations
	self   collector.Weak[registry]
	record *census.Record // nil if the center is not listed

	mu         sync.Mutex
	all        list
	ofKind     [routeKinds]int
	observers  index // by observer, and again with its name and with its sender
	lastSerial uint64
	sweepFrom  uint64 // the serial at which probing of old registrations resumes
}

// The kind of a route is a set of these bits.
const (
	byName = 1 << iota
	bySender
	routeKinds
)

func routeKey(name *nameID, sender uint64) uint64 {
	if name == nil {
		return sender
	}
	return name.salt ^ sender
}

// observerKey takes a name or a sender, or neither.
func observerKey(observer uint64, name *nameID, sender uint64) uint64 {
	return observer ^ bits.RotateLeft64(routeKey(name, sender), 32)
}

func (r *registration) kind() (kind int) {
	if r.name != nil {
		kind |= byName
	}
	if r.sender.cell != nil {
		kind |= bySender
	}
	return kind
}

func newRegistry() *registry {
	g := &registry{routes: newIndex(), observers: newIndex()}
	g.self = collector.MakeWeak(g)
	g.list()
	sweep.Register(g)
	return g
}

// soleRoute returns the route of a post, if the center has only one usual kind.
func (g *registry) soleRoute(name *nameID, sender any) (route []*registration, sole bool) {
	var address uint64
	if kinds := g.inUse.Load(); kinds == 1<<(byName|bySender) {
		address = addressOf(sender)
	} else if kinds != 1<<byName {
		return nil, false
	}
	return g.routes.load(routeKey(name, address)), true
}

func (g *registry) gather(a *audience, name *nameID, sender any) {
	kinds, address := g.inUse.Load(), addressOf(sender)
	if sender == nil {
		kinds &= 1<<0 | 1<<byName
	}
	keys := [routeKinds]uint64{routeKey(nil, 0), routeKey(name, 0), routeKey(nil, address), routeKey(name, address)}
	for ; kinds != 0; kinds &= kinds - 1 {
		a.include(g.routes.load(keys[bits.TrailingZeros32(kinds)]))
	}
}

// Len returns the number of registrations.
func (g *registry) Len() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.all.live
}

func (g *registry) add(r *registration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastSerial++
	r.registry, r.token, r.age = g, Token{g.self, g.lastSerial}, sweep.Newborn
	g.all.add(r)
	g.routes.add(routeKey(r.name, r.sender.address), r)
	if g.ofKind[r.kind()]++; g.ofKind[r.kind()] == 1 {
		g.inUse.Or(1 << r.kind())
	}
	r.observerKeys(func(key uint64) { g.observers.add(key, r) })
}

func (r *registration) observerKeys(visit func(key uint64)) {
	if r.observer.cell == nil {
		return
	}
	visit(observerKey(r.observer.address, nil, 0))
	if r.name != nil {
		visit(observerKey(r.observer.address, r.name, 0))
	}
	if r.sender.cell != nil {
		visit(observerKey(r.observer.address, nil, r.sender.address))
	}
}

// remove reports whether r was still there. The caller holds mu.
func (g *registry) remove(r *registration) bool {
	if r.handler.Swap(nil) == nil {
		return false
	}
	g.all.noteRemoval()
	g.routes.noteRemoval(routeKey(r.name, r.sender.address))
	if g.ofKind[r.kind()]--; g.ofKind[r.kind()] == 0 {
		g.inUse.And(^(1 << r.kind()))
	}
	r.observerKeys(g.observers.noteRemoval)
	return true
}

func (g *registry) removeSerial(serial uint64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := g.all.load()
	i, found := search(all, serial)
	return found && g.remove(all[i])
}

// candidates returns the shortest list that has all of observer's registrations
// with that name and sender, either of which may be nil.
func (g *registry) candidates(observer any, name *nameID, sender any) []*registration {
	shortest := g.observers.load(observerKey(addressOf(observer), name, 0))
	if sender != nil {
		if other := g.observers.load(observerKey(addressOf(observer), nil, addressOf(sender))); len(other) < len(shortest) {
			return other
		}
	}
	return shortest
}

func (g *registry) removeObserver(observer any, name *nameID, sender any) (removed int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range g.candidates(observer, name, sender) {
		if r.observer.is(observer) && (name == nil || r.name == name) && (sender == nil || r.sender.is(sender)) && g.remove(r) {
			removed++
		}
	}
	return removed
}
