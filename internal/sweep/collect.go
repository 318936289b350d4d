package sweep

import (
	"context"
	"runtime"
	"sync/atomic"
)

// Collect works in rounds: wait for hooks, run a GC, sweep everything. A death
// lets go of a value or a hook, which may have kept something else alive, so
// only a quiet round, one without deaths, proves that the work is done. The
// first round does not wait, since a hook may itself be waiting for a death, and
// so it is quiet only if no hook was running.
//
// Other goroutines may make garbage for ever. So a call's first round turns
// every entry old, nothing else ages while a call is under way, and later
// rounds heed only old deaths. Calls that overlap would feed each other old
// entries, so a quiet round settles all the calls that aged theirs before it.
var (
	collecting atomic.Int32  // calls under way
	lastCall   atomic.Uint64 // numbers the calls as they age their entries
	settled    uint64        // calls up to this one are done; guarded by passMu
)

// Collect returns once everything that was unreachable before the call has
// been swept and its hooks have run, or ctx is done.
func Collect(ctx context.Context) error {
	collecting.Add(1)
	defer collecting.Add(-1)

	var c collectCall
	for {
		done, err := c.round(ctx)
		if err != nil || done {
			return err
		}
	}
}

type collectCall struct {
	number uint64 // zero until the first round has aged the entries
}

func (c *collectCall) round(ctx context.Context) (done bool, err error) {
	p := newPass()
	p.Full = true
	deaths := &counters.oldDeaths
	if c.number == 0 {
		p.aging = Newborn
		deaths = &counters.deaths
	}
	// The counters include what writers and background passes remove. A death
	// that is already counted has its hook finished or in these batches.
	covered := lastCall.Load()
	deathsBefore := deaths.Load()
	unfinished := unfinishedBatches()
	if c.number != 0 {
		for _, b := range unfinished {
			b.await(ctx)
		}
		unfinished = nil
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}

	// A pass that overlapped the GC would keep dropped collections alive.
	passMu.Lock()
	runtime.GC()
	p.awaited = make(chan struct{})
	p.run()
	if c.number == 0 {
		c.number = lastCall.Add(1)
	}
	quiet := len(unfinished) == 0 && deaths.Load() == deathsBefore
	if quiet {
		settled = max(settled, covered)
	}
	done = quiet || settled >= c.number
	passMu.Unlock()
	p.log()

	// Our own workers share our bubble, if any, where a wait on a channel lets
	// the fake clock run.
	if p.startedHooks {
		select {
		case <-p.awaited:
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	return done, nil
}
