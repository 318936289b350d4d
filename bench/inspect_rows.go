//go:build inspect

package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/inspect"
)

func init() {
	add := func(name string, fanOut int) {
		over := func(question func(collector.Weak[heapNode]) error) func(*meter, int) {
			return func(m *meter, size int) {
				farthest := plantHeap(size, fanOut)
				defer func() { runtime.KeepAlive(heapRoot); heapRoot = nil }()
				m.repeat(func() int {
					if err := question(farthest); err != nil {
						panic(err)
					}
					return 1
				})
			}
		}
		widerRows = append(widerRows, row{
			name: "inspect-path-" + name, sizes: []int{1_000_000}, unit: wallTime, targets: []target{timesBest(1.0 / 5)},
			contenders: []contender{{"nibs", ours, over(findPath)}, {"dump", expert, over(dumpOnly)}},
		})
	}
	add("tree", 2)
	add("list", 1)
}

type heapNode struct {
	children [2]*heapNode
	_        [16]byte
}

var heapRoot *heapNode

// plantHeap returns the node that a search from the root finds last.
func plantHeap(size, fanOut int) collector.Weak[heapNode] {
	nodes := make([]*heapNode, size)
	for i := range nodes {
		if nodes[i] = new(heapNode); i > 0 {
			nodes[(i-1)/fanOut].children[(i-1)%fanOut] = nodes[i]
		}
	}
	heapRoot = nodes[0]
	defer settle()
	return collector.MakeWeak(nodes[size-1])
}

func findPath(w collector.Weak[heapNode]) error {
	_, err := inspect.PathTo(w)
	return err
}

// dumpOnly is the floor for any question, and its pause.
func dumpOnly(collector.Weak[heapNode]) error {
	f, err := os.CreateTemp("", "bench-heap-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	debug.WriteHeapDump(f.Fd())
	return f.Close()
}
