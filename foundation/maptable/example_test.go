package maptable_test

import (
	"fmt"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

type User struct{ Name string }

func ExampleWeakToStrong() {
	visits := maptable.WeakToStrong[User, int]()
	ada, bob := &User{"Ada"}, &User{"Bob"}
	visits.Store(ada, 3)
	visits.Store(bob, 5)

	collector.CollectExhaustively() // a real program leaves this to the GC
	for user, n := range visits.All() {
		fmt.Println(user.Name, n)
	}
	runtime.KeepAlive(ada) // Ada is in use until here; Bob is not
	// Output: Ada 3
}

func ExampleStrongToWeak() {
	online := maptable.StrongToWeak[string, User]()
	ada := &User{"Ada"}
	online.Store("ada", ada)
	fmt.Println(online.Load("ada"))
	runtime.KeepAlive(ada)

	collector.CollectExhaustively()
	fmt.Println(online.Load("ada"))
	// Output:
	// &{Ada} true
	// <nil> false
}

func ExampleEphemeron() {
	type Widget struct{ collector.Object }
	type Layout struct{ Of *Widget }

	layouts := maptable.Ephemeron[Widget, Layout]()
	button := new(Widget)
	layouts.Store(button, Layout{Of: button}) // in a WeakToStrong table, this would leak
	fmt.Println(layouts.Len())
	runtime.KeepAlive(button)

	collector.CollectExhaustively()
	fmt.Println(layouts.Len())
	// Output:
	// 1
	// 0
}

func ExampleTable_LoadOrCompute() {
	users := maptable.StrongToWeak[int, User]()
	fetch := func() (*User, error) {
		fmt.Println("fetching")
		return &User{"Ada"}, nil
	}
	first, _ := users.LoadOrCompute(1, fetch)
	second, _ := users.LoadOrCompute(1, fetch)
	fmt.Println(first == second)
	// Output:
	// fetching
	// true
}

func ExampleTable_Compute() {
	counts := maptable.StrongToStrong[string, int]()
	for _, word := range []string{"to", "be", "or", "not", "to", "be"} {
		counts.Compute(word, func(n int, _ bool) (int, maptable.Op) { return n + 1, maptable.Store })
	}
	fmt.Println(counts.Load("be"))
	// Output: 2 true
}

func ExampleWithRemovalHook() {
	rooms := maptable.WeakToStrong[User, string](
		maptable.WithRemovalHook(func(_ *User, room string, cause maptable.Cause) { fmt.Println(room, cause) }))
	ada := &User{"Ada"}
	rooms.Store(ada, "lobby")
	rooms.Store(ada, "library")

	collector.CollectExhaustively()
	fmt.Println(rooms.Len())
	// Output:
	// lobby replaced
	// library collected
	// 0
}
