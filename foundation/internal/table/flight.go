package table

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/nibs/nibs/internal/hold"
)

// A flight is a loader at work. Flights are kept by key in a second table,
// where later callers find them and wait.
//
// A write to the key supersedes the flight, by setting a flag that the loader
// checks under the segment's lock. A store sets it after its commit, so that a
// loader that loses finds the winner's value. A delete sets it first, and waits
// for that lock before it looks again: either the loader stores nothing, or the
// delete sees what it stored.
// A caller that finds a superseded flight removes it and starts its own.
//
// Waiters take from a flight only what never was in the table. For the rest they
// look again, since it may have been deleted even before they began to wait.
type flight[V any] struct {
	loader     int64 // goroutine ID
	superseded atomic.Bool

	mu     sync.Mutex
	landed bool
	done   chan struct{} // made by the first waiter

	// Set before landed.
	answered bool // false if the callers must load again
	inTable  bool // value was found there, or put there
	value    V
	err      error
}

// LoadOrCompute returns the value for key, loading and storing it if absent.
func (t *Table[K, V]) LoadOrCompute(ctx context.Context, key K, load func() (V, error)) (value V, err error) {
	if t.keys.Adopts() {
		panic(fmt.Sprintf("%s: LoadOrCompute can't tell you whether it took over your key; give WithOwnership an acquire function, add WithCopyIn, or use LoadOrStore", t.name))
	}
	for {
		if value, ok := t.Load(key); ok {
			return value, nil
		}
		var w write[K, V]
		t.begin(&w, key)
		if err := ctx.Err(); err != nil {
			return value, err
		}
		mine := &flight[V]{loader: goid.Get()}
		current, joined := unsafe.Pointer(mine), false
		if t.keys.Equal(key, key) { // or, as with NaN, nobody could find the flight to remove it
			_, current, joined = t.flightTable().Insert(key, current)
		}
		if !joined {
			if t.fly(ctx, &w, mine, load); mine.answered || mine.err != nil {
				return mine.value, mine.err
			}
			continue
		}
		theirs := (*flight[V])(current)
		landing := theirs.join()
		if landing == nil {
			t.flightTable().CompareAndDelete(key, current)
			continue
		}
		if theirs.loader == mine.loader {
			panic(fmt.Sprintf("%s: a loader asked for the key that it is loading, and would wait for itself; break the cycle", t.name))
		}
		select {
		case <-landing:
		case <-ctx.Done():
			return value, ctx.Err()
		}
		if theirs.answered && !theirs.inTable {
			return theirs.value, theirs.err
		}
		value, ok := t.Load(key)
		runtime.KeepAlive(theirs) // and so its value, if the table holds that weakly
		if ok {
			return value, nil
		}
	}
}

func (t *Table[K, V]) flightTable() *Table[K, unsafe.Pointer] {
	if t.flights.Load() == nil {
		flights := new(Table[K, unsafe.Pointer])
		flights.Init(Config[K, unsafe.Pointer]{Name: t.name, Keys: t.keys.Strongly(), Values: hold.Strong[unsafe.Pointer](), Unlisted: true})
		t.flights.CompareAndSwap(nil, flights)
	}
	return t.flights.Load()
}

// fly runs the loader of f and lands f, however the loader ends.
func (t *Table[K, V]) fly(ctx context.Context, w *write[K, V], f *flight[V], load func() (V, error)) {
	defer t.finish(w)
	defer f.land()
	defer t.unlist(w.given, f)

	if value, ok := t.Load(w.given); ok { // a flight landed just before ours began
		f.value, f.answered, f.inTable = value, true, true
	} else if f.value, f.err = load(); f.err != nil {
		f.answered = ctx.Err() == nil // the end of our own context is no answer for others
	} else {
		w.veto = &f.superseded
		f.value, f.inTable = t.offer(w, f.value)
		f.answered = f.inTable || !t.values.Adopts() // or else it has been relinquished
	}
}

// unlist takes f out of the table of flights, even if hashing its key panics.
func (t *Table[K, V]) unlist(key K, f *flight[V]) {
	flights, done := t.flightTable(), false
	defer func() {
		if !done {
			flights.DeleteFunc(func(_ K, listed unsafe.Pointer) bool { return listed == unsafe.Pointer(f) })
		}
	}()
	flights.CompareAndDelete(key, unsafe.Pointer(f))
	done = true
}

// offer stores a loaded value unless a write got there first, and returns the
// value for the callers.
func (t *Table[K, V]) offer(w *write[K, V], value V) (_ V, inTable bool) {
	if t.values.IsNil(value) {
		panic(t.name + ": the loader returned nil, which can't be held weakly; return an error instead")
	}
	if !t.look(w) && t.putOver(w, value) {
		return t.storedValue(w, value), true
	}
	t.forfeit(w, value)
	if w.loaded {
		return w.held, true
	}
	return value, false
}

// forfeit relinquishes a value that was made for the table to adopt, and that
// nobody else can tell was not stored.
func (t *Table[K, V]) forfeit(w *write[K, V], value V) {
	if t.values.Adopts() && !(w.loaded && hold.Identical(w.held, value)) {
		t.values.Relinquish(value)
	}
}

func (f *flight[V]) land() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.landed = true
	if f.done != nil {
		close(f.done)
	}
}

// join returns a channel that is closed when f lands, or nil if it is too late
// to wait for f.
func (f *flight[V]) join() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.landed || f.superseded.Load() {
		return nil
	}
	if f.done == nil {
		f.done = make(chan struct{})
	}
	return f.done
}

// flightOf returns the flight for key, or nil.
func (t *Table[K, V]) flightOf(key K) *flight[V] {
	flights := t.flights.Load()
	if flights == nil {
		return nil
	}
	f, _ := flights.Load(key)
	return (*flight[V])(f)
}

func (t *Table[K, V]) supersedeAll() {
	if flights := t.flights.Load(); flights != nil {
		for _, f := range flights.All() {
			(*flight[V])(f).superseded.Store(true)
		}
	}
}
