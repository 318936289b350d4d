package pointerarray

import (
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// Sweep looks for a gap in as much of a self-compacting array as the pass allows,
// without the lock. If it finds one, it closes them all.
func (s *storage) Sweep(p *sweep.Pass) {
	defer s.record.EndSweep(s.record.BeginSweep())
	l := s.layout()
	n := l.len()
	unprobed, found := n, false
	p.SweepOld(func() bool {
		for goal := max(unprobed-n/p.Slices-1, 0); unprobed > goal && !found; {
			if s.sweepAt >= n {
				s.sweepAt = 0
			}
			probes := min(unprobed-goal, n-s.sweepAt, sweepBatch)
			found = s.hasGap(l, s.sweepAt, s.sweepAt+probes)
			s.sweepAt, unprobed, p.Probes = s.sweepAt+probes, unprobed-probes, p.Probes+probes
		}
		return found || unprobed == 0
	})
	if found {
		p.Probes += n
		s.purgeInBatches()
	}
}

// sweepBatch is the most slots that the sweeper keeps writers waiting for.
const sweepBatch = 32 * pageSize

func (s *storage) purgeInBatches() {
	for rest := s.whole(); ; {
		l := s.layout()
		if rest = rest.in(l); rest.lo >= rest.hi {
			return
		}
		batch := rest
		batch.hi = min(rest.hi, rest.lo+sweepBatch)
		if rest.lo = batch.hi; s.hasGap(l, batch.lo, batch.hi) {
			s.mu.Lock()
			batch = batch.in(s.layout())
			s.purge(batch.lo, batch.hi)
			s.mu.Unlock()
		}
	}
}

func (s *storage) hasGap(l *layout, i, j int) bool {
	for _, cell := range l.cells(i, j) {
		if cell == nil || s.kind.Dead(cell) {
			return true
		}
	}
	return false
}

// purge closes the gaps from i up to j in a locked array, and keeps no element alive.
func (s *storage) purge(i, j int) {
	var tally sweep.Tally
	s.drop(s.appendGaps(make([]int, 0, fewGaps), i, j, func(cell hold.Cell) bool {
		dead := s.kind.Dead(cell)
		if dead {
			// A dead slot held nothing else alive, so its age, which tells an
			// exhaustive collection to go round again, is never old.
			tally.Died(sweep.Newborn, nil)
		}
		return dead
	}))
	s.record.Died(tally.Deaths)
	tally.Report()
}
