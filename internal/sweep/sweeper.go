// Package sweep is the one sweeper behind all weak collections and finalizers.
//
// While anything is registered, one unreachable sentinel object carries a
// runtime cleanup. The GC cycle that frees it starts a goroutine, which makes
// one pass over everything registered, arms the next sentinel and exits. So
// there is no goroutine while idle, and none is born in a synctest bubble.
// Arming comes after the pass because a pass holds the collections that it
// visits: under back-to-back GC this leaves a cycle in which they can die.
//
// Passes exclude each other with passMu and run no user code. They hand hooks
// to goroutines of their own (see batch).
//
// Lock order: passMu, a collection's locks, then registry, purged or running.
package sweep

import (
	"context"
	"runtime"
	"runtime/trace"
	"sync"
	"time"
	"weak"

	"github.com/nibs/nibs/internal/fifo"
)

// A Collection removes its dead entries when asked.
type Collection interface {
	// Sweep makes one pass. It must run no user code.
	Sweep(*Pass)
}

// A member is a weakly held Collection.
type member interface {
	sweep(*Pass) (alive bool)
}

type collectionPointer[T any] interface {
	*T
	Collection
}

type weakMember[T any, P collectionPointer[T]] struct{ weak.Pointer[T] }

func (m weakMember[T, P]) sweep(p *Pass) bool {
	collection := m.Value()
	if collection == nil {
		return false
	}
	P(collection).Sweep(p)
	return true
}

// registry takes newcomers, so that registering never waits for a pass. It is
// locked only for constant time.
var registry struct {
	sync.Mutex
	members    fifo.Queue[member]
	finalizers fifo.Queue[Finalizer]
	armed      bool // a sentinel is waiting, or its pass has not ended
}

var (
	passMu  sync.Mutex
	members fifo.Queue[member] // guarded by passMu
)

// Register has c swept after every GC cycle for as long as it lives. It does
// not keep c alive.
func Register[T any, P collectionPointer[T]](c P) {
	m := weakMember[T, P]{weak.Make((*T)(c))}
	registry.Lock()
	defer registry.Unlock()
	registry.members.Push(m)
	counters.collections.Add(1)
	arm()
}

// arm makes sure that a pass follows a coming GC cycle. The caller holds
// registry.
func arm() {
	if registry.armed {
		return
	}
	registry.armed = true
	type sentinel struct{ _ *int } // the pointer keeps it out of shared tiny blocks
	runtime.AddCleanup(new(sentinel), func(struct{}) { go backgroundPass() }, struct{}{})
}

func backgroundPass() {
	passMu.Lock()
	p := newPass()
	p.run()
	registry.Lock()
	registry.armed = false
	if members.Len()+registry.members.Len()+registry.finalizers.Len()+finalizers.len() > 0 {
		arm()
	}
	registry.Unlock()
	passMu.Unlock()
	p.log()
}

// traceName labels passes in execution traces.
const traceName = "nibs.sweep"

// Pause waits for the pass under way and holds off others until resume is first
// called. The caller must run no user code meanwhile.
func Pause() (resume func()) {
	passMu.Lock()
	return sync.OnceFunc(passMu.Unlock)
}

// run sweeps everything registered. The caller holds passMu.
func (p *Pass) run() {
	defer trace.StartRegion(context.Background(), traceName).End()
	start := time.Now()
	registry.Lock()
	members.Take(&registry.members)
	finalizers.young.Take(&registry.finalizers)
	registry.Unlock()

	before := members.Len()
	members.Filter(func(m member) bool { return m.sweep(p) })
	counters.collections.Add(int64(members.Len() - before))
	finalizers.sweep(p)
	p.commit()

	p.took = time.Since(start)
	counters.sweepTime.Add(int64(p.took))
	counters.probes.Add(uint64(p.Probes))
	if p.Full {
		counters.fullPasses.Add(1)
	}
	counters.passes.Add(1)
	if trace.IsEnabled() {
		trace.Logf(context.Background(), traceName, "full=%t probes=%d deaths=%d", p.Full, p.Probes, p.Deaths)
	}
}
