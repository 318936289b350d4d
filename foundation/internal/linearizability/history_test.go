package linearizability

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
)

var histories = flag.Int("histories", 1, "the least number of histories to check for each collection")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	workers  = 3
	burstLen = 25 // calls
	never    = math.MaxInt64
)

// A subject is a fresh collection, with the means to exercise and judge it.
type subject interface {
	// call makes one random call, and records it.
	call(w *worker)
	// grow and shrink change the size by enough to replace the storage, and
	// report whether Len bears that out.
	grow(w *worker) bool
	shrink(w *worker) bool
	// partition divides the calls into lists that can be checked apart.
	partition(calls []call) [][]call
	// model describes one such list.
	model(lives lives) porcupine.NondeterministicModel
	// hazards returns what has to race the calls.
	hazards() []hazard
}

// A hazard is something that happened during the calls of a history.
type hazard string

const (
	overlap  hazard = "calls that overlap"
	growth   hazard = "growth"
	shrink   hazard = "shrinking"
	death    hazard = "a death that changes a result"
	sweep    hazard = "a sweep that finds the dead"
	clearing hazard = "a Clear during another call"
)

// A call is what a worker asked, what it got and when. Elements go by number,
// and zero is none.
type call struct {
	begin, end int64
	method     string
	index      int // or the name of the key
	key        int
	value, old int
	outcome
	spec any  // its type is the subject's business
	void bool // the call may also have had no effect, whatever it returned
}

func (c *call) overlaps(other *call) bool { return c.begin < other.end && other.begin < c.end }

type outcome struct {
	got int
	ok  bool
}

// A life bounds the moment at which a weakly held element died.
type life struct {
	dropped, gone atomic.Int64
	freed         func() bool
}

// lives has no entry for an element that can't die.
type lives map[int]*life

// fate reports whether an element may, and whether it must, be dead for c.
func (l lives) fate(element int, c *call) (may, must bool) {
	life := l[element]
	if life == nil {
		return false, false
	}
	return life.dropped.Load() < c.end, life.gone.Load() < c.begin
}

// A history is one run of the workers on one subject.
type history struct {
	t       *testing.T
	clock   atomic.Int64
	numbers atomic.Int64

	mu    sync.Mutex
	lives lives
	calls []call
	seen  map[hazard]bool
}

func (h *history) now() int64  { return h.clock.Add(1) }
func (h *history) number() int { return int(h.numbers.Add(1)) }

func (h *history) witness(what hazard, happened bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seen[what] = h.seen[what] || happened
}

// collect runs a GC cycle, and notes who is gone.
func (h *history) collect() {
	runtime.GC()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, life := range h.lives {
		if life.dropped.Load() != never && life.gone.Load() == never && life.freed() {
			life.gone.Store(h.now())
		}
	}
}

// A worker is one goroutine's part in one step.
type worker struct {
	*history
	*rand.Rand
	mix  uint64 // the same for all workers of the step
	made []call
}

// choose picks one of n methods. Each step leaves out about half of them, since
// a mix of all would never let an element lie for long enough to die.
func (w *worker) choose(n int) int {
	for {
		if i := w.IntN(n); w.mix>>i&1 == 1 || i == 0 {
			return i
		}
	}
}

func (w *worker) record(c call, do func() outcome) {
	c.begin = w.now()
	c.outcome = do()
	c.end = w.now()
	w.made = append(w.made, c)
}

// step has the workers make calls while disturb runs: one burst from the start,
// and another once again is closed.
func (h *history) step(s subject, r *rand.Rand, again <-chan struct{}, disturb func(*worker)) {
	var wg sync.WaitGroup
	mix := r.Uint64()
	start := func(work func(*worker)) {
		w := &worker{history: h, Rand: rand.New(rand.NewPCG(r.Uint64(), 0)), mix: mix}
		wg.Go(func() {
			work(w)
			h.mu.Lock()
			defer h.mu.Unlock()
			h.calls = append(h.calls, w.made...)
		})
	}
	for range workers {
		start(func(w *worker) {
			if w.burst(s); again != nil {
				<-again
			}
			w.burst(s)
		})
	}
	start(disturb)
	wg.Wait()
}

