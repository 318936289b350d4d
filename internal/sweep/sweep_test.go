package sweep

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSweepOldGoesOnWhileThatIsCheapOrFruitful(t *testing.T) {
	const slices = 8
	for name, c := range map[string]struct {
		full                 bool
		probes, deaths, want int
	}{
		"large and alive": {probes: 5000, deaths: 1, want: 1},
		"large and dying": {probes: 5000, deaths: 500, want: slices},
		"small":           {probes: 10, want: slices},
		"full":            {full: true, probes: 5000, want: slices},
	} {
		p, swept := Pass{Full: c.full, Slices: slices}, 0
		p.SweepOld(func() bool {
			p.Probes += c.probes
			for range c.deaths {
				p.Died(Old, nil)
			}
			swept++
			return swept == slices
		})
		assert.Equal(t, c.want, swept, name)
	}
}

func repeated(n int, hook func()) (hooks []func()) {
	for range n {
		hooks = append(hooks, hook)
	}
	return hooks
}

func TestHooksThatWaitForEachOtherAllStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hooks = 1000
		var started atomic.Int32
		all := make(chan struct{})
		RunHooks(repeated(hooks, func() {
			assert.True(t, InHook())
			if started.Add(1) == hooks {
				close(all)
			}
			<-all
			runtime.Goexit()
		}))
		assert.EqualValues(t, hooks, started.Load())
		assert.False(t, InHook())
	})
}

func TestSlowHooksThatTakeTurnsNeedFewWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turn := make(chan struct{}, 1)
		var inside atomic.Int32
		var peak int32
		RunHooks(repeated(5000, func() {
			inside.Add(1)
			turn <- struct{}{}
			time.Sleep(5 * time.Millisecond)
			peak = max(peak, inside.Add(-1))
			<-turn
		}))
		assert.Less(t, peak, int32(500))
	})
}
