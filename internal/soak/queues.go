package main

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/dispatch"
)

var (
	asyncHook      = newHook("asynchronous task", 20)
	syncHook       = newHook("synchronous task", 50)
	barrierHook    = newHook("barrier", 20)
	applyHook      = newHook("Apply", 100)
	workItemHook   = newHook("work item", 10)
	notifyHook     = newHook("Notify", 10)
	onceHook       = newHook("Once", 10).withoutExits()
	destructorHook = newHook("destructor", 10)

	tasks       = newBalance("task queued, run")
	queueValues = newBalance("queue value set, destroyed")
)

// A lane is a queue whose targets end at the root.
type lane struct {
	*dispatch.Queue
	serial *exclusion // nil if its tasks may overlap
}

// A network is queues that target each other.
type network struct {
	root  *dispatch.Queue
	all   exclusion
	lanes []lane
}

func queues() []scenario {
	n := &network{root: dispatch.NewConcurrent("root",
		dispatch.WithTarget(dispatch.Global(dispatch.Default)), dispatch.WithPanicHandler(absorb), dispatch.WithAutoreleasePool())}
	serial := lane{dispatch.NewSerial("serial", dispatch.WithTarget(n.root)), new(exclusion)}
	n.lanes = []lane{
		{n.root, nil},
		{dispatch.NewConcurrent("narrow", dispatch.WithTarget(n.root), dispatch.WithWidth(3)), nil},
		serial,
		{dispatch.NewSerial("serial on serial", dispatch.WithTarget(serial.Queue)), serial.serial},
		{dispatch.NewConcurrent("concurrent on serial", dispatch.WithTarget(serial.Queue)), serial.serial},
	}
	return []scenario{
		{name: "queues", step: n.submit, left: n.backlog},
		{name: "work items", step: n.workItem},
		{name: "passing queues", step: n.passingQueue},
		semaphores(),
	}
}

func (n *network) backlog() (sum int) {
	for _, l := range n.lanes {
		sum += l.Backlog()
	}
	return sum
}

func (n *network) pick(r *rand.Rand) lane { return n.lanes[r.IntN(len(n.lanes))] }

// task returns a function that checks whom it overlaps, and then calls body.
func (n *network) task(l lane, body func()) func() {
	return func() {
		dispatch.AssertQueue(l.Queue)
		defer n.all.shared("a task overlapped a barrier of its target")()
		if l.serial != nil {
			defer l.serial.alone("two tasks of a serial queue overlapped")()
		}
		body()
	}
}

func (n *network) barrier() {
	defer n.all.alone("a barrier did not run alone")()
	runtime.Gosched()
	barrierHook.strike()
}

// awaited returns task as a member of g that must run once.
func awaited(g *dispatch.Group, task func()) func() {
	g.Enter()
	tasks.begin()
	return func() {
		defer g.Leave()
		tasks.end()
		task()
	}
}

func (n *network) submit(r *rand.Rand) {
	var g dispatch.Group
	defer g.Wait()
	l := n.pick(r)
	someOf(r, []func(){
		func() { l = n.pick(r) },
		func() { l.Async(awaited(&g, n.task(l, asyncHook.strike))) },
		func() {
			c := sharedResource(r)
			arc.Retain(c)
			tasks.begin()
			g.Async(l.Queue, n.task(l, func() { tasks.end(); arc.Autorelease(c); asyncHook.strike() }))
		},
		func() { l.Sync(n.task(l, syncHook.strike)) },
		func() {
			impatiently(r, func(ctx context.Context) error { return l.SyncContext(ctx, n.task(l, syncHook.strike)) })
		},
		func() { task := n.task(l, applyHook.strike); l.Apply(r.IntN(10), func(int) { task() }) },
	}, []func(){
		func() { n.root.BarrierAsync(awaited(&g, n.barrier)) },
		func() { n.root.BarrierSync(n.barrier) },
		func() { l.Suspend(); runtime.Gosched(); l.Resume() },
	})
	var notified dispatch.Group
	g.Notify(l.Queue, awaited(&notified, n.task(l, notifyHook.strike)))
	notified.Wait()
}

func (n *network) workItem(r *rand.Rand) {
	l := n.pick(r)
	item := dispatch.NewWorkItem(n.task(l, workItemHook.strike))
	if r.IntN(2) == 0 {
		l.Async(item.Run)
	} else {
		item = l.After(soon(r), n.task(l, workItemHook.strike))
	}
	var g dispatch.Group
	item.Notify(l.Queue, awaited(&g, notifyHook.strike))
	if r.IntN(4) == 0 {
		item.Cancel()
	}
	item.Wait()
	g.Wait()
	new(dispatch.Once).Do(onceHook.strike)
}

var queueValue = dispatch.Key[*node]{Destroy: func(*node) { queueValues.ending(destructorHook)() }}

// passingQueue makes a queue, gives it values and work, and drops it.
func (n *network) passingQueue(r *rand.Rand) {
	target := n.pick(r)
	q := dispatch.NewSerial("passing", dispatch.WithTarget(target.Queue), dispatch.Inactive())
	var g dispatch.Group
	q.Async(awaited(&g, n.task(target, asyncHook.strike)))
	q.Activate()
	defer g.Wait()
	for range 2 {
		queueValues.begin()
		queueValue.Set(q, sharedNode(r))
	}
}

func semaphores() scenario {
	const permits = 2
	s := dispatch.NewSemaphore(permits)
	var holders atomic.Int32
	return scenario{name: "semaphore", step: func(r *rand.Rand) {
		impatiently(r, func(ctx context.Context) error {
			err := s.WaitContext(ctx)
			if err == nil {
				expect(holders.Add(1) <= permits, "a semaphore gave too many permits")
				runtime.Gosched()
				holders.Add(-1)
				s.Signal()
			}
			return err
		})
	}, left: func() (lost int) {
		for range permits {
			if s.TryWait() {
				defer s.Signal()
			} else {
				lost++
			}
		}
		return lost
	}}
}
