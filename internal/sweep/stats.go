package sweep

import (
	"log/slog"
	"sync/atomic"
	"time"
)

var counters struct {
	passes, fullPasses, probes atomic.Uint64
	deaths, oldDeaths          atomic.Uint64
	hooksRun, hookPanics       atomic.Uint64
	collections, finalizers    atomic.Int64
	sweepTime                  atomic.Int64
}

// Stats has the fields of collector.Stats, which describes them.
type Stats struct {
	Collections int
	Finalizers  int
	Passes      uint64
	FullPasses  uint64
	Probes      uint64
	Deaths      uint64
	HooksRun    uint64
	HookPanics  uint64
	SweepTime   time.Duration
}

// ReadStats returns the counters without waiting for a pass.
func ReadStats() Stats {
	return Stats{
		Collections: int(counters.collections.Load()),
		Finalizers:  int(counters.finalizers.Load()),
		Passes:      counters.passes.Load(),
		FullPasses:  counters.fullPasses.Load(),
		Probes:      counters.probes.Load(),
		Deaths:      counters.deaths.Load(),
		HooksRun:    counters.hooksRun.Load(),
		HookPanics:  counters.hookPanics.Load(),
		SweepTime:   time.Duration(counters.sweepTime.Load()),
	}
}

// Logger receives the collector's events, if set.
var Logger atomic.Pointer[slog.Logger]

// Log records an event. A log handler is user code, so callers hold no lock.
func Log(event string, args ...any) {
	if logger := Logger.Load(); logger != nil {
		logger.Info(event, args...)
	}
}

func (p *Pass) log() {
	Log("collector: swept", "full", p.Full, "probes", p.Probes, "deaths", p.Deaths, "took", p.took)
}
