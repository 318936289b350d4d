package source_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
	"github.com/stretchr/testify/require"
)

// A lifecycleModel is an adding source whose handlers run at once.
type lifecycleModel struct {
	active, registered, cancelled, finished, queueHeld bool
	suspended, sum                                     int
}

func (m *lifecycleModel) calls() (calls []string) {
	switch {
	case !m.active || m.suspended > 0 || m.queueHeld || m.finished:
		return nil
	case m.cancelled:
		m.finished = true
		return []string{"cancel"}
	case !m.registered:
		m.registered = true
		calls = append(calls, "registration")
	}
	if m.sum != 0 {
		calls, m.sum = append(calls, fmt.Sprint(m.sum)), 0
	}
	return calls
}

func TestLifecycleMatchesModel(t *testing.T) {
	for seed := range uint64(400) {
		onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
			var m lifecycleModel
			var calls journal[string]
			random := rand.New(rand.NewPCG(seed, 0))
			s := source.NewAdd(q, func(sum int) { calls.add(fmt.Sprint(sum)) },
				source.WithRegistrationHandler(calls.adding("registration")), source.WithCancelHandler(calls.adding("cancel")))
			for step := range 60 {
				switch n := random.IntN(40); {
				case n < 1:
					s.Cancel()
					m.cancelled = true
				case n < 4:
					s.Activate()
					m.active = true
				case n < 9:
					s.Suspend()
					m.suspended++
				case n < 18 && m.suspended > 0:
					s.Resume()
					m.suspended--
				case n < 18 && m.active:
					require.Panics(t, s.Resume)
				case n < 18:
					s.Resume()
					m.active = true
				case n < 26 && m.queueHeld:
					q.Resume()
					m.queueHeld = false
				case n < 21:
					q.Suspend()
					m.queueHeld = true
				default:
					value := random.IntN(5) - 2
					s.Merge(value)
					m.sum += value
				}
				require.Equal(t, m.calls(), calls.take(), "seed %d, step %d", seed, step)
				require.Equal(t, m.cancelled, s.Cancelled(), "seed %d, step %d", seed, step)
				require.Equal(t, m.finished, isDone(s), "seed %d, step %d", seed, step)
			}
		})
	}
}
