package source_test

import (
	"fmt"
	"runtime/debug"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
	"github.com/nibs/nibs/foundation/cache"
)

// A cache gives memory back when the heap nears its limit.
func ExampleNewMemoryPressure() {
	type image [1 << 20]byte
	images := cache.New[int, image](0)
	for id := range 64 {
		images.Store(id, new(image))
	}

	collector.CollectExhaustively() // so that the first reading counts them all

	handled := make(chan struct{})
	pressure := source.NewMemoryPressure(dispatch.NewSerial("memory"), func(level source.MemoryPressure) {
		switch level {
		case source.MemoryWarning:
			images.Shed(0.5)
		case source.MemoryCritical:
			images.Shed(1)
		default:
			return
		}
		fmt.Println(level, "pressure:", images.Cost(), "images kept")
		handled <- struct{}{}
	})
	pressure.Activate()
	defer pressure.Cancel()

	// A program would have GOMEMLIMIT, and leave collecting to the runtime.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(64 << 20))
	collector.CollectExhaustively()
	<-handled
	// Output: critical pressure: 0 images kept
}
