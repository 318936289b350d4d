package collector

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/internal/sweep"
)

// CollectExhaustively collects until what was unreachable before the call is
// gone: weak references to it read nil, the Len of every collection is exact,
// and its finalizers and hooks have run, through chains of any depth.
//
// It runs a full GC for each link of the longest chain, and one more, so it is
// meant for tests and quiet moments. It works while collection is disabled, and
// returns although other goroutines keep making garbage; but it goes on for as
// long as each GC finds dead an entry or finalizer that is older than the call.
//
// Between GCs it waits for all background hooks, so it panics if called from
// one. It does not wait for the runtime's own cleanups and finalizers.
func CollectExhaustively() { _ = CollectExhaustivelyContext(context.Background()) }

// CollectExhaustivelyContext is [CollectExhaustively] that gives up, between GC
// cycles or while it waits for a hook, once ctx is done. It then returns
// ctx.Err(), and the hooks that it started go on.
func CollectExhaustivelyContext(ctx context.Context) error {
	if sweep.InHook() {
		panic("collector.CollectExhaustively: called from a finalizer or other background hook, which it would wait for; collect from another goroutine")
	}
	return sweep.Collect(ctx)
}

// SetFullSweepRatio sets how many sweeps add up to a full one, and returns the
// previous setting. Every sweep probes all young entries and at least 1/n of the
// old, more where it finds many dead. So a dead entry lingers for at most about
// n GC cycles, and a lower n costs more CPU. The default is 8; with 1, every
// sweep is full.
func SetFullSweepRatio(n int) (previous int) {
	if n < 1 {
		panic(fmt.Sprintf("collector.SetFullSweepRatio: %d is less than 1; use 1 to make every sweep full", n))
	}
	return sweep.SetSlices(n)
}

var threshold atomic.Uint64

func init() { threshold.Store(4 << 20) }

// SetThreshold sets how many bytes must have been allocated since the last GC
// for [CollectIfNeeded] to run one, and returns the previous setting. The
// default is 4 MiB.
func SetThreshold(bytes uint64) (previous uint64) { return threshold.Swap(bytes) }

// CollectIfNeeded runs a GC if the threshold (see [SetThreshold]) has been
// allocated since the last one, unless collection is disabled. Call it where a
// pause is cheap, such as between requests. The sweep follows in the background.
func CollectIfNeeded() {
	if Enabled() && allocatedSinceGC() >= threshold.Load() {
		runtime.GC()
	}
}

var heapSamples = sync.Pool{New: func() any {
	return &[2]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
}}

// allocatedSinceGC returns what the heap holds beyond the objects that the last
// GC marked. Until the runtime has swept, that includes their dead neighbours.
func allocatedSinceGC() uint64 {
	samples := heapSamples.Get().(*[2]metrics.Sample)
	defer heapSamples.Put(samples)
	metrics.Read(samples[:])
	occupied, marked := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	return occupied - min(occupied, marked)
}
