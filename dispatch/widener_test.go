package dispatch

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWidenerJudgesAStall(t *testing.T) {
	many := 16 * int(processors())
	for name, c := range map[string]struct {
		busyAtStall, workers, busy int
		elapsed                    time.Duration
		widen                      bool
	}{
		"a short stall may be a busy machine":       {0, 2, 1, patience / 2, false},
		"a long one is worth a try":                 {0, 2, 2, patience, true},
		"the added workers compute":                 {2, 4, 4, 10 * patience, false},
		"one stranger more is not our workers":      {10, 4, 11, patience, true},
		"strangers that came by chance only delay":  {10, 4, 12, 4 * time.Second, true},
		"a new task behind workers known to block":  {0, many, 1, tick, true},
		"but a standing backlog waits its due time": {1, many, 1, tick, false},
	} {
		w := widener{busyAtStall: c.busyAtStall}
		assert.Equal(t, c.widen, w.stalled(c.elapsed, c.workers, c.busy), name)
	}
}

func TestWidenerJudgesTrials(t *testing.T) {
	type trial struct {
		workers, ended, busy int // over a stretch of patience
		widen                bool
	}
	for name, trials := range map[string][]trial{
		"nothing runs":                          {{2, 4, 0, true}},
		"quick tasks, seen between two of them": {{2, 2000, 0, false}, {2, 2000, 1, false}},
		"sleepers gain from each widening":      {{2, 4, 1, true}, {4, 8, 1, true}, {8, 16, 1, true}},
		"a mutex doesn't":                       {{2, 20, 1, true}, {4, 21, 1, false}, {4, 25, 1, false}},
		"quick tasks on a busy machine":         {{2, 2000, 1, false}, {2, 70, 1, false}, {2, 60, 1, false}, {2, 2000, 1, false}, {2, 70, 1, false}},
		"quick tasks give way to sleepers":      {{2, 2000, 1, false}, {2, 4, 1, false}, {2, 4, 1, false}, {2, 4, 1, true}},
		"no task ends":                          {{2, 0, 1, true}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var w widener
			for i, trial := range trials {
				w.beginTrial(0)
				time.Sleep(patience)
				assert.Equal(t, trial.widen, w.blocked(int64(trial.ended), trial.workers, trial.busy), "%s: trial %d", name, i)
			}
		})
	}
}

func TestWidenerCountsOnlyTheTimeThatTheProcessRan(t *testing.T) {
	const stall = 10 * patience
	for cpu, widen := range map[time.Duration]bool{0: false, patience / 2: false, patience: true, 2 * stall: true} {
		synctest.Test(t, func(t *testing.T) {
			var w widener
			w.beginTrial(0)
			time.Sleep(stall)
			w.used = usage{stall, cpu}
			assert.Equal(t, widen, w.blocked(0, 2, 1), "%v of CPU", cpu)
		})
	}
}
