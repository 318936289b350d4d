//go:build inspect

package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/inspect"
	"github.com/nibs/nibs/foundation/maptable"
)

func init() {
	versusDump := func(name string, plant planting, question heapQuestion) row {
		return versus(name, large, "dump", asking(plant, question), asking(plant, dumpOnly)).wanting(timesBest(1.0 / 5)).steadily()
	}
	ctx := cancellable()
	widerRows = append(widerRows,
		versusDump("inspect-path-tree", plantTree(2), answered(inspect.PathTo[heapNode])),
		versusDump("inspect-path-list", plantTree(1), answered(inspect.PathTo[heapNode])),
		versusDump("inspect-referrers", plantStar, answered(inspect.ReferrersOf[heapNode])),
		versusDump("inspect-retained", plantTree(2), answered(inspect.RetainedBy[heapNode])),
		versusDump("inspect-leaks-none", plantTree(2), leaksFound(0)),
		versusDump("inspect-leaks-pinned", plantPinnedKeys, leaksFound(1)),
		versusDump("inspect-leaks-cycles", plantRetainCycles, leaksFound(1)),
		versusDump("inspect-path-context", plantTree(2), answeredWithin(ctx, inspect.PathToContext[heapNode])).at(3e5),
		versusDump("inspect-referrers-context", plantStar, answeredWithin(ctx, inspect.ReferrersOfContext[heapNode])).at(3e5),
		versusDump("inspect-retained-context", plantTree(2), answeredWithin(ctx, inspect.RetainedByContext[heapNode])).at(3e5),
		versusDump("inspect-leaks-context", plantTree(2), answered(func(collector.Weak[heapNode]) (inspect.LeakReport, error) { return inspect.LeaksContext(ctx) })).at(3e5),
		newRow("inspect-collections", []int{100, 1e5}, []contender{{"nibs", ours, listCollections}}),
	)
}

type heapNode struct {
	children [2]*heapNode
	_        [16]byte
}

type (
	// A planting makes size objects, and returns their holder and one to ask about.
	planting     func(size int) (root any, target *heapNode)
	heapQuestion func(collector.Weak[heapNode])
)

var heapRoot any

func asking(plant planting, question heapQuestion) workload {
	return func(m *meter, size int) {
		var target *heapNode
		heapRoot, target = plant(size)
		defer func() { heapRoot = nil }()
		w := collector.MakeWeak(target)
		settle()
		m.repeat(func() int { question(w); return 1 })
		runtime.KeepAlive(heapRoot)
	}
}

// plantTree targets the node that a search from the root finds last.
func plantTree(fanOut int) planting {
	return func(size int) (any, *heapNode) {
		nodes := make([]*heapNode, size)
		for i := range nodes {
			if nodes[i] = new(heapNode); i > 0 {
				nodes[(i-1)/fanOut].children[(i-1)%fanOut] = nodes[i]
			}
		}
		return nodes[0], nodes[size-1]
	}
}

// plantStar has every node point at the target.
func plantStar(size int) (any, *heapNode) {
	target := new(heapNode)
	return generate(size, func(int) *heapNode { return &heapNode{children: [2]*heapNode{target}} }), target
}

func plantPinnedKeys(size int) (any, *heapNode) {
	table := maptable.WeakToStrong[heapNode, *heapNode]()
	for range size / 2 {
		key := new(heapNode)
		table.Store(key, &heapNode{children: [2]*heapNode{key}})
	}
	return table, nil
}

func plantRetainCycles(size int) (any, *heapNode) {
	return generate(size/2, func(int) *chainLink {
		a, b := arc.New[chainLink](), arc.New[chainLink]()
		a.next.Store(b)
		b.next.Store(a)
		return a
	}), nil
}

func answered[Answer any](question func(collector.Weak[heapNode]) (Answer, error)) heapQuestion {
	return func(w collector.Weak[heapNode]) {
		_, err := question(w)
		exitOn(err)
	}
}

func answeredWithin[Answer any](ctx context.Context, question func(context.Context, collector.Weak[heapNode]) (Answer, error)) heapQuestion {
	return answered(func(w collector.Weak[heapNode]) (Answer, error) { return question(ctx, w) })
}

func leaksFound(want int) heapQuestion {
	return func(collector.Weak[heapNode]) {
		report, err := inspect.Leaks()
		exitOn(err)
		expect("leaks", len(report.Leaks), want)
	}
}

// dumpOnly is the floor for any question, and its pause.
func dumpOnly(collector.Weak[heapNode]) {
	f, err := os.CreateTemp("", "bench-heap-")
	exitOn(err)
	defer os.Remove(f.Name())
	debug.WriteHeapDump(f.Fd())
	exitOn(f.Close())
}

func listCollections(m *meter, size int) {
	tables := generate(size, func(int) any { return maptable.StrongToStrong[int, int]() })
	m.repeat(func() int { return len(inspect.Collections().Collections) })
	runtime.KeepAlive(tables)
}
