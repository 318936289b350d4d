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
// Other goroutines may make garbage for ever. So one round opens an epoch by
// turning every entry old, nothing else ages while a call is under way, and a
// later round without old deaths settles the epoch. A call is done once an epoch
// that opened after it began is settled. The next opens only then, or a stream
// of calls would feed the earlier ones old entries for ever.
var (
	collecting atomic.Int32  // calls under way
	opened     atomic.Uint64 // the latest epoch; written under passMu
	settled    uint64        // that one or the one before; guarded by passMu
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
	epoch uint64 // the one to settle; zero before the first round
}

func (c *collectCall) round(ctx context.Context) (done bool, err error) {
	// The counters include what writers and background passes remove. A death
	// that is already counted has its hook finished or in these batches.
	covered := opened.Load()
	deaths, oldDeaths := counters.deaths.Load(), counters.oldDeaths.Load()
	unfinished := unfinishedBatches()
	if c.epoch != 0 {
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
	if c.epoch == 0 {
		c.epoch = opened.Load() + 1
	} else if settled >= c.epoch {
		passMu.Unlock()
		return true, nil
	}
	p := newPass()
	p.Full, p.awaited = true, make(chan struct{})
	opens := settled == opened.Load()
	if opens {
		p.aging = Newborn
	}
	runtime.GC()
	p.run()
	if opens {
		opened.Add(1)
	}
	switch {
	case len(unfinished) > 0:
	case counters.deaths.Load() == deaths: // ages don't matter then
		settled, done = opened.Load(), true
	case counters.oldDeaths.Load() == oldDeaths:
		settled = max(settled, covered)
	}
	done = done || settled >= c.epoch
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
