package dispatch_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

const stressProducers = 4

// A modelQueue is a queue in a tree of targets, with what its tasks have seen.
type modelQueue struct {
	*dispatch.Queue
	parent  *modelQueue
	width   int32
	inside  atomic.Int32 // tasks of this queue and its descendants
	barrier atomic.Bool
	lanes   [stressProducers]modelLane
}

// A modelLane is one producer's tasks on one queue.
type modelLane struct {
	given, barriersGiven int32 // the producer's own
	ended, barriersEnded atomic.Int32
}

// checkedTask returns the lane's next task, which checks order, exclusion and
// width around body. The producer calls commit if the queue took it.
func (m *modelQueue) checkedTask(t *testing.T, lane *modelLane, barrier bool, body func()) (task, commit func()) {
	earlier, earlierBarriers := lane.given, lane.barriersGiven
	barrier = barrier || m.width == 1
	task = func() {
		if barrier && lane.ended.Load() != earlier || lane.barriersEnded.Load() != earlierBarriers {
			t.Error("a task is out of order")
		}
		for q := m; q != nil; q = q.parent {
			if n := q.inside.Add(1); q.barrier.Load() || q.width > 0 && n > q.width || q == m && barrier && n > 1 {
				t.Errorf("%d tasks on a queue of width %d, or one beside a barrier", n, q.width)
			}
			dispatch.AssertQueue(q.Queue)
		}
		m.barrier.Store(barrier)
		defer func() {
			m.barrier.Store(false)
			for q := m; q != nil; q = q.parent {
				q.inside.Add(-1)
			}
			if lane.ended.Add(1); barrier {
				lane.barriersEnded.Add(1)
			}
		}()
		body()
	}
	return task, func() {
		if lane.given++; barrier {
			lane.barriersGiven++
		}
	}
}

func (m *modelQueue) submitAtRandom(t *testing.T, r *rand.Rand, lane *modelLane) {
	op := r.IntN(40)
	bodies := []func(){emptyTask, emptyTask, runtime.Gosched, func() { compute(2000) }}
	if op < 20 {
		bodies = append(bodies, runtime.Goexit, panicWithEOF)
	}
	task, commit := m.checkedTask(t, lane, op%5 == 0 && op != 35, bodies[r.IntN(len(bodies))])
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(r.IntN(100))*time.Microsecond)
	defer cancel()
	var err error
	switch {
	case op == 35:
		m.Suspend()
		m.Async(task)
		runtime.Gosched()
		m.Resume()
	case op == 20:
		m.BarrierSync(task)
	case op == 25:
		err = m.BarrierSyncContext(ctx, task)
	case op%5 == 0:
		m.BarrierAsync(task)
	case op == 21, op == 22:
		m.Sync(task)
	case op == 23:
		err = m.SyncContext(ctx, task)
	case op == 24:
		err = m.AsyncBounded(ctx, 3, task)
	default:
		m.Async(task)
	}
	if err == nil {
		commit()
	}
}

func stressTargetTree(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	var tree []*modelQueue
	for i := range 1 + r.IntN(8) {
		m := &modelQueue{width: []int32{1, 1, 2, 3, 0, 0}[r.IntN(6)]}
		newQueue, options := dispatch.NewConcurrent, []dispatch.Option{dispatch.WithPanicHandler(func(value any) { assert.EqualError(t, value.(error), "EOF") })}
		if parent := r.IntN(i + 1); parent < i {
			m.parent = tree[parent]
			options = append(options, dispatch.WithTarget(m.parent.Queue))
		}
		if m.width > 0 {
			options = append(options, dispatch.WithWidth(int(m.width)))
		}
		if m.width == 1 && r.IntN(4) > 0 {
			newQueue = dispatch.NewSerial
		}
		m.Queue = newQueue(fmt.Sprint(i), options...)
		tree = append(tree, m)
	}
	var producers sync.WaitGroup
	for p := range stressProducers {
		producers.Go(func() {
			r := rand.New(rand.NewPCG(seed, uint64(p+1)))
			for range 400 {
				m := tree[r.IntN(len(tree))]
				m.submitAtRandom(t, r, &m.lanes[p])
			}
		})
	}
	producers.Wait()
	for _, m := range tree {
		m.BarrierSync(emptyTask)
		for p := range m.lanes {
			assert.Equal(t, m.lanes[p].given, m.lanes[p].ended.Load())
		}
	}
}

