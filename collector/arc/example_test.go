package arc_test

import (
	"fmt"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

type File struct {
	arc.Object
	name string
}

func (f *File) Dealloc() { fmt.Println("closed", f.name) }

func Open(name string) *File {
	f := arc.New[File]()
	f.name = name
	return f
}

func Example() {
	f := Open("notes.txt")
	arc.Retain(f)
	arc.Release(f)
	fmt.Println("count", arc.Count(f))
	arc.Release(f)
	// Output:
	// count 1
	// closed notes.txt
}

func ExampleSlot() {
	type Editor struct {
		arc.Object
		file arc.Slot[*File]
	}
	editor, f := arc.New[Editor](), Open("notes.txt")
	editor.file.Store(f)
	arc.Release(f)
	fmt.Println("editing", editor.file.Load().name)
	arc.Release(editor)
	// Output:
	// editing notes.txt
	// closed notes.txt
}

func ExampleLoadRetained() {
	f := Open("notes.txt")
	weak := collector.MakeWeak(f)
	if held := arc.LoadRetained(weak); held != nil {
		fmt.Println("reading", held.name)
		arc.Release(held)
	}
	arc.Release(f)
	fmt.Println(arc.LoadRetained(weak) == nil)
	// Output:
	// reading notes.txt
	// closed notes.txt
	// true
}

func ExampleAdopt() {
	descriptor := arc.Adopt(7, func(fd int) { fmt.Println("closed", fd) })
	fmt.Println("reading", descriptor.Value())
	arc.Release(descriptor)
	// Output:
	// reading 7
	// closed 7
}

func ExampleWithPool() {
	arc.WithPool(func() {
		from, to := arc.Autorelease(Open("a.txt")), arc.Autorelease(Open("b.txt"))
		fmt.Println("copying", from.name, "to", to.name)
	})
	// Output:
	// copying a.txt to b.txt
	// closed b.txt
	// closed a.txt
}

func ExampleSetDebug() {
	defer arc.SetDebug(arc.SetDebug(arc.Debug{OnLeak: func(leak arc.Leak) {
		fmt.Println("leaked a", leak.Type, "with count", leak.Count)
	}}))
	Open("forgotten.txt")
	collector.CollectExhaustively()
	// Output: leaked a arc_test.File with count 1
}
