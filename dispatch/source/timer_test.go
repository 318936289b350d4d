package source_test

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type tickCall struct {
	at    time.Duration
	ticks uint64
}

// journalledTimer returns an active timer, which calls then after each entry.
func journalledTimer(t *testing.T, q *dispatch.Queue, then ...func(*source.Timer)) (timer *source.Timer, calls *journal[tickCall]) {
	calls = new(journal[tickCall])
	start := time.Now()
	timer = source.NewTimer(q, func(ticks uint64) {
		calls.add(tickCall{time.Since(start), ticks})
		for _, fn := range then {
			fn(timer)
		}
	})
	timer.Activate()
	t.Cleanup(timer.Cancel)
	return timer, calls
}

func TestTimerDoesNotDrift(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		const interval = 10 * time.Millisecond
		timer, calls := journalledTimer(t, q, func(*source.Timer) { time.Sleep(3 * time.Millisecond) })
		timer.Set(interval, interval, 0)
		time.Sleep(25*time.Second + interval/2)
		got := calls.take()
		require.Len(t, got, 2500)
		for i, call := range got {
			require.Equal(t, tickCall{time.Duration(i+1) * interval, 1}, call)
		}
	})
}

func TestTimerCountsMissedTicks(t *testing.T) {
	for _, held := range []string{"timer", "queue"} {
		onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
			timer, calls := journalledTimer(t, q)
			suspend, resume := timer.Suspend, timer.Resume
			if held == "queue" {
				suspend, resume = q.Suspend, q.Resume
			}
			timer.Set(10, 10, 0)
			suspend()
			time.Sleep(55 * time.Nanosecond)
			resume()
			time.Sleep(10 * time.Nanosecond)
			assert.Equal(t, []tickCall{{55, 5}, {60, 1}}, calls.take(), held)
		})
	}
}

func TestTimerShotsAndHugeIntervals(t *testing.T) {
	const century = 100 * 365 * 24 * time.Hour
	for name, c := range map[string]struct {
		delay, interval, leeway, watch time.Duration
		want                           []tickCall
	}{
		"one shot":         {5, 0, 0, century, []tickCall{{5, 1}}},
		"endless interval": {5, source.Forever, 0, century, []tickCall{{5, 1}}},
		"past":             {-time.Hour, 10, 0, 15, []tickCall{{0, 1}, {10, 1}}},
		"bit 31":           {0, 1 << 31, 0, 1 << 32, []tickCall{{0, 1}, {1 << 31, 1}, {1 << 32, 1}}},
		"bit 62":           {0, 1 << 62, 0, 1<<62 + 1, []tickCall{{0, 1}, {1 << 62, 1}}},
		"nearly bit 63":    {5, source.Forever - 1, 0, century, []tickCall{{5, 1}}},
		"endless delay":    {source.Forever, 1, 0, century, nil},
		"all huge":         {source.Forever - 1, source.Forever - 1, source.Forever, century, nil},
	} {
		onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
			timer, calls := journalledTimer(t, q)
			timer.Set(c.delay, c.interval, c.leeway)
			time.Sleep(c.watch)
			assert.Equal(t, c.want, calls.take(), name)
		})
	}
}

func TestTimerIsSetAgainFromItsHandler(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		delay := time.Duration(10)
		timer, calls := journalledTimer(t, q, func(timer *source.Timer) {
			if delay *= 2; delay > 40 {
				timer.Cancel()
			}
			timer.Set(delay, 1, 0)
		})
		timer.Set(delay, 1, 0)
		time.Sleep(time.Hour)
		assert.Equal(t, []tickCall{{10, 1}, {30, 1}, {70, 1}}, calls.take())
	})
}

func TestSettingATimerForgetsPendingTicks(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		timer, calls := journalledTimer(t, q)
		q.Suspend()
		timer.Set(1, 1, 0)
		time.Sleep(50 * time.Nanosecond)
		timer.Reset(50)
		q.Resume()
		time.Sleep(time.Hour)
		assert.Equal(t, []tickCall{{100, 1}}, calls.take())
	})
}

func TestLeewayOnlyDelaysAndSharesWakeUps(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		const interval, leeway = 100 * time.Millisecond, time.Second
		var journals []*journal[tickCall]
		for i := range time.Duration(100) {
			timer, calls := journalledTimer(t, q)
			timer.Set(i*time.Millisecond, interval, leeway)
			journals = append(journals, calls)
		}
		time.Sleep(3 * time.Second)
		firstWakeUps := map[time.Duration]bool{}
		for i, calls := range journals {
			got, due, allowed := calls.take(), time.Duration(i)*time.Millisecond, leeway
			require.Greater(t, len(got), 10)
			firstWakeUps[got[0].at] = true
			for _, call := range got {
				require.GreaterOrEqual(t, call.at, due+time.Duration(call.ticks-1)*interval)
				require.LessOrEqual(t, call.at, due+allowed)
				due, allowed = due+time.Duration(call.ticks)*interval, interval/2
			}
		}
		assert.LessOrEqual(t, len(firstWakeUps), 2)
	})
}

func TestHeldUpTimersDelayNoOthers(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		held := dispatch.NewSerial("held")
		held.Suspend()
		for range 1000 {
			onHeldQueue, _ := journalledTimer(t, held)
			onHeldQueue.Set(0, 1, 0)
			suspended, _ := journalledTimer(t, q)
			suspended.Suspend()
			suspended.Set(0, 1, 0)
		}
		timer, calls := journalledTimer(t, q)
		timer.Reset(time.Hour)
		time.Sleep(time.Hour)
		assert.Equal(t, []tickCall{{time.Hour, 1}}, calls.take())
		assert.Equal(t, 1000, held.Backlog())
	})
}

func TestActiveTimerOutlivesItsHandle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ticks journal[uint64]
		timer := source.NewTimer(dispatch.NewSerial("dropped"), ticks.add, source.WithContext(t.Context()))
		timer.Set(10, 10, 0)
		time.Sleep(25 * time.Nanosecond)
		assert.Empty(t, ticks.take())
		timer.Activate()
		runtime.GC()
		time.Sleep(10 * time.Nanosecond)
		assert.Equal(t, []uint64{2, 1}, ticks.take())
	})
}

func TestManyTimersMatchModel(t *testing.T) {
	for seed := range uint64(3) {
		onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
			const n = 2000
			random, start := rand.New(rand.NewPCG(seed, 0)), time.Now()
			timers, calls, want := make([]*source.Timer, n), make([]*journal[tickCall], n), make([][]tickCall, n)
			for i := range n {
				timers[i], calls[i] = journalledTimer(t, q)
			}
			for range 4 * n {
				i, now := random.IntN(n), time.Since(start)
				if last := len(want[i]) - 1; last >= 0 && want[i][last].at > now {
					want[i] = want[i][:last]
				}
				delay := source.Forever
				if random.IntN(5) > 0 {
					delay = 1 + time.Duration(random.IntN(4*n))
					want[i] = append(want[i], tickCall{now + delay, 1})
				}
				timers[i].Reset(delay)
				time.Sleep(time.Duration(random.IntN(2)))
				synctest.Wait()
			}
			time.Sleep(time.Hour)
			for i := range n {
				require.ElementsMatch(t, want[i], calls[i].take(), "seed %d, timer %d", seed, i)
			}
		})
	}
}
