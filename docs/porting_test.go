package main

import (
	"fmt"
	"runtime"

	"github.com/nibs/nibs/blocks"
	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
)

func Example_barrier() {
	scores := map[string]int{}

	queue := dispatch.NewConcurrent("scores")
	queue.BarrierAsync(func() { scores["ada"] = 3 })
	var score int
	queue.Sync(func() { score = scores["ada"] })

	fmt.Println(score)
	// Output: 3
}

type View struct{ Title string }

func (v *View) Redraw() { fmt.Println("redrawing", v.Title) }

func Example_weakSelf() {
	var loader struct{ OnDone func() }
	view := &View{Title: "inbox"}

	loader.OnDone = blocks.Weak(view, (*View).Redraw)

	loader.OnDone()
	runtime.KeepAlive(view)
	collector.CollectExhaustively()
	loader.OnDone()
	// Output: redrawing inbox
}
