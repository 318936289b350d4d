package blocks

import (
	"runtime"

	"github.com/nibs/nibs/collector"
)

// Capture returns a function that calls fn with v as it is now. The copy is
// shallow, as in an assignment: clone a slice or map to keep its elements too.
func Capture[T any](v T, fn func(T)) func() {
	mustBeGiven("Capture", fn != nil)
	return func() { fn(v) }
}

// Weak returns a function that calls fn with self, and does nothing once self is
// gone or if it is nil. It keeps self alive only during a call. Weak panics where
// [collector.MakeWeak] does.
//
// Give a method expression, such as (*Window).Redraw, or a closure that uses its
// parameter. One that captures self, as the method value w.Redraw does, keeps it
// alive after all.
func Weak[T any](self *T, fn func(*T)) func() {
	mustBeGiven("Weak", fn != nil)
	ref := collector.MakeWeak(self)
	return func() { withLive(ref, fn) }
}

// Weak1 is [Weak] for a function of one argument.
func Weak1[T, A any](self *T, fn func(*T, A)) func(A) {
	mustBeGiven("Weak1", fn != nil)
	ref := collector.MakeWeak(self)
	return func(a A) { withLive(ref, func(self *T) { fn(self, a) }) }
}

// Weak2 is [Weak] for a function of two arguments.
func Weak2[T, A, B any](self *T, fn func(*T, A, B)) func(A, B) {
	mustBeGiven("Weak2", fn != nil)
	ref := collector.MakeWeak(self)
	return func(a A, b B) { withLive(ref, func(self *T) { fn(self, a, b) }) }
}

func withLive[T any](ref collector.Weak[T], fn func(*T)) {
	if self := ref.Load(); self != nil {
		fn(self)
		runtime.KeepAlive(self) // Or its finalizer could run after fn's last use of it.
	}
}
