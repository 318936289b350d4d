package inspect_test

import (
	"fmt"
	"log"

	"github.com/nibs/nibs/collector/inspect"
	"github.com/nibs/nibs/foundation/maptable"
)

type canvas struct{ title string }

type brush struct{ canvas *canvas }

var brushes = maptable.WeakToStrong[canvas, *brush]()

//go:noinline
func openCanvas(title string) {
	c := &canvas{title}
	brushes.Store(c, &brush{canvas: c}) // the mistake
}

func ExampleLeaks() {
	defer brushes.Clear()
	openCanvas("sketch")
	openCanvas("portrait")

	report, err := inspect.Leaks()
	if err != nil {
		log.Fatal(err)
	}
	for _, leak := range report.Leaks { // or print the report, or its DOT
		fmt.Println(leak.Kind, leak.Count)
		for _, link := range leak.Cycle {
			fmt.Println(link.Object, "through", link.Via)
		}
	}
	// Output:
	// pinned key 2
	// *inspect_test.canvas through its entry in the maptable made at leak_example_test.go:15
	// *inspect_test.brush through field canvas
}
