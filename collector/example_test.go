package collector_test

import (
	"fmt"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

type Window struct {
	collector.Object
	Title string
}

func (w *Window) String() string { return w.Title }

func ExampleMakeWeak() {
	window := &Window{Title: "Inbox"}
	weak := collector.MakeWeak(window)
	fmt.Println(weak.Load())
	runtime.KeepAlive(window)

	collector.CollectExhaustively()
	fmt.Println(weak.Load() == nil)
	// Output:
	// Inbox
	// true
}

func ExampleWeakVar() {
	var button struct {
		delegate collector.WeakVar[fmt.Stringer]
	}
	window := &Window{Title: "Inbox"}
	button.delegate.Store(window)
	fmt.Println(button.delegate.Load())
	runtime.KeepAlive(window)

	collector.CollectExhaustively()
	fmt.Println(button.delegate.Load())
	// Output:
	// Inbox
	// <nil>
}

func ExampleOnFinalize() {
	window := &Window{Title: "Inbox"}
	collector.OnFinalize(window, func(title string) { fmt.Println("closed", title) }, window.Title)

	collector.CollectExhaustively()
	// Output: closed Inbox
}

func ExampleObject() {
	type layout struct{ window *Window }
	layouts := maptable.Ephemeron[Window, layout]()
	window := &Window{Title: "Inbox"}
	layouts.Store(window, layout{window}) // the value points back at its key

	collector.CollectExhaustively()
	fmt.Println(layouts.Len())
	// Output: 0
}

func ExampleDisable() {
	collector.Disable()
	fmt.Println(collector.Enabled())
	collector.Enable()
	fmt.Println(collector.Enabled())
	// Output:
	// false
	// true
}

func ExampleDisableFor() {
	window := &Window{Title: "Inbox"}
	weak := collector.MakeWeak(window)
	collector.DisableFor(window)
	collector.CollectExhaustively()
	fmt.Println(weak.Load())

	collector.EnableFor(weak.Load())
	collector.CollectExhaustively()
	fmt.Println(weak.Load() == nil)
	// Output:
	// Inbox
	// true
}