func TestStressRandomTargetTrees(t *testing.T) {
	for i, processors := range []int{1, 2, 16} {
		for seed := 30 * i; seed < 30*(i+1); seed++ {
			t.Run(fmt.Sprintf("%d processors, seed %d", processors, seed), func(t *testing.T) {
				useProcessors(t, processors)
				stressTargetTree(t, uint64(seed))
			})
		}
	}
}

func TestStressCascadeAlongQueues(t *testing.T) {
	queues, visits := make([]*dispatch.Queue, 80), make([]int, 80)
	for i := range queues {
		queues[i] = queueOfWidth(1, nil)
	}
	const travellers = 2000
	var wg sync.WaitGroup
	var hop func(traveller, at int)
	hop = func(traveller, at int) {
		queues[at].Async(counted(&wg, func() {
			if visits[at] != traveller {
				t.Errorf("traveller %d reached queue %d in place %d", traveller, at, visits[at])
			}
			if visits[at]++; at+1 < len(queues) {
				hop(traveller, at+1)
			}
		}))
	}
	for traveller := range travellers {
		hop(traveller, 0)
	}
	wg.Wait()
	assert.Equal(t, travellers, visits[len(queues)-1])
}

func TestStressSerialQueuesAllStartThoughTasksSpin(t *testing.T) {
	const queues = 32
	var wg sync.WaitGroup
	var started atomic.Int32
	for range queues {
		queueOfWidth(1, nil).Async(counted(&wg, func() {
			for started.Add(1); started.Load() < queues; {
				compute(100)
			}
		}))
	}
	wg.Wait()
	assert.EqualValues(t, queues, started.Load())
}

func TestStressPingPong(t *testing.T) {
	const rally = 200_000
	queues := [2]*dispatch.Queue{dispatch.NewSerial("ping"), dispatch.NewSerial("pong")}
	var group dispatch.Group
	var hit func()
	hits := 0
	hit = func() {
		dispatch.AssertQueue(queues[hits%2])
		if hits++; hits < rally {
			group.Async(queues[hits%2], hit)
		}
	}
	group.Async(queues[0], hit)
	group.Wait()
	assert.Equal(t, rally, hits)
}

func TestStressReadersNeverOverlapBarriers(t *testing.T) {
	for _, throughChild := range []bool{false, true} {
		writers := dispatch.NewConcurrent("rw")
		readers := writers
		if throughChild {
			readers = queueOfWidth(0, writers)
		}
		var left, right int
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				for lap := range 2000 {
					if lap%100 == 0 {
						writers.BarrierAsync(func() { left++; runtime.Gosched(); right++ })
					}
					readers.Sync(func() {
						if left != right {
							t.Error("a reader ran during a barrier")
						}
					})
				}
			})
		}
		wg.Wait()
		writers.BarrierSync(func() { assert.Equal(t, 16*20, right) })
	}
}

func TestStressAllToAll(t *testing.T) {
	const n = 300
	queues, replies := make([]*dispatch.Queue, n), make([]int, n)
	for i := range queues {
		queues[i] = queueOfWidth(1, []*dispatch.Queue{nil, dispatch.Global(dispatch.Default)}[i%2])
	}
	var wg sync.WaitGroup
	for i, asker := range queues {
		asker.Async(counted(&wg, func() {
			for _, asked := range queues {
				asked.Async(counted(&wg, func() { asker.Async(counted(&wg, func() { replies[i]++ })) }))
			}
		}))
	}
	wg.Wait()
	for _, got := range replies {
		assert.Equal(t, n, got)
	}
}