func (w *worker) burst(s subject) {
	before := collector.ReadStats().Deaths
	for range burstLen {
		s.call(w)
		sometimesYield()
	}
	w.witness(sweep, collector.ReadStats().Deaths > before)
}

// nextCycle is closed after a GC cycle, just as the sweeper is woken.
func nextCycle() <-chan struct{} {
	ended := make(chan struct{})
	runtime.AddCleanup(new(record), func(c chan struct{}) { close(c) }, ended)
	return ended
}

// sometimesYield interleaves the goroutines even on one processor.
func sometimesYield() {
	if rand.IntN(4) == 0 {
		runtime.Gosched()
	}
}

func (h *history) run(s subject, r *rand.Rand) {
	resize := func(what hazard, change func(*worker) bool) func(*worker) {
		return func(w *worker) {
			begin := h.now()
			changed := change(w)
			h.witness(what, changed && h.now() > begin+1+2*int64(len(w.made))) // others have used the clock
		}
	}
	for range 2 {
		for _, disturb := range []func(*worker){resize(growth, s.grow), resize(shrink, s.shrink)} {
			h.step(s, r, nil, disturb)
			h.step(s, r, nextCycle(), func(*worker) { h.collect() })
		}
	}
}

func linearizable(model porcupine.NondeterministicModel, calls []call) bool {
	operations := make([]porcupine.Operation, len(calls))
	for i, c := range calls {
		operations[i] = porcupine.Operation{Input: &calls[i], Call: c.begin, Return: c.end}
	}
	return porcupine.CheckOperations(model.ToModel(), operations)
}

func (h *history) check(s subject) {
	slices.SortFunc(h.calls, byBeginning)
	var busyUntil int64
	for _, c := range h.calls {
		h.witness(overlap, c.begin < busyUntil)
		h.witness(clearing, c.begin < busyUntil && c.method == "Clear")
		busyUntil = max(busyUntil, c.end)
	}
	for _, calls := range s.partition(h.calls) {
		if !linearizable(s.model(h.lives), calls) {
			require.Fail(h.t, "not linearizable", h.describe(culprits(s.model(h.lives), calls)))
		}
		if len(h.lives) > 0 && !h.seen[death] {
			h.witness(death, !linearizable(s.model(nil), calls))
		}
	}
}

// culprits returns the end of the shortest part of calls that fails by itself.
func culprits(model porcupine.NondeterministicModel, calls []call) []call {
	slices.SortFunc(calls, byBeginning)
	n, busyUntil := 0, int64(0)
	for ; n < len(calls) && (calls[n].begin < busyUntil || linearizable(model, calls[:n])); n++ {
		busyUntil = max(busyUntil, calls[n].end)
	}
	return calls[max(n-30, 0):n]
}

func byBeginning(a, b call) int { return cmp.Compare(a.begin, b.begin) }

func (h *history) describe(calls []call) string {
	var text strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&text, "%d to %d: %s at %d, key %d, value %d, old %d: %+v", c.begin, c.end, c.method, c.index, c.key, c.value, c.old, c.outcome)
		for _, element := range []int{c.key, c.value} {
			if life := h.lives[element]; life != nil {
				fmt.Fprintf(&text, "; %d died between %d and %d", element, life.dropped.Load(), life.gone.Load())
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// prove checks histories of fresh subjects, until they have met every hazard.
func prove(t *testing.T, name string, build func(*history) subject) {
	t.Run(name, func(t *testing.T) {
		const patience = 1000
		seen := map[hazard]bool{}
		for round := 1; !t.Failed(); round++ {
			h := &history{t: t, lives: lives{}, seen: seen}
			s := build(h)
			h.run(s, rand.New(rand.NewPCG(uint64(round), uint64(len(t.Name())))))
			h.check(s)
			missing := slices.DeleteFunc(append(s.hazards(), overlap, growth, shrink), func(what hazard) bool { return seen[what] })
			if len(missing) == 0 && round >= *histories {
				return
			}
			require.Less(t, round, *histories+patience, "no history had %q", missing)
		}
	})
}
