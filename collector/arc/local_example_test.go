package arc_test

import (
	"fmt"

	"github.com/nibs/nibs/collector/arc"
)

func ExampleWithScope() {
	type node struct {
		word string
		next arc.Local[node]
	}
	var head arc.Local[node]
	arc.WithScope(func(s arc.Scope) {
		for _, word := range []string{"one", "two", "three"} {
			head = arc.NewLocal(s, node{word, head})
		}
		for at := head; at.Valid(); at = at.Load().next {
			fmt.Println(at.Load().word)
		}
	})
	fmt.Println("valid after the drain:", head.Valid())
	// Output:
	// three
	// two
	// one
	// valid after the drain: false
}

func ExampleLocal_Global() {
	type point struct{ X, Y int }
	var kept *point
	arc.WithScope(func(s arc.Scope) {
		p := arc.NewLocal(s, point{1, 2})
		kept = p.Global()
		p.Store(point{3, 4}) // p and kept are one object
	})
	fmt.Println(*kept)
	// Output: {3 4}
}
