package cache_test

import (
	"fmt"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/cache"
)

type Document struct{ Text string }

// An evicted document is read again only if nobody still has it open.
func Example() {
	documents := cache.New[string, Document](100)
	open := func(name string) *Document {
		document, _ := documents.LoadOrCompute(name, func() (*Document, error) {
			fmt.Println("reading", name)
			return &Document{Text: "text of " + name}, nil
		})
		return document
	}
	editing := open("draft")
	open("notes")

	documents.Shed(1)
	collector.CollectExhaustively()
	fmt.Println("same draft:", open("draft") == editing)
	open("notes")
	// Output:
	// reading draft
	// reading notes
	// same draft: true
	// reading notes
}

func ExampleWithCost() {
	documents := cache.New(10, cache.WithCost(func(_ string, d *Document) int { return len(d.Text) }))
	documents.Store("short", &Document{"hello"})
	documents.Store("long", &Document{"too long to keep"})
	fmt.Println(documents.Cost(), "of", documents.Limit())
	// Output: 5 of 10
}

func ExampleWithReleaseHook() {
	documents := cache.New(0, cache.WithReleaseHook(func(_ string, d *Document, cause cache.Cause) {
		fmt.Println(d.Text, cause)
	}))
	documents.Store("draft", &Document{"first"})
	documents.Store("draft", &Document{"second"})
	documents.Shed(1)
	// Output:
	// first replaced
	// second evicted
}

type Connection struct{ arc.Object }

func (*Connection) Dealloc() { fmt.Println("closed") }

// A cache holds no counts, so it is given a lease that holds one until it dies.
// Whoever uses the connection keeps the lease, or retains the connection.
func Example_counted() {
	type lease struct{ connection *Connection }
	leases := cache.New[string, lease](10)
	for range 2 {
		l, _ := leases.LoadOrCompute("db", func() (*lease, error) {
			fmt.Println("opened")
			l := &lease{arc.New[Connection]()}
			collector.OnFinalize(l, arc.Release[*Connection], l.connection)
			return l, nil
		})
		fmt.Println("count:", arc.Count(l.connection))
		runtime.KeepAlive(l)
	}
	leases.Shed(1)
	collector.CollectExhaustively()
	// Output:
	// opened
	// count: 1
	// count: 1
	// closed
}
