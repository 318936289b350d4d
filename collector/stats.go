package collector

import (
	"log/slog"
	"time"

	"github.com/nibs/nibs/internal/sweep"
)

// Stats is a snapshot of the sweeper's work. The first two fields are levels;
// the rest have accumulated since the program began.
type Stats struct {
	Collections int // weak collections being swept; one joins at its first store
	Finalizers  int // finalizers not yet run or stopped, the library's own included

	Passes     uint64        // sweeps of all collections and finalizers
	FullPasses uint64        // those of them that had to probe every entry
	Probes     uint64        // entries and finalizers that sweeps checked for death
	Deaths     uint64        // entries and finalizers found dead, by sweeps or by writers
	HooksRun   uint64        // background hooks that have ended
	HookPanics uint64        // those of them that panicked
	SweepTime  time.Duration // wall time spent in sweeps, without GC or hooks
}

// ReadStats returns the current statistics. It waits for nothing, so the fields
// may be from slightly different moments.
func ReadStats() Stats { return Stats(sweep.ReadStats()) }

// SetLogger has each sweep, and each change between enabled and disabled, logged
// at level Info. With a nil logger, the default, nothing is logged.
func SetLogger(logger *slog.Logger) { sweep.Logger.Store(logger) }
