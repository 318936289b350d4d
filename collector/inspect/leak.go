package inspect

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/heap"
)

// A LeakKind is a way in which objects keep themselves alive.
type LeakKind int

const (
	// PinnedEntry is a weak key that only its own value keeps alive, directly or
	// by way of other entries, in any table.
	PinnedEntry LeakKind = iota + 1
	// PinnedOwner is an object that only its own association keeps alive.
	PinnedOwner
	// PinnedObserver is an observer that only its own handler keeps alive.
	PinnedObserver
	// RetainCycle is a ring of counted objects, each with a count of the next.
	RetainCycle
)

// A Leak stands for all the cycles that have one cause: the entries of the
// collections made at one place, or retain cycles of the same types and fields.
type Leak struct {
	Kind   LeakKind
	Count  int         // of entries, or of separate tangles of counted objects
	Origin Origin      // zero for a retain cycle that passes through no collection
	Cycle  []CycleLink // one example; the last link leads back to the first
	Mend   string      // what to change
}

// A CycleLink is an object in a cycle, and how it holds the next.
type CycleLink struct {
	Address uint64
	Object  string // its type, such as "*main.View", or what else is known
	Via     string // such as "field parent"
}

// A LeakReport lists leaks, the most frequent first. It keeps none of their
// objects alive.
type LeakReport struct {
	Leaks []Leak
	// Partial is set if some collections were not examined; see [Census].
	Partial bool
}

// Leaks is [LeaksContext] without a deadline.
func Leaks() (LeakReport, error) { return LeaksContext(context.Background()) }

// LeaksContext finds the objects that keep themselves alive, in each of the ways
// that a [LeakKind] names. It reads everything from one heap dump, so other
// goroutines may go on changing collections, and takes time in proportion to the
// heap. It costs what any question does; see the package comment.
//
// An entry is reported only once nothing else holds its key, so drop your own
// references first. The dump lacks the arguments of [runtime.AddCleanup]: a key
// that is itself such an argument counts as held by nothing else.
// So does a key that only registers, or an array or struct on a stack, hold. Such
// a finding is early rather than wrong: its value does lead back to it.
//
// Retain cycles are followed through arc.Slot fields, the captures of a
// blocks.Block, and counted values that an association or weak-keyed table owns
// for a counted key. Counts held in other ways, as by a Slot in a slice or by an
// owning collection in a field, are not seen. A cycle is reported even if the
// program means to break it later, and only while something still points at it:
// the garbage collector frees the others, with no Dealloc, and arc.Debug.OnLeak
// reports those.
func LeaksContext(ctx context.Context) (LeakReport, error) {
	// A dead entry that has not been swept could hide a leak by holding its key.
	if err := collector.CollectExhaustivelyContext(ctx); err != nil {
		return LeakReport{}, err
	}
	report := LeakReport{Partial: census.Overflowed()}
	records := census.Records()

	// Weak keys are read from the dump, so first see that a known one reads right.
	probe := new(*int)
	probeHandle := handle.Make("inspect", unsafe.Pointer(probe))
	defer runtime.KeepAlive(probe)
	defer runtime.KeepAlive(probeHandle)

	err := heap.With(ctx, func(g *heap.Graph) error {
		s := &leakSearch{Graph: g, origins: origins{}}
		if s.memory().Target(uintptr(probeHandle)) != uintptr(unsafe.Pointer(probe)) {
			return errors.New("inspect: can't read the weak pointers in a heap dump of " + runtime.Version())
		}
		for _, step := range []func(){func() { s.gatherTies(records) }, s.findPinned, s.findRetainCycles} {
			step()
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		report.Leaks = s.leaks
		return nil
	})
	if err != nil {
		return LeakReport{}, err
	}
	slices.SortStableFunc(report.Leaks, func(a, b Leak) int { return cmp.Compare(b.Count, a.Count) })
	return report, nil
}

// A leakSearch is the work on one dump.
type leakSearch struct {
	*heap.Graph
	origins origins
	ties    []tie
	leaks   []Leak
}

// A tie is a census.Tie and the collection that has it.
type tie struct {
	census.Tie
	site       *census.Site
	collection heap.Object
}

func (s *leakSearch) memory() handle.Memory {
	return func(address uintptr) uintptr {
		word, _ := s.WordAt(uint64(address))
		return uintptr(word)
	}
}

func (s *leakSearch) gatherTies(records []*census.Record) {
	m := s.memory()
	for _, record := range records {
		if collection, alive := s.Find(uint64(record.AddressIn(m))); alive {
			record.Ties(m, func(t census.Tie) { s.ties = append(s.ties, tie{t, record.Site, collection}) })
		}
	}
}
