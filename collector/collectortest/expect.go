package collectortest

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/inspect"
)

// ExpectFreed fails t, when it ends, unless the object at p has been freed. The
// failure says what holds the object.
//
// The test's own variables are dead by then, and so is whatever only they hold.
// Pass as holders the things under test that should have let go of the object,
// such as a server that the test made; or else they die with it, and hide a leak.
//
// The check is a cleanup of t, and cleanups run last to first. So call
// ExpectFreed before you register one that lets go of the object. A test that
// stops early, by Fatal, Skip or a panic, is not checked.
//
// ExpectFreed panics where [Watch] does.
func ExpectFreed[T any](t testing.TB, p *T, holders ...any) {
	t.Helper()
	w := watch("collectortest.ExpectFreed", p, holders)
	t.Cleanup(func() {
		t.Helper()
		if !unwinding() {
			w.AssertFreed(t)
		}
	})
}

// unwinding reports whether the caller runs on top of the frames of a test that
// stopped early, which still hold its variables.
func unwinding() bool {
	stack := make([]uintptr, 32)
	for frames, more := runtime.CallersFrames(stack[:runtime.Callers(2, stack)]), true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Function == "runtime.Goexit" || f.Function == "runtime.gopanic" {
			return true
		}
	}
	return false
}

// A Watcher checks that an object is freed. Make one with [Watch], and use it
// from one goroutine at a time.
type Watcher[T any] struct {
	weak    collector.Weak[T]
	counted *counted // nil unless arc.New made the object
	holders []any
}

// Watch returns a Watcher for the object at p, which does not delay its end. It
// keeps the holders alive, as [ExpectFreed] does.
//
// It panics if no check could be trusted: if p is nil, points to a global or is
// the address of a pointer, or if T is under 16 bytes and has no pointers, since
// the runtime packs such objects together and frees them together.
func Watch[T any](p *T, holders ...any) *Watcher[T] { return watch("collectortest.Watch", p, holders) }

func watch[T any](caller string, p *T, holders []any) *Watcher[T] {
	mustBeWatchable(caller, p)
	return &Watcher[T]{collector.MakeWeak(p), watchCount(p), holders}
}

// AssertFreed collects garbage, and reports whether the object has been freed.
// If not, it fails t and says what holds the object. A variable of the test's
// holds it only if it is used later on.
func (w *Watcher[T]) AssertFreed(t testing.TB) bool {
	t.Helper()
	failure := w.failure()
	runtime.KeepAlive(w.holders)
	if failure != "" {
		t.Errorf("%v %s", reflect.TypeFor[*T](), strings.TrimSpace(failure))
	}
	return failure == ""
}

// failure returns the empty string if the object has been freed.
func (w *Watcher[T]) failure() string {
	if w.counted != nil {
		return w.counted.failure(w.holder)
	}
	if eventually(w.gone) {
		return ""
	}
	holder := w.holder()
	if eventually(w.gone) { // the holder was on its way out
		return ""
	}
	return "was not freed.\n" + holder
}

func (w *Watcher[T]) holder() string {
	path, err := inspect.PathTo(w.weak)
	if err != nil {
		return fmt.Sprintf("Its holder was not found: %v", err)
	}
	return strings.TrimSpace(path.String())
}

// gone has its own frame, so that the pointer never lies in one that is dumped.
//
//go:noinline
func (w *Watcher[T]) gone() bool { return w.weak.Load() == nil }

// eventually collects until done, a bounded number of times. One collection is
// not enough for a sync.Pool, for the runtime's finalizers, or for a goroutine
// that has reported its end but not yet returned.
func eventually(done func() bool) bool {
	const collections = 6
	for range collections {
		if done() {
			return true
		}
		runtime.Gosched()
		collector.CollectExhaustively()
	}
	return done()
}
