package blocks_test

import (
	"cmp"
	"fmt"
	"math/big"
	"runtime"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/maptable"
)

type Window struct{ Title string }

func (w *Window) Redraw() { fmt.Println("redraw", w.Title) }

func ExampleCell() {
	total := blocks.NewCell(0)
	dispatch.Global(dispatch.Default).Apply(100, func(i int) {
		total.Update(func(sum int) int { return sum + i })
	})
	fmt.Println(total.Load())
	// Output: 4950
}

func ExampleCapture() {
	status := "draft"
	shared := func() { fmt.Println(status) }
	snapshot := blocks.Capture(status, func(status string) { fmt.Println(status) })
	status = "sent"
	shared()
	snapshot()
	// Output:
	// sent
	// draft
}

func ExampleWeak() {
	window := &Window{Title: "Inbox"}
	onChange := blocks.Weak(window, (*Window).Redraw)
	onChange()
	runtime.KeepAlive(window)

	collector.CollectExhaustively()
	onChange()
	// Output: redraw Inbox
}

func ExampleEnumerator_Each() {
	blocks.Slice([]string{"a", "b", "c"}).Reverse().Each(func(i int, s string) bool {
		fmt.Println(i, s)
		return s != "b"
	})
	// Output:
	// 2 c
	// 1 b
}

func ExampleEnumerator_First() {
	endless := func(yield func(int64) bool) {
		for n := int64(1e12); yield(n); n++ {
		}
	}
	_, prime, _ := blocks.Seq(endless).Concurrent().First(func(_ int, n int64) bool {
		return big.NewInt(n).ProbablyPrime(0)
	})
	fmt.Println(prime)
	// Output: 1000000000039
}

func ExampleEnumerator_Matches() {
	stock := maptable.StrongToStrong[string, int]()
	stock.Store("ink", 0)
	stock.Store("paper", 500)
	soldOut, _ := blocks.Seq2(stock.All()).Matches(func(_ string, count int) bool { return count == 0 })
	fmt.Println(soldOut)
	// Output: [ink]
}

func ExampleEnumerator_Sorted() {
	words := []string{"pear", "fig", "plum", "yam"}
	fmt.Println(blocks.Slice(words).Concurrent().Sorted(func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	// Output: [fig yam pear plum]
}
