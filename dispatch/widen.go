package dispatch

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// workerBudget leaves room under the runtime's limit of 10,000 threads, should
// every worker block in a system call.
const workerBudget = 8000

var budgetSpent atomic.Int32

// budgeted reports whether the workers of q are goroutines that nobody has set
// a limit to.
func (q *Queue) budgeted() bool { return q.width == defaultWidth && q.target == nil }

// staff starts workers for so many ready tasks, and reports whether it could.
// The caller holds mu.
func (q *Queue) staff(ready int) bool {
	for int(q.starting) < ready {
		if q.running >= q.width {
			return false
		}
		if q.width == defaultWidth && q.workers > 0 && !q.mayWiden() {
			if q.starting == 0 { // or else a short burst may be over before it needs a timer
				q.startWidening()
			}
			return false
		}
		q.startWorker()
	}
	return true
}

func (q *Queue) mayWiden() bool {
	if q.budgeted() && budgetSpent.Load() >= workerBudget {
		return false
	}
	if q.widener != nil {
		return q.workers < q.widener.allowed
	}
	return q.workers < q.startingWidth()
}

func (q *Queue) startingWidth() int32 {
	if q.baseWidth > 0 {
		return q.baseWidth
	}
	return processors()
}

// processorCount caches GOMAXPROCS, which takes the scheduler's lock to read.
// Each new concurrent queue and each tick of a widener refreshes it.
var processorCount atomic.Int32

func processors() int32 {
	if n := processorCount.Load(); n > 0 {
		return n
	}
	return refreshProcessors()
}

func refreshProcessors() int32 {
	n := int32(runtime.GOMAXPROCS(0))
	if processorCount.Load() != n {
		processorCount.Store(n)
	}
	return n
}

// A widener exists while tasks wait for a worker, and at each tick judges
// whether the workers are blocked. Go can't say that of a goroutine, so it goes
// by how many tasks ended and how many goroutines of the process want a CPU.
type widener struct {
	timer   *time.Timer
	allowed int32
	parked  bool // the timer is off until the workers have begun

	// A trial is a stretch of time at one width.
	began            time.Time
	usedBefore, used usage // as of its first tick, and of the last one
	endedBefore      int64
	idleTicks        int     // in a row, with nothing in the process running
	bestRate         float64 // tasks ended per second, in any trial
	slumps           int     // trials in a row far below bestRate
	busyAtStall      int     // when a stall last led to widening; 0 if none has
}

const (
	tick = time.Millisecond
	// Workers that end a task this often are not waiting for much.
	quickTask = 500 * time.Microsecond
	// A stall this long is worth more workers, though something runs.
	patience = 20 * time.Millisecond
)

func (q *Queue) startWidening() {
	if q.widener != nil {
		return
	}
	w := &widener{allowed: q.startingWidth()}
	w.beginTrial(q.ended())
	w.timer = time.AfterFunc(tick, func() { q.tick(w) })
	q.widener = w
}

func (q *Queue) stopWidening() {
	q.widener.timer.Stop()
	q.widener = nil
}

// workerBegan is called when a worker first looks for a task.
func (q *Queue) workerBegan() {
	q.starting--
	if w := q.widener; w != nil && w.parked && q.starting == 0 {
		w.parked = false
		w.timer.Reset(tick)
	}
}

// ended counts the tasks that have ended, give or take one for each worker.
func (q *Queue) ended() int64 { return int64(q.tasks.taken()) - int64(q.workers-q.starting) }

func (q *Queue) tick(w *widener) {
	refreshProcessors()
	busy, used := busyGoroutines(), processUsage()
	q.lock()
	defer q.unlock()
	if q.widener != w {
		return
	}
	if w.used = used; w.usedBefore == (usage{}) {
		w.usedBefore = used
	}
	next := tick
	switch {
	case q.budgeted() && budgetSpent.Load() >= workerBudget:
		next = patience
	case q.starting > 0 && q.target != nil:
		w.parked = true // a stopped target must not keep the timer going
		return
	case q.starting > 0: // they wait for a CPU, and more would too
	case w.blocked(q.ended(), int(q.workers), busy):
		w.allowed = 2 * q.workers
		if w.idleTicks > 0 { // the surest sign
			w.allowed *= 2
		}
		w.beginTrial(q.ended())
	}
	w.allowed = max(w.allowed, q.startingWidth())
	w.timer.Reset(next)
}

func (w *widener) beginTrial(ended int64) {
	w.began, w.endedBefore, w.usedBefore = time.Now(), ended, w.used
}

// blocked reports whether more workers would get more done.
func (w *widener) blocked(endedNow int64, workers, busy int) bool {
	elapsed, ended := time.Since(w.began), int(endedNow-w.endedBefore)
	quickOver := func(d time.Duration) bool { return time.Duration(ended)*quickTask > time.Duration(workers)*d }
	if w.idleTicks++; busy > 0 {
		w.idleTicks = 0
	}
	if w.idleTicks > 1 || w.idleTicks == 1 && !quickOver(elapsed) {
		return true // nobody computes, or holds a mutex to compute
	}

	// Something wants a CPU, so the time for which the process had none doesn't count.
	elapsed = time.Duration(float64(elapsed) * w.used.shareSince(w.usedBefore))
	rate := float64(ended) / max(elapsed, tick).Seconds()
	switch {
	case quickOver(elapsed):
		// On a busy machine some trials of quick tasks are slow. Measured only
		// against each other, they would seem to gain from every widening.
		w.bestRate, w.slumps = max(w.bestRate, rate), 0
		w.beginTrial(endedNow)
		return false
	case ended <= 0:
		return w.stalled(elapsed, workers, busy)
	case ended < 2*workers && elapsed < patience:
		return false // too early to tell
	}

	// Slow tasks, and something runs: sleepers beside other work, or a fight over
	// a mutex. Widen for as long as that raises the rate.
	w.beginTrial(endedNow)
	if w.slumps++; rate > w.bestRate/8 {
		w.slumps = 0
	} else if w.slumps == 3 { // the tasks have changed
		w.slumps, w.bestRate = 0, 0
	}
	better := rate > 1.6*w.bestRate // sleepers double it
	if better {
		w.bestRate = rate
	}
	return better
}

// stalled judges a stretch in which no task ended though something runs. It waits
// in proportion to what a mistake would cost.
func (w *widener) stalled(elapsed time.Duration, workers, busy int) bool {
	wait := max(patience, time.Duration(workers)*tick)
	switch {
	case w.busyAtStall == 0 && workers > 8*int(processors()) && busy < workers/2:
		wait = 0 // these were found blocked before, and a new task has come
	case w.busyAtStall > 0 && busy >= max(workers, w.busyAtStall+workers/2):
		// The workers last added all compute, so the tasks are just long. Or
		// other goroutines have come by chance, so don't wait for ever.
		wait = time.Duration(workers*workers) * time.Second / 4
	}
	if elapsed < wait {
		return false
	}
	w.busyAtStall = busy
	return true
}

// busyGoroutines returns how many goroutines, besides the caller, run or want to.
func busyGoroutines() int {
	samples := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()+samples[1].Value.Uint64()) - 1
}
