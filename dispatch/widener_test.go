package dispatch

import (
	"testing"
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
