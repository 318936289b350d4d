package source_test

import (
	"fmt"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func ExampleNewTimer() {
	var timer *source.Timer
	var total uint64
	timer = source.NewTimer(dispatch.NewSerial("countdown"), func(ticks uint64) {
		if total += ticks; total >= 3 {
			timer.Cancel()
		}
	}, source.WithCancelHandler(func() { fmt.Println("lift-off") }))
	timer.Set(0, time.Millisecond, 0)
	timer.Activate()
	<-timer.Done()
	// Output: lift-off
}

// A search starts only when the typing pauses.
func ExampleTimer_Reset() {
	ui, searched := dispatch.NewSerial("ui"), make(chan string)
	var query string
	search := source.NewTimer(ui, func(uint64) { searched <- query })
	search.Activate()
	defer search.Cancel()

	ui.Sync(func() {
		for _, key := range "gopher" {
			query += string(key)
			search.Reset(20 * time.Millisecond) // debounces
		}
	})
	fmt.Println(<-searched)
	// Output: gopher
}

// However fast the work goes, the display gets one call at a time.
func ExampleNewAdd() {
	var progress *source.Data[int]
	done := 0
	progress = source.NewAdd(dispatch.NewSerial("ui"), func(more int) {
		if done += more; done == 1000 {
			progress.Cancel()
		}
	})
	progress.Activate()

	dispatch.Global(dispatch.Default).Apply(1000, func(int) { progress.Merge(1) })
	<-progress.Done()
	fmt.Println(done, "done")
	// Output: 1000 done
}

func ExampleSource_Suspend() {
	shown := make(chan string)
	status := source.NewReplace(dispatch.NewSerial("ui"), func(latest string) { shown <- latest })
	status.Activate()
	defer status.Cancel()

	status.Suspend()
	status.Merge("connecting")
	status.Merge("connected")
	status.Resume()
	fmt.Println(<-shown)
	// Output: connected
}

func ExampleNewChannel() {
	lines := make(chan string, 3)
	lines <- "one"
	lines <- "two"
	lines <- "three"
	close(lines)

	s := source.NewChannel(dispatch.NewSerial("log"), lines, func(batch []string) { fmt.Println(batch) })
	s.Activate()
	<-s.Done()
	// Output: [one two three]
}
