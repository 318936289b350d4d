// Package census lists the live collections, and where they were made, for
// package inspect.
//
// Recording costs a stack walk and a weak pointer, so it goes on only in
// programs that import inspect. But Go may initialize another package's
// variables before inspect has asked, so the first collections of every
// program are recorded in any case.
//
// A Record refers to its collection weakly. Those of dead collections are
// dropped when the list is read, and a few at each addition.
package census

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/nibs/nibs/internal/fifo"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

// Unasked is how many collections are recorded without a call of Enable.
const Unasked = 256

// A Collection is the untyped inside of a table, array or center.
type Collection interface {
	Len() int
}

// A Side describes the keys or the values of a collection. The zero Side is absent.
type Side struct {
	Type reflect.Type
	Kind hold.Kind
}

// SideOf describes the elements that policy holds.
func SideOf[T any](policy hold.Policy[T]) Side { return Side{reflect.TypeFor[T](), policy.Kind()} }

// A Shape says what sort of collection something is.
type Shape struct {
	Package      string
	Keys, Values Side
	Ephemeron    bool
}

// A Site is what the collections made alike by one call stack share.
type Site struct {
	Shape
	Stack  [12]uintptr  // innermost first, padded with zeros
	inside reflect.Type // a pointer to it is a Collection
}

// A Record has the history of one collection. A nil Record ignores updates.
type Record struct {
	deaths    atomic.Uint64
	sweepTime atomic.Int64
	Site      *Site
	Handle    handle.Handle // of the Collection
}

var (
	enabled  atomic.Bool
	unasked  atomic.Int64 // collections made while not enabled
	observer atomic.Pointer[func(*Record)]
)

// The records, oldest first, are those in checked and then those in unchecked.
var registry struct {
	sync.Mutex
	sites              map[Site]*Site
	checked, unchecked fifo.Queue[*Record]
}

// reading lets one reader at a time borrow the records.
var reading sync.Mutex

// Enable has all later collections recorded.
func Enable() { enabled.Store(true) }

// Overflowed reports whether some collections came too early to be recorded.
func Overflowed() bool { return unasked.Load() > Unasked }

// Observe has made called by the goroutine that makes each later Record.
func Observe(made func(*Record)) { observer.Store(&made) }

// Wanted reports whether the collection that is being made should call Add.
func Wanted() bool { return enabled.Load() || !Overflowed() && unasked.Add(1) <= Unasked }

// Add records c, which must be a pointer that is ready for use, as made by the
// caller. It doesn't keep c alive.
func Add(c Collection, shape Shape) *Record {
	pointer := reflect.ValueOf(c)
	site := Site{Shape: shape, inside: pointer.Type().Elem()}
	runtime.Callers(2, site.Stack[:])
	r := &Record{Handle: handle.Make(shape.Package, pointer.UnsafePointer())}
	r.enter(&site)
	if made := observer.Load(); made != nil {
		(*made)(r)
	}
	return r
}

func (r *Record) enter(site *Site) {
	registry.Lock()
	defer registry.Unlock()
	if r.Site = registry.sites[*site]; r.Site == nil {
		if registry.sites == nil {
			registry.sites = make(map[Site]*Site)
		}
		r.Site = new(*site)
		registry.sites[*site] = r.Site
	}
	registry.unchecked.Push(r)
	const checks = 3 // enough to outrun additions
	for range min(checks, registry.unchecked.Len()) {
		if old := registry.unchecked.Pop(); !handle.Dead(old.Handle) {
			registry.checked.Push(old)
		}
	}
	if registry.unchecked.Len() == 0 {
		registry.unchecked.Take(&registry.checked)
	}
}

// Records returns the records of the live collections, oldest first. It goes
// through them unlocked, so that making a collection doesn't wait.
func Records() (live []*Record) {
	reading.Lock()
	defer reading.Unlock()
	var borrowed fifo.Queue[*Record]
	registry.Lock()
	borrowed.Take(&registry.checked)
	borrowed.Take(&registry.unchecked)
	registry.Unlock()

	borrowed.Filter(func(r *Record) bool {
		if handle.Dead(r.Handle) {
			return false
		}
		live = append(live, r)
		return true
	})

	registry.Lock()
	defer registry.Unlock()
	borrowed.Take(&registry.checked)
	borrowed.Take(&registry.unchecked)
	registry.unchecked.Take(&borrowed)
	return live
}

// Collection returns what r describes, or nil if that is gone.
func (r *Record) Collection() Collection {
	if p := handle.Value(r.Handle); p != nil {
		return r.Site.at(p)
	}
	return nil
}

func (s *Site) at(p unsafe.Pointer) Collection {
	return reflect.NewAt(s.inside, p).Interface().(Collection)
}

// Died counts entries that were removed because a weak side had died.
func (r *Record) Died(entries int) {
	if r != nil && entries > 0 {
		r.deaths.Add(uint64(entries))
	}
}

// BeginSweep returns the argument for EndSweep.
func (r *Record) BeginSweep() (start time.Time) {
	if r != nil {
		start = time.Now()
	}
	return start
}

// EndSweep charges the collection for a sweep.
func (r *Record) EndSweep(start time.Time) {
	if r != nil {
		r.sweepTime.Add(int64(time.Since(start)))
	}
}

// Totals returns the sums of Died and EndSweep.
func (r *Record) Totals() (deaths uint64, sweepTime time.Duration) {
	return r.deaths.Load(), time.Duration(r.sweepTime.Load())
}
