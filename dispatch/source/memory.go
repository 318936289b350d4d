package source

import (
	"runtime/metrics"
	"strconv"
	"sync"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/internal/sweep"
)

// A MemoryPressure tells how near the memory in use is to the runtime's limit.
type MemoryPressure int

const (
	MemoryNormal   MemoryPressure = iota
	MemoryWarning                 // from 75% of the limit, until use falls below 65%
	MemoryCritical                // from 90% of the limit, until use falls below 80%
)

// String returns "normal", "warning" or "critical".
func (p MemoryPressure) String() string {
	switch p {
	case MemoryNormal:
		return "normal"
	case MemoryWarning:
		return "warning"
	case MemoryCritical:
		return "critical"
	}
	return "MemoryPressure(" + strconv.Itoa(int(p)) + ")"
}

// after returns the level that follows p when the given share of the limit is in
// use. A level is left well below where it is entered, so that it doesn't flap.
func (p MemoryPressure) after(share float64) MemoryPressure {
	switch {
	case share >= 0.90, share >= 0.80 && p >= MemoryCritical:
		return MemoryCritical
	case share >= 0.75, share >= 0.65 && p >= MemoryWarning:
		return MemoryWarning
	}
	return MemoryNormal
}

// NewMemoryPressure returns an inactive source that calls handler with the latest
// level whenever that differs from the last one it got, at first [MemoryNormal].
// A level that lasts is not repeated, so free all you can at [MemoryCritical].
//
// The source looks at activation and after garbage collections, with no timer or
// goroutine of its own. It compares the live heap, stacks and the runtime's own
// memory with the limit set by GOMEMLIMIT or [runtime/debug.SetMemoryLimit].
// Garbage doesn't count, nor does memory that the runtime doesn't manage.
//
// With no limit there is no pressure, and handler is not called until one is set.
// The runtime does not take its limit from a container's.
func NewMemoryPressure(q *dispatch.Queue, handler func(MemoryPressure), options ...Option) *Source[MemoryPressure] {
	s := new(Source[MemoryPressure])
	s.init(q, &memoryKind{source: s}, handler, options)
	return s
}

type memoryKind struct {
	defaults[MemoryPressure]
	source  *Source[MemoryPressure]
	handled MemoryPressure // guarded by the source's lock
}

// memoryGauges maps each active *memoryKind to its *memoryGauge. It keeps both
// alive, which the sweeper does not; a gauge that leaves it leaves the sweeper.
var memoryGauges sync.Map

func (k *memoryKind) start() error {
	g := &memoryGauge{source: k.source}
	memoryGauges.Store(k, g)
	g.look()
	sweep.Register(g)
	return nil
}

func (k *memoryKind) stop() { memoryGauges.Delete(k) }

func (k *memoryKind) collect(level MemoryPressure) (MemoryPressure, bool) {
	changed := level != k.handled
	k.handled = level
	return level, changed
}

// A memoryGauge needs no lock, since the sweeper's passes exclude each other.
type memoryGauge struct {
	source *Source[MemoryPressure]
	level  MemoryPressure
}

// Sweep runs no user code: posting only queues the handler.
func (g *memoryGauge) Sweep(*sweep.Pass) { g.look() }

func (g *memoryGauge) look() {
	if level := g.level.after(memoryShareInUse()); level != g.level {
		g.level = level
		g.source.post(level)
	}
}

func memoryShareInUse() float64 {
	samples := []metrics.Sample{
		{Name: "/gc/gomemlimit:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		// The rest is the heap's part of the total, of which only what is live counts.
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	limit, used := samples[0].Value.Uint64(), samples[1].Value.Uint64()+samples[2].Value.Uint64()
	for _, heap := range samples[3:] {
		used -= heap.Value.Uint64()
	}
	return float64(used) / float64(limit)
}
