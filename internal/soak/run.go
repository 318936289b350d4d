package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

// A scenario uses one part of the library. Its state lasts for the whole run, so
// that whatever leaks there piles up.
type scenario struct {
	name string
	// step runs in an autorelease pool, and a fault may end it at any hook.
	step func(r *rand.Rand)
	// drain removes what would not go by itself, and left counts what remains.
	// Either may be nil.
	drain func()
	left  func() int
}

// A phase has the figures for one value of GOMAXPROCS.
type phase struct {
	procs  int
	steps  atomic.Int64
	cycles uint32
	heaps  []int64 // live KiB at each checkpoint
}

type run struct {
	settings
	scenarios  []scenario
	phases     []*phase
	bystanders goleak.Option
	started    time.Time
}

const checkpointEvery = 10 * time.Second

// soak makes a whole run.
func soak(s settings, progress, summary io.Writer) error {
	dir, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(s.limitMiB << 20))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	collector.SetPanicHandler(absorb) // for good, since a failure leaves hooks running
	faultSeed.Store(s.seed)

	r := &run{
		settings:   s,
		scenarios:  slices.Concat(collections(), services(), lifetimes(), queues(), sources(dir)),
		phases:     []*phase{{procs: 1}, {procs: 2}, {procs: 16}},
		bystanders: goleak.IgnoreCurrent(),
		started:    time.Now(),
	}
	share := s.total / time.Duration(len(r.phases))
	checkpoints := max(2, share/checkpointEvery)
	due := r.started
	for _, p := range r.phases {
		runtime.GOMAXPROCS(p.procs)
		for range checkpoints {
			due = due.Add(share / checkpoints)
			if err := r.period(p, due); err != nil {
				return err
			}
			fmt.Fprintf(progress, "%6v  GOMAXPROCS %-2d  %d steps  %d GC cycles  live heap %d KiB\n",
				time.Since(r.started).Round(time.Second), p.procs, p.steps.Load(), p.cycles, p.heaps[len(p.heaps)-1])
		}
	}
	if err := checkFaults(); err != nil {
		return err
	}
	r.summarize(summary)
	return nil
}

// period works until due, and then makes a checkpoint.
func (r *run) period(p *phase, due time.Time) error {
	before := memStats().NumGC
	if err := r.watch(due, func() { r.work(p, due); r.settle() }); err != nil {
		return err
	}
	stats := memStats()
	p.cycles += stats.NumGC - before
	p.heaps = append(p.heaps, int64(stats.HeapAlloc>>10))
	return errors.Join(r.checkEmpty(), checkBalances(), r.checkGoroutines(), r.checkHeap(p))
}

func memStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// watch runs fn, but gives up at a failure or once it is long overdue.
func (r *run) watch(due time.Time, fn func()) error {
	done := make(chan struct{})
	go func() { fn(); close(done) }()
	select {
	case err := <-failures:
		return err
	case <-time.After(max(time.Until(due), 0) + r.patience):
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2) // a Builder never fails
		return fmt.Errorf("stalled: a checkpoint is %v overdue\n\n%s", r.patience, &stacks)
	case <-done:
	}
	select {
	case err := <-failures:
		return err
	default:
		return nil
	}
}

// work has each worker go round the scenarios until due, and at least once.
func (r *run) work(p *phase, due time.Time) {
	armed.Store(true)
	defer armed.Store(false)
	var workers sync.WaitGroup
	for worker := range r.workers {
		random := rand.New(rand.NewPCG(r.seed, uint64(p.procs)<<48|uint64(len(p.heaps))<<24|uint64(worker)))
		workers.Go(func() {
			for again := true; again; again = time.Now().Before(due) {
				for _, i := range random.Perm(len(r.scenarios)) {
					survive(func() { arc.WithPool(func() { r.scenarios[i].step(random) }) })
					p.steps.Add(1)
				}
			}
		})
	}
	workers.Wait()
}

func (r *run) settle() {
	collector.CollectExhaustively() // so that no hook is still on its way to a fault
	for _, s := range r.scenarios {
		if s.drain != nil {
			s.drain()
		}
	}
	emptyShelves()
	collector.CollectExhaustively()
	// A queue's last worker may outlast its task, and keep the queue from dying.
	for start := time.Now(); checkBalances() != nil && time.Since(start) < r.patience/10; {
		collector.CollectExhaustively()
	}
	runtime.GC() // the second that it takes to empty a sync.Pool
}

func (r *run) checkEmpty() (err error) {
	for _, s := range r.scenarios {
		if s.left != nil && s.left() != 0 {
			err = errors.Join(err, fmt.Errorf("%s: %d left after everything was dropped", s.name, s.left()))
		}
	}
	return err
}

// checkGoroutines gives those that are ending some time.
func (r *run) checkGoroutines() error {
	err := goleak.Find(r.bystanders)
	for start := time.Now(); err != nil && time.Since(start) < r.patience/10; {
		err = goleak.Find(r.bystanders)
	}
	return err
}

func (r *run) checkHeap(p *phase) error {
	first, now := p.heaps[0], p.heaps[len(p.heaps)-1]
	if now > first+r.toleranceKiB {
		return fmt.Errorf("the live heap has grown from %d to %d KiB, by more than the tolerance of %d KiB", first, now, r.toleranceKiB)
	}
	return nil
}
