package pointerarray_test

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/pointerarray"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

type Delegate interface{ Finished(file string) }

type Window struct{ Title string }

func (w *Window) Finished(file string) { fmt.Println(w.Title, "shows", file) }

// A list of delegates keeps their order, and keeps none of them alive.
func ExampleSelfCompacting() {
	delegates := pointerarray.SelfCompacting(pointerfunctions.WeakInterface[Delegate]())
	editor, preview := &Window{"editor"}, &Window{"preview"}
	delegates.Append(editor)
	delegates.Append(&Window{"closed"})
	delegates.Append(preview)
	collector.CollectExhaustively() // only to make the output certain

	for delegate := range delegates.Values() {
		delegate.Finished("notes.txt")
	}
	delegates.Remove(editor)
	fmt.Println(delegates.Len(), delegates.Contains(preview))
	// Output:
	// editor shows notes.txt
	// preview shows notes.txt
	// 1 true
}

func ExampleWeak() {
	windows := pointerarray.Weak[Window]()
	editor := &Window{"editor"}
	windows.Append(&Window{"closed"})
	windows.Append(editor)
	collector.CollectExhaustively()

	fmt.Println(windows.Len(), windows.At(0), windows.At(1))
	windows.Compact()
	fmt.Println(windows.Len(), windows.At(0))
	runtime.KeepAlive(editor)
	// Output:
	// 2 <nil> &{editor}
	// 1 &{editor}
}

// Indexes follow the elements, so the body can delete as it goes.
func ExampleArray_All() {
	words := pointerarray.Strong[string]()
	words.AppendAll(slices.Values([]string{"a", "", "", "b"}))
	for i, word := range words.All() {
		if word == "" {
			words.Delete(i)
		}
	}
	fmt.Println(words)
	// Output: pointerarray[a b]
}

func ExampleArray_Use() {
	windows := pointerarray.New(pointerfunctions.Value[*Window]().
		WithOwnership(nil, func(w *Window) { fmt.Println("closing", w.Title) }))
	windows.Append(&Window{"editor"})
	windows.Use(0, func(w *Window) {
		windows.Clear()
		fmt.Println("still using", w.Title)
	})
	// Output:
	// still using editor
	// closing editor
}
