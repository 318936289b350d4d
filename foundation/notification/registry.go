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
	inUse  [routeKinds]atomic.Int32 // registrations of each kind
	self   collector.Weak[registry]
	record *census.Record // nil if the center is not listed

	mu         sync.Mutex
	all        list
	observers  index // by observer, and again by observer and sender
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

func observerKey(observer, sender uint64) uint64 { return observer ^ bits.RotateLeft64(sender, 32) }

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

func (g *registry) gather(a *audience, name *nameID, sender any) {
	if g.inUse[0].Load() > 0 {
		a.include(g.routes.load(routeKey(nil, 0)))
	}
	if g.inUse[byName].Load() > 0 {
		a.include(g.routes.load(routeKey(name, 0)))
	}
	if sender == nil {
		return
	}
	if g.inUse[bySender].Load() > 0 {
		a.include(g.routes.load(routeKey(nil, addressOf(sender))))
	}
	if g.inUse[byName|bySender].Load() > 0 {
		a.include(g.routes.load(routeKey(name, addressOf(sender))))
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
	g.inUse[r.kind()].Add(1)
	r.observerKeys(func(key uint64) { g.observers.add(key, r) })
}

func (r *registration) observerKeys(visit func(key uint64)) {
	if r.observer.cell == nil {
		return
	}
	visit(observerKey(r.observer.address, 0))
	if r.sender.cell != nil {
		visit(observerKey(r.observer.address, r.sender.address))
	}
}

// remove reports whether r was still there. The caller holds mu.
func (g *registry) remove(r *registration) bool {
	if r.handler.Swap(nil) == nil {
		return false
	}
	g.all.noteRemoval()
	g.routes.noteRemoval(routeKey(r.name, r.sender.address))
	g.inUse[r.kind()].Add(-1)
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

func (g *registry) removeObserver(observer any, name *nameID, sender any) (removed int) {
	var senderAddress uint64
	if sender != nil {
		senderAddress = addressOf(sender)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range g.observers.load(observerKey(addressOf(observer), senderAddress)) {
		if r.observer.is(observer) && (name == nil || r.name == name) && (sender == nil || r.sender.is(sender)) && g.remove(r) {
			removed++
		}
	}
	return removed
}
