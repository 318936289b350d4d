package main

import (
	"fmt"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/maptable"
)

type Editor struct {
	notes *maptable.Table[*File, string]
	disk  *dispatch.Queue
}

func NewEditor() *Editor {
	return &Editor{notes: maptable.WeakToStrong[File, string](), disk: dispatch.NewSerial("disk")}
}

func (e *Editor) Save(file *File) {
	e.disk.Async(func() { // one at a time, in order, and Save doesn't wait
		e.notes.Store(file, "saved")
	})
}

func Example_editor() {
	e, file := NewEditor(), &File{Path: "main.go"}
	e.Save(file)
	e.disk.Sync(func() { fmt.Println(e.notes.Load(file)) })
	// Output: saved true
}
