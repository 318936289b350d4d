package dispatch_test

import (
	"context"
	"fmt"
	"strconv"

	"github.com/nibs/nibs/dispatch"
)

func ExampleNewSerial() {
	q := dispatch.NewSerial("log")
	var lines []string // touched only on q
	for _, line := range []string{"open", "write", "close"} {
		q.Async(func() { lines = append(lines, line) })
	}
	q.Sync(func() { fmt.Println(lines) })
	// Output: [open write close]
}

// Readers share a concurrent queue, and a writer takes it with a barrier.
func ExampleQueue_BarrierAsync() {
	q := dispatch.NewConcurrent("settings")
	settings := map[string]string{}
	q.BarrierAsync(func() { settings["theme"] = "dark" })
	q.Sync(func() { fmt.Println(settings["theme"]) })
	// Output: dark
}

func ExampleSyncValue() {
	q, port := dispatch.NewSerial("config"), "8080"
	fmt.Println(dispatch.SyncValue(q, func() (int, error) { return strconv.Atoi(port) }))
	// Output: 8080 <nil>
}

func ExampleQueue_Suspend() {
	q := dispatch.NewSerial("uploads")
	q.Suspend()
	q.Async(func() { fmt.Println("uploaded") })
	fmt.Println("waiting:", q.Backlog())
	q.Resume()
	q.Sync(func() { fmt.Println("waiting:", q.Backlog()) })
	// Output:
	// waiting: 1
	// uploaded
	// waiting: 0
}

// The producer is never more than two tasks ahead of the queue.
func ExampleQueue_AsyncBounded() {
	q, sum := dispatch.NewSerial("sum"), 0
	for i := range 100 {
		if err := q.AsyncBounded(context.Background(), 2, func() { sum += i }); err != nil {
			fmt.Println(err)
		}
	}
	q.Sync(func() { fmt.Println(sum) })
	// Output: 4950
}

// Queues that share a serial target never run at the same time.
func ExampleWithTarget() {
	account := dispatch.NewSerial("account")
	deposits := dispatch.NewSerial("deposits", dispatch.WithTarget(account))
	fees := dispatch.NewSerial("fees", dispatch.WithTarget(account))
	balance := 0
	deposits.Async(func() { balance += 100 })
	fees.Sync(func() { balance -= 3 })
	deposits.Sync(func() { fmt.Println(balance) })
	// Output: 97
}

func ExampleWithPanicHandler() {
	q := dispatch.NewSerial("jobs", dispatch.WithPanicHandler(func(value any) { fmt.Println("failed:", value) }))
	q.Async(func() { panic("bad job") })
	q.Sync(func() { fmt.Println("next job") })
	// Output:
	// failed: bad job
	// next job
}

// The program's main function is inside RunMain meanwhile.
func ExampleMain() {
	shown := make(chan struct{})
	dispatch.Global(dispatch.Default).Async(func() {
		answer := 6 * 7
		dispatch.Main().Async(func() {
			fmt.Println("on the main goroutine:", answer)
			close(shown)
		})
	})
	<-shown
	// Output: on the main goroutine: 42
}
