package sweep

import (
	"sync"
	"sync/atomic"
	"time"
)

// An Age counts the passes that will still probe an entry for being young.
type Age uint8

const (
	Old Age = 0
	// Newborn allows for one GC cycle that was already under way when the
	// entry was made, one that sees it die, and a spare. It fits in two bits.
	Newborn Age = 3
)

// A Tally gathers what a sweep, or a writer that purges, has found dead.
type Tally struct {
	Probes    int
	Deaths    int
	oldDeaths int
	hooks     []func()
}

// Died records the removal of a dead entry. Its hook may be nil.
func (t *Tally) Died(age Age, hook func()) {
	t.Deaths++
	if age == Old {
		t.oldDeaths++
	}
	if hook != nil {
		t.hooks = append(t.hooks, hook)
	}
}

func (t *Tally) add(other *Tally) {
	t.Deaths += other.Deaths
	t.oldDeaths += other.oldDeaths
	t.hooks = append(t.hooks, other.hooks...)
}

// purged has what writers have removed since the last pass.
var purged struct {
	sync.Mutex
	Tally
}

// Report leaves a writer's deaths for the next pass to count, and their hooks
// for it to start. The writer calls it before it unlocks the entries' storage,
// so that a pass that finds them gone also finds the report.
func (t *Tally) Report() {
	if t.Deaths > 0 {
		purged.Lock()
		defer purged.Unlock()
		purged.add(t)
	}
}

// A Pass is one sweep of everything registered. It probes all young entries,
// and the old ones a slice at a time.
type Pass struct {
	Tally
	// Full is set if the pass must probe every entry.
	Full bool
	// Slices is the number of passes within which every old entry is due.
	Slices int

	aging Age // how much the pass takes off an entry's Age
	took  time.Duration

	awaited      chan struct{} // if not nil, closed when the pass's hooks have run
	startedHooks bool
}

// commit starts the hooks and then publishes the deaths, the order that Collect
// relies on.
func (p *Pass) commit() {
	purged.Lock()
	p.add(&purged.Tally)
	purged.Tally = Tally{}
	purged.Unlock()

	if len(p.hooks) > 0 {
		startBatch(p.hooks, p.awaited)
		p.hooks, p.startedHooks = nil, true
	}
	counters.oldDeaths.Add(uint64(p.oldDeaths))
	counters.deaths.Add(uint64(p.Deaths))
}

const defaultSlices = 8

var chosenSlices atomic.Int64

// SetSlices sets Pass.Slices for later passes and returns the previous value.
func SetSlices(n int) int { return orDefault(chosenSlices.Swap(int64(n))) }

func orDefault(slices int64) int {
	if slices == 0 {
		return defaultSlices
	}
	return int(slices)
}

func newPass() *Pass {
	p := &Pass{Slices: orDefault(chosenSlices.Load())}
	p.Full = p.Slices == 1
	if collecting.Load() == 0 { // to Collect, old means "made before the call"
		p.aging = 1
	}
	return p
}

// Aged returns the age of an entry that has survived this pass.
func (p *Pass) Aged(age Age) Age { return age - min(age, p.aging) }

// SweepOld calls sweepSlice, which probes the next 1/Slices of a collection,
// until the pass has done its share. A slice is a sample: while it finds many
// dead, the next one is likely to be worth its cost too. So is any slice of a
// small collection.
func (p *Pass) SweepOld(sweepSlice func() (wrapped bool)) {
	const (
		cheapProbes    = 1024
		probesPerDeath = 32
	)
	start := p.Probes
	for {
		probes, deaths := p.Probes, p.oldDeaths
		if sweepSlice() {
			return
		}
		fruitful := (p.oldDeaths-deaths)*probesPerDeath >= p.Probes-probes
		if !p.Full && !fruitful && p.Probes-start >= cheapProbes {
			return
		}
	}
}
