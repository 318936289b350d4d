package dispatch_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/nibs/nibs/dispatch"
)

func ExampleGroup() {
	words := []string{"one", "two", "three"}
	var group dispatch.Group
	for i := range words {
		group.Async(dispatch.Global(dispatch.Default), func() { words[i] = strings.ToUpper(words[i]) })
	}
	group.Wait()
	fmt.Println(words)
	// Output: [ONE TWO THREE]
}

func ExampleGroup_Notify() {
	q := dispatch.NewSerial("results")
	var group dispatch.Group
	group.Enter() // for work that ends in a callback
	group.Notify(q, func() { fmt.Println("all done") })
	fmt.Println("working")
	group.Leave()
	q.Sync(func() {})
	// Output:
	// working
	// all done
}

func ExampleSemaphore() {
	finished := dispatch.NewSemaphore(0)
	dispatch.Global(dispatch.Default).Async(func() {
		fmt.Println("working")
		finished.Signal() // is kept, should it come before Wait
	})
	finished.Wait()
	fmt.Println("finished")
	// Output:
	// working
	// finished
}

func ExampleWorkItem() {
	item := dispatch.NewWorkItem(func() { fmt.Println("saved") })
	dispatch.NewSerial("disk").Async(item.Run)
	item.Wait()
	// Output: saved
}

func ExampleQueue_After() {
	q := dispatch.NewSerial("search")
	stale := q.After(time.Hour, func() { fmt.Println("search for g") })
	stale.Cancel() // the user typed on
	q.After(time.Millisecond, func() { fmt.Println("search for go") }).Wait()
	// Output: search for go
}

func ExampleOnce() {
	var once dispatch.Once
	for i := range 3 {
		once.Do(func() { fmt.Println("set up by call", i) })
	}
	// Output: set up by call 0
}

func ExampleOnceValue() {
	port := dispatch.OnceValue(func() int {
		fmt.Println("reading the settings")
		return 8080
	})
	fmt.Println(port(), port())
	// Output:
	// reading the settings
	// 8080 8080
}

func ExampleQueue_Apply() {
	squares := make([]int, 6)
	dispatch.Global(dispatch.Default).Apply(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16 25]
}

func ExampleKey() {
	var database dispatch.Key[string]
	disk := dispatch.NewSerial("disk")
	database.Set(disk, "orders.db")
	reports := dispatch.NewSerial("reports", dispatch.WithTarget(disk))
	reports.Sync(func() { fmt.Println(database.Current()) })
	_, ok := database.Get(reports) // doesn't ask targets
	fmt.Println(ok)
	// Output:
	// orders.db true
	// false
}
