package pointerarray

import (
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// Sweep looks for a gap in as much of a self-compacting array as the pass allows,
// without the lock. Closing one gap copies the array, so it then closes them all.
func (s *storage) Sweep(p *sweep.Pass) {
	defer s.record.EndSweep(s.record.BeginSweep())
	l := s.layout()
	n := l.len()
	unprobed, found := n, false
	p.SweepOld(func() bool {
		for goal := max(unprobed-n/p.Slices-1, 0); unprobed > goal && !found; unprobed-- {
			if s.sweepAt >= n {
				s.sweepAt = 0
			}
			found = s.vacant(l.load(s.sweepAt))
			s.sweepAt++
			p.Probes++
		}
		return found || unprobed == 0
	})
	if found {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.Probes += s.layout().len()
		s.purge()
	}
}

func (s *storage) vacant(cell hold.Cell) bool { return cell == nil || s.kind.Dead(cell) }

// purge closes the gaps of a locked array, and keeps no element alive.
func (s *storage) purge() {
	var gaps []int
	var tally sweep.Tally
	for i, cell := range s.layout().cells() {
		if !s.vacant(cell) {
			continue
		}
		gaps = append(gaps, i)
		if cell != nil {
			// A dead slot held nothing else alive, so its age, which tells an
			// exhaustive collection to go round again, is never old.
			tally.Died(sweep.Newborn, nil)
		}
	}
	s.drop(gaps)
	s.record.Died(tally.Deaths)
	tally.Report()
}
