//go:build unix

package pointerfunctions_test

import (
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// pages maps memory for each allocation. With cgo, call C.malloc and C.free.
var pages = pointerfunctions.Allocator{
	Allocate: func(size int) unsafe.Pointer {
		memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			return nil
		}
		return unsafe.Pointer(&memory[0])
	},
	Free: func(p unsafe.Pointer, size int) {
		if err := syscall.Munmap(unsafe.Slice((*byte)(p), size)); err != nil {
			panic(err)
		}
	},
}

// A table from copied-in C strings to weakly held objects. When an object dies,
// the copy of its name is freed.
func ExampleCStringIn() {
	type Window struct{ Title string }
	reporting := pointerfunctions.Allocator{Allocate: pages.Allocate, Free: func(p unsafe.Pointer, size int) {
		fmt.Printf("freeing %q\n", unsafe.Slice((*byte)(p), size))
		pages.Free(p, size)
	}}
	windows := maptable.New(pointerfunctions.CStringIn[byte](reporting), pointerfunctions.Weak[Window]())

	name, editor := make([]byte, 16), &Window{"Editor"}
	copy(name, "main\x00")
	windows.Store(&name[0], editor)
	copy(name, "about\x00")
	windows.Store(&name[0], &Window{"About"})

	collector.CollectExhaustively()
	copy(name, "main\x00")
	fmt.Println(windows.Load(&name[0]))
	windows.Clear()
	runtime.KeepAlive(editor)
	// Output:
	// freeing "about\x00"
	// &{Editor} true
	// freeing "main\x00"
}
